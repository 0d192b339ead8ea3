-- Immutable blocks of one workspace's clicks, of what retention leaves of them, or of sums. internal/click/block
-- defines them. Whoever changes or deletes a block holds the log 'sealed'.
CREATE TABLE click_blocks (
    id             bigint PRIMARY KEY,
    workspace_id   bigint NOT NULL,
    summary_id     bigint REFERENCES click_blocks ON DELETE SET NULL,
    first_position bigint NOT NULL,
    last_position  bigint NOT NULL,
    first_at       timestamptz NOT NULL,
    last_at        timestamptz NOT NULL,
    people         bigint NOT NULL,
    bots           bigint NOT NULL,
    first_people   bigint NOT NULL,
    first_bots     bigint NOT NULL,
    -- A bit for each of its rows in click_block_parts.
    parts          bigint NOT NULL,
    row_count      integer NOT NULL,
    size           integer NOT NULL,
    tier           smallint NOT NULL,
    kind           text NOT NULL
);
CREATE INDEX click_blocks_by_time ON click_blocks (workspace_id, last_at);
CREATE INDEX click_blocks_by_position ON click_blocks (last_position);
CREATE INDEX click_blocks_by_summary ON click_blocks (summary_id);
CREATE INDEX click_blocks_by_expiry ON click_blocks (first_at) WHERE kind = 'clicks';

-- A part is a Parquet file with one column of a block, or the Bloom filter of its links.
CREATE TABLE click_block_parts (
    block_id bigint NOT NULL REFERENCES click_blocks ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    part     smallint NOT NULL,
    -- The SHA-256 of data.
    checksum bytea NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (block_id, part)
);
-- The data is compressed already.
ALTER TABLE click_block_parts ALTER data SET STORAGE EXTERNAL, ALTER data SET STATISTICS 0,
    ALTER checksum SET STATISTICS 0;

-- The table clicks is now the head of the log: the clicks that are not yet in a block. It needs only one partition.
-- The earlier ones are dropped once their rows have been sealed.
DROP TABLE click_partitions;
CREATE TABLE clicks_head PARTITION OF clicks DEFAULT;
ALTER TABLE clicks_head ALTER position SET STATISTICS 10, ALTER at SET STATISTICS 0,
    ALTER workspace_id SET STATISTICS 0, ALTER link_id SET STATISTICS 0, ALTER segment_id SET STATISTICS 0,
    ALTER segment_offset SET STATISTICS 0, ALTER is_bot SET STATISTICS 0, ALTER is_first SET STATISTICS 0,
    ALTER country SET STATISTICS 0, ALTER city SET STATISTICS 0, ALTER referrer_host SET STATISTICS 0,
    ALTER device SET STATISTICS 0, ALTER browser SET STATISTICS 0, ALTER os SET STATISTICS 0,
    ALTER language SET STATISTICS 0, ALTER utm_source SET STATISTICS 0, ALTER utm_medium SET STATISTICS 0,
    ALTER utm_campaign SET STATISTICS 0, ALTER rule SET STATISTICS 0, ALTER variant SET STATISTICS 0,
    ALTER channel SET STATISTICS 0;

-- Before rollups_before, retention may have removed single clicks, so the links' days in rollups count instead, until
-- they are converted to blocks. They stand for the clicks up to the position rollups_through, whose rows do not count.
ALTER TABLE instance ADD rollups_before timestamptz NOT NULL DEFAULT 'epoch',
    ADD rollups_through bigint NOT NULL DEFAULT 0;
UPDATE instance SET rollups_before = clicks_kept_from,
    rollups_through = (SELECT position FROM logs WHERE name = 'rollups');
DROP INDEX rollups_by_expiry;

-- An erasure used to end without the clicks that the rollups had not reached, and to begin again when they did.
UPDATE erasures SET is_pending = true
WHERE NOT is_pending
    AND link_id IN (SELECT link_id FROM clicks WHERE position > (SELECT position FROM logs WHERE name = 'rollups'));

-- No row of the head is at or before the position of the log 'sealed'.
UPDATE logs SET name = 'sealed',
    position = coalesce((SELECT min(position) - 1 FROM clicks), (SELECT position FROM logs WHERE name = 'clicks'))
WHERE name = 'rollups';

DO $$
BEGIN
    IF (SELECT rollups_before = 'epoch' FROM instance) THEN
        TRUNCATE rollups;
    END IF;
    IF to_regclass('clicks_0') IS NOT NULL AND (SELECT position = 0 FROM logs WHERE name = 'clicks') THEN
        DROP TABLE clicks_0;
    END IF;
END $$;
