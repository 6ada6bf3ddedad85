-- +goose Up

-- The newest migration that a program must know to use this database.
CREATE TABLE schema_floor (version INTEGER NOT NULL);
INSERT INTO schema_floor (version) VALUES (2);

-- The processes that work River's queues.
CREATE TABLE queue_leases (
    client     TEXT   NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

ALTER TABLE model_versions ADD COLUMN author TEXT NOT NULL DEFAULT '';

-- The stack of versions that a name pointed at before its present one.
CREATE TABLE model_rollbacks (
    name    TEXT    NOT NULL,
    depth   INTEGER NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (name, depth),
    FOREIGN KEY (name, version) REFERENCES model_versions (name, version)
);

-- Uploads. A row is made before its blob and deleted after it, and has a digest
-- only while the blob is whole. files is a medrel.v1.Asset with that field alone.
CREATE TABLE assets (
    id         TEXT    NOT NULL PRIMARY KEY,
    owner      TEXT    NOT NULL,
    kind       INTEGER NOT NULL,
    name       TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    digest     TEXT,
    size       BIGINT  NOT NULL DEFAULT 0,
    files      BYTEA,
    UNIQUE (digest, owner)
);

-- job is a medrel.v1.TrainingJob. holder is the River job that may change it, and
-- strikes counts the starts since the last checkpoint.
CREATE TABLE training_jobs (
    id         TEXT    NOT NULL PRIMARY KEY,
    owner      TEXT    NOT NULL,
    request_id TEXT,
    recipe     TEXT    NOT NULL,
    corpus_id  TEXT    NOT NULL,
    encoder_id TEXT    NOT NULL,
    by_admin   BOOLEAN NOT NULL,
    holder     BIGINT  NOT NULL DEFAULT 0,
    strikes    INTEGER NOT NULL DEFAULT 0,
    job        BYTEA   NOT NULL,
    UNIQUE (owner, request_id)
);
