package store

import (
	"context"
	"strings"

	"github.com/uptrace/bun"
)

const (
	// rowsPerVacuum is how many rows of blocks are replaced before their room is made free for new ones.
	// Autovacuum comes only once a minute, in which merging or erasing could double the table.
	rowsPerVacuum = 250_000
	// maxEmptyBytes is the room that a table may keep for rows that are gone.
	maxEmptyBytes = 1 << 20
	// maxMovedRows is the most rows that the head may have when it is rebuilt.
	maxMovedRows = 5000
)

// vacuumIfDue makes the room of replaced blocks free once there is enough of it.
func (s *Store) vacuumIfDue(ctx context.Context) error {
	if s.replacedRows.Load() < rowsPerVacuum {
		return nil
	}
	return s.vacuumBlocks(ctx)
}

func (s *Store) vacuumBlocks(ctx context.Context) error {
	s.replacedRows.Store(0)
	_, err := s.db.ExecContext(ctx, `VACUUM (SKIP_LOCKED) click_blocks, click_block_parts`)
	return failed("make the room of replaced blocks free", err)
}

// ReclaimClickSpace gives back the room of the head's sealed rows and of the converted rollups, which a vacuum would
// keep in their indexes. It does nothing while either still has many rows, or while anybody uses the table.
func (s *Store) ReclaimClickSpace(ctx context.Context) error {
	var isHeadDue, areRollupsDue bool
	err := s.db.NewRaw(`
		SELECT
			(SELECT sum(pg_total_relation_size(relid)) > ?0 OR count(*) > 1 FROM pg_partition_tree('clicks')
				WHERE isleaf) AND c.position - s.position <= ?1,
			pg_total_relation_size('rollups') > ?0 AND (SELECT min(workspace_id) FROM rollups) IS NULL
		FROM logs c, logs s WHERE c.name = ?2 AND s.name = ?3`,
		maxEmptyBytes, maxMovedRows, ClickLog, sealLog).Scan(ctx, &isHeadDue, &areRollupsDue)
	if err != nil {
		return failed("measure the head of the click log", err)
	}

	if isHeadDue {
		err = s.withLockedTable(ctx, "clicks", rebuildHead)
	}
	if err == nil && areRollupsDue {
		err = s.withLockedTable(ctx, "rollups", truncateRollups)
	}
	return failed("give back the room of sealed clicks", err)
}

// withLockedTable runs work in a transaction that has a table to itself, unless that would mean waiting.
func (s *Store) withLockedTable(ctx context.Context, table string, work func(context.Context, bun.Conn) error) error {
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		begin := beginSQL + `; ` + writeSettingsSQL + `; LOCK TABLE ` + table + ` IN ACCESS EXCLUSIVE MODE NOWAIT`
		if _, err := conn.ExecContext(ctx, begin); err != nil {
			return err
		}
		if err := work(ctx, conn); err != nil {
			return err
		}
		_, err := conn.ExecContext(ctx, "COMMIT")
		return err
	})
	if hasSQLState(err, lockNotAvailable) {
		return nil
	}
	return err
}

// rebuildHead empties the head, drops the partitions of the formats 6 and 7, and puts back the unsealed rows.
func rebuildHead(ctx context.Context, conn bun.Conn) error {
	var rows string
	var count int
	err := conn.NewRaw(`
		SELECT coalesce(array_agg(click::clicks), '{}')::text, count(*)
		FROM (
			SELECT * FROM clicks WHERE position > (SELECT position FROM logs WHERE name = ?) ORDER BY position LIMIT ?
		) AS click`, sealLog, maxMovedRows+1).Scan(ctx, &rows, &count)
	if err != nil || count > maxMovedRows {
		return err
	}

	var partitions []string
	err = conn.NewRaw(`
		SELECT relid::text FROM pg_partition_tree('clicks') WHERE isleaf AND relid <> 'clicks_head'::regclass`).
		Scan(ctx, &partitions)
	if err != nil {
		return err
	}
	if len(partitions) > 0 {
		if _, err := conn.ExecContext(ctx, `DROP TABLE `+strings.Join(partitions, ", ")); err != nil {
			return err
		}
	}

	_, err = conn.ExecContext(ctx, `TRUNCATE clicks; INSERT INTO clicks SELECT * FROM unnest(?::clicks[])`, rows)
	return err
}

// truncateRollups empties a table that has no rows. Nothing adds any to it.
func truncateRollups(ctx context.Context, conn bun.Conn) error {
	_, err := conn.ExecContext(ctx, `TRUNCATE rollups`)
	return err
}
