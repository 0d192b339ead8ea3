package store

import (
	"context"
	"fmt"

	"github.com/uptrace/bun"
)

// partition is the table that holds the positions [FirstPosition, EndPosition) of the click log, in a backup of
// the database formats 6 and 7. Their table click_partitions has a row for each.
type partition struct {
	FirstPosition int64
	EndPosition   int64
}

func partitionName(firstPosition int64) bun.Ident {
	return bun.Ident(fmt.Sprintf("clicks_%d", firstPosition))
}

// recreatePartitions replaces the click log's first partition, which a migration made, with those of the backup.
func recreatePartitions(ctx context.Context, conn bun.Conn) error {
	var partitions []partition
	err := conn.NewRaw(`SELECT first_position, end_position FROM click_partitions ORDER BY first_position`).
		Scan(ctx, &partitions)
	if err != nil {
		return failed("read the click log's partitions", err)
	}

	if _, err := conn.ExecContext(ctx, `DROP TABLE ?`, partitionName(0)); err != nil {
		return failed("drop a partition of the click log", err)
	}
	for _, p := range partitions {
		if err := p.create(ctx, conn); err != nil {
			return err
		}
	}
	return nil
}

// create makes the partition's table.
func (p partition) create(ctx context.Context, conn bun.Conn) error {
	name := partitionName(p.FirstPosition)
	_, err := conn.ExecContext(ctx, `CREATE TABLE ? PARTITION OF clicks FOR VALUES FROM (?) TO (?)`,
		name, p.FirstPosition, p.EndPosition)
	if err != nil {
		return failed("add a partition to the click log", err)
	}
	return makePrivate(ctx, conn, string(name))
}
