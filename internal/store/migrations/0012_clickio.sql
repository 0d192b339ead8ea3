-- The keys of imported clicks are kept in sorted runs, which internal/store/transfer_clicks_keys.go describes.
-- The rows of imported_clicks move there in the background. This counter numbers the runs, and is their lock.
INSERT INTO logs (name, epoch) SELECT 'imported keys', epoch FROM logs WHERE name = 'clicks';

CREATE TABLE imported_key_runs (
    id           bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    -- How many keys the run was made for. An erasure does not lower it.
    key_count    bigint NOT NULL,
    -- The run to which this one's keys are being moved.
    merges_into  bigint
);
CREATE INDEX imported_key_runs_by_workspace ON imported_key_runs (workspace_id);

CREATE TABLE imported_key_pages (
    run_id   bigint NOT NULL,
    -- A link's id and a key, in a type of 16 bytes that sorts as they do. No key of this page comes after it,
    -- and every key of the run's next page does.
    last_key uuid NOT NULL,
    keys     bytea NOT NULL,
    PRIMARY KEY (run_id, last_key)
);
-- Hashes do not compress, and a full page is made to fill one of Postgres's.
ALTER TABLE imported_key_pages ALTER keys SET STORAGE PLAIN, ALTER keys SET STATISTICS 0;

CREATE TABLE imported_key_states (
    workspace_id bigint PRIMARY KEY,
    -- The segment id of the last batch that an import has stored. No other batch has it, even after a restore.
    last_import  bigint NOT NULL DEFAULT 0,
    -- The import that others must wait for, and when it last showed that it is running.
    turn_holder  bigint,
    turn_at      timestamptz
);
