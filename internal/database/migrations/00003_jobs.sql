-- +goose Up

-- job is a medrel.v1.Job. From tidy_at on, something of it is to be erased.
CREATE TABLE jobs (
    id         TEXT  NOT NULL PRIMARY KEY,
    owner      TEXT  NOT NULL,
    request_id TEXT,
    tidy_at    BIGINT,
    job        BYTEA NOT NULL,
    UNIQUE (owner, request_id)
);
CREATE INDEX jobs_to_tidy ON jobs (tidy_at);

-- Consecutive documents of a job, from the position start on.
CREATE TABLE job_batches (
    job_id TEXT   NOT NULL REFERENCES jobs (id),
    start  BIGINT NOT NULL,
    state  TEXT   NOT NULL,
    PRIMARY KEY (job_id, start)
);
CREATE INDEX job_batches_by_state ON job_batches (job_id, state, start);

-- content is a medrel.v1.JobBatch. SQLite leaves stale copies of the first page's
-- worth of a row when it moves rows about, so padding fills that part.
CREATE TABLE job_contents (
    job_id  TEXT   NOT NULL,
    start   BIGINT NOT NULL,
    padding BYTEA  NOT NULL,
    content BYTEA  NOT NULL,
    PRIMARY KEY (job_id, start),
    FOREIGN KEY (job_id, start) REFERENCES job_batches (job_id, start) ON DELETE CASCADE
);
