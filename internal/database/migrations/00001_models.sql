-- +goose Up

-- Every bundle that a name has pointed at, counted from 1. Rows never change.
CREATE TABLE model_versions (
    name       TEXT      NOT NULL,
    version    INTEGER   NOT NULL,
    digest     TEXT      NOT NULL,
    created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (name, version)
);

-- The version that each name points at now.
CREATE TABLE models (
    name    TEXT    NOT NULL PRIMARY KEY,
    version INTEGER NOT NULL,
    FOREIGN KEY (name, version) REFERENCES model_versions (name, version)
);
