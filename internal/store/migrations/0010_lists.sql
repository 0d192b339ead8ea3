-- A link's click count is now the sum of its entries in click_counts and in the two tables below, which pack the
-- counts of many links into a text. click_counts takes small batches, and the background empties it as it grows.
ALTER TABLE click_counts DROP digits;
CREATE INDEX click_counts_by_workspace ON click_counts (workspace_id);

-- What large batches add to the counts, for the few seconds until the background has moved it into the ranges.
CREATE TABLE click_count_batches (
    workspace_id  bigint NOT NULL,
    first_link_id bigint NOT NULL,
    last_link_id  bigint NOT NULL,
    -- The sum of the counts.
    clicks        bigint NOT NULL,
    added_at      timestamptz NOT NULL DEFAULT now(),
    -- For each link: a comma, its id less first_link_id in hexadecimal, a colon, and its count.
    counts        text COLLATE "C" NOT NULL
);
CREATE INDEX click_count_batches_by_link ON click_count_batches (workspace_id, last_link_id, first_link_id);

-- A row covers a workspace's link ids above those of the row before it, up to through_link_id.
CREATE TABLE click_count_ranges (
    workspace_id    bigint NOT NULL,
    through_link_id bigint NOT NULL,
    first_link_id   bigint NOT NULL,
    clicks          bigint NOT NULL,
    -- The position of the log 'counts' at its last change.
    position        bigint NOT NULL,
    counts          text COLLATE "C" NOT NULL,
    PRIMARY KEY (workspace_id, through_link_id)
);
ALTER TABLE click_count_batches ALTER counts SET STATISTICS 0;
ALTER TABLE click_count_ranges ALTER counts SET STATISTICS 0;

-- Whoever changes the ranges holds this row. It has no log of its own.
INSERT INTO logs (name, epoch) SELECT 'counts', epoch FROM logs WHERE name = 'links';

-- The number and the sum of each workspace's rows in carried_clicks, those of pending erasures too.
CREATE TABLE carried_totals (
    workspace_id bigint PRIMARY KEY,
    links        bigint NOT NULL,
    unexplained  numeric NOT NULL
);
INSERT INTO carried_totals (workspace_id, links, unexplained)
SELECT workspace_id, count(*), sum(unexplained) FROM carried_clicks JOIN (
    SELECT id AS link_id, workspace_id FROM links WHERE erased_at IS NULL
    UNION ALL SELECT link_id, workspace_id FROM erasures WHERE is_pending) AS owners USING (link_id)
GROUP BY workspace_id;
