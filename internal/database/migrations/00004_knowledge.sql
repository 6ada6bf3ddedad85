-- +goose Up

-- A row is made after its blobs. snapshot is a medrel.v1.KnowledgeSnapshot with its sources alone.
CREATE TABLE knowledge_snapshots (
    digest     TEXT    NOT NULL PRIMARY KEY,
    author     TEXT    NOT NULL,
    created_at BIGINT  NOT NULL,
    is_current BOOLEAN NOT NULL,
    snapshot   BYTEA   NOT NULL
);
