package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/click/visitor"
)

// RememberedVisitors is how many of a day's hashes each process keeps, in 32 MiB. Later ones go to visitor_overflow,
// which is as exact but slower. Every process on a database must stop at the same number.
const RememberedVisitors = 3_000_000

// visitorLifetime is how long after a day's start its salt and hashes are kept.
// They must be gone within 48 hours, and this leaves time for ForgetVisitors to come by.
const visitorLifetime = 47*time.Hour + 45*time.Minute

// rowsPerDelete keeps a statement that only deletes short.
const rowsPerDelete = 20_000

// visitorHashBytes is the size of each hash in a row of visitor_batches.
const visitorHashBytes = 8

// visitorDay is a process's copy of the hashes that one UTC day has seen, each of a visitor and a link.
// An index in Postgres would cost more for each click than all else that is done with it.
//
// Each batch of clicks stores its new hashes as one row of visitor_batches. Under the log's lock a process
// first reads the rows that the others have added, so its copy is complete whenever it decides.
type visitorDay struct {
	start  time.Time
	hasher *visitor.Hasher
	seen   visitor.Set
	// through is the position of the click log up to which seen is complete.
	through int64
	usedAt  time.Time
}

// loadVisitorDay reads a day's salt and hashes. It makes the salt if there is none yet.
func (s *Store) loadVisitorDay(ctx context.Context, start time.Time) (*visitorDay, error) {
	const action = "read a day's visitors"
	salt := make([]byte, visitor.SaltBytes)
	_, _ = rand.Read(salt) // It never fails; it ends the program instead.

	// The update changes nothing. It makes the statement return the salt that another process has stored.
	var readSalt statements
	stored := readSalt.Queue(`
		INSERT INTO visitor_salts (day, salt) VALUES ($1, $2)
		ON CONFLICT (day) DO UPDATE SET salt = visitor_salts.salt
		RETURNING salt`, start, salt)
	stored.QueryRow(func(row pgx.Row) error { return row.Scan(&salt) })
	if err := s.sendBatch(ctx, &readSalt); err != nil {
		return nil, failed(action, err)
	}
	hasher, err := visitor.NewHasher(salt)
	if err != nil {
		return nil, failed(action, err)
	}

	// The hashes are read in a transaction of their own, which does not hold the salt's row locked.
	day := &visitorDay{start: start, hasher: hasher}
	var readHashes statements
	day.queueCatchUp(&readHashes)
	if err := s.sendBatch(ctx, &readHashes); err != nil {
		return nil, failed(action, err)
	}
	return day, nil
}

// queueCatchUp queues the read of the hashes that other processes have added.
func (d *visitorDay) queueCatchUp(reads *statements) {
	const sql = `SELECT position, hashes FROM visitor_batches WHERE day = $1 AND position > $2`
	reads.Queue(sql, d.start, d.through).Query(d.addBatches)
}

// addBatches adds the hashes in rows of visitor_batches to those seen.
func (d *visitorDay) addBatches(rows pgx.Rows) error {
	var position int64
	var hashes []byte
	_, err := pgx.ForEachRow(rows, []any{&position, &hashes}, func() error {
		d.through = max(d.through, position)
		for len(hashes) >= visitorHashBytes {
			d.seen.Add(binary.BigEndian.Uint64(hashes))
			hashes = hashes[visitorHashBytes:]
		}
		return nil
	})
	return err
}

// markFirsts sets IsFirst on the batch's clicks of this day, and stores the new hashes.
// The batch ends at the position through. The day keeps at most maxSeen hashes in memory.
func (d *visitorDay) markFirsts(
	ctx context.Context,
	w *logWriter,
	batch *ClickBatch,
	through int64,
	maxSeen int,
) error {
	var added []byte
	// overflow has the index of the first click with each new hash that the memory has no room for.
	overflow := map[int64]int{}

	for i, hash := range d.hashClicks(batch) {
		if hash == 0 {
			continue
		}

		click := &batch.Clicks[i]
		click.IsFirst = false
		_, isInOverflow := overflow[int64(hash)]
		if isInOverflow || d.seen.Has(hash) {
			continue
		}
		if d.seen.Len() >= maxSeen {
			overflow[int64(hash)] = i
			continue
		}

		click.IsFirst = true
		d.seen.Add(hash)
		added = binary.BigEndian.AppendUint64(added, hash)
	}

	d.through = through
	if len(added) > 0 {
		const sql = `INSERT INTO visitor_batches (day, position, hashes) VALUES ($1, $2, $3)`
		w.writes.Queue(sql, d.start, through, added)
	}
	return d.markOverflow(ctx, w, batch, overflow)
}

// hashClicks returns a hash for each of the batch's clicks, or 0 for a click of another day.
// With the hashing out of the loop that probes seen, the processor can wait for several probes at once.
func (d *visitorDay) hashClicks(batch *ClickBatch) []uint64 {
	start := d.start.UnixMicro()
	hashes := make([]uint64, len(batch.Clicks))
	for i := range batch.Clicks {
		if click := &batch.Clicks[i]; dayOf(click) == start {
			hashes[i] = d.hasher.Hash(batch.Visitors[i], click.LinkID)
		}
	}
	return hashes
}

// markOverflow sets IsFirst on those of the given clicks whose hashes are new to the unique index of visitor_overflow.
func (d *visitorDay) markOverflow(ctx context.Context, w *logWriter, batch *ClickBatch, indexes map[int64]int) error {
	if len(indexes) == 0 {
		return nil
	}

	const sql = `
		INSERT INTO visitor_overflow (day, hash) VALUES ($1, unnest($2::bigint[]))
		ON CONFLICT DO NOTHING RETURNING hash`
	hashes := slices.Sorted(maps.Keys(indexes))
	markFirst := func(row binaryRow) {
		hash := row.int64(0)
		batch.Clicks[indexes[hash]].IsFirst = true
	}
	return withPgx(w.conn, func(conn *pgx.Conn) error {
		return eachRow(ctx, conn, sql, parameters{d.start, hashes}, markFirst)
	})
}

// ForgetVisitors deletes some of the salts and hashes that have outlived their use, and of those for days far in the
// future, which a clock that ran ahead has left. It reports whether there may be more to delete.
func (s *Store) ForgetVisitors(ctx context.Context) (bool, error) {
	const sql = `
		WITH deleted AS (
			DELETE FROM ?0 WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM ?0
				WHERE day < now() - ?1 * interval '1 second' OR day > now() + interval '7 days'
				LIMIT ?2
			))
			RETURNING 1
		)
		SELECT count(*) FROM deleted`

	for _, table := range []bun.Ident{"visitor_salts", "visitor_batches", "visitor_overflow"} {
		var deleted int
		if err := s.db.NewRaw(sql, table, visitorLifetime.Seconds(), rowsPerDelete).Scan(ctx, &deleted); err != nil {
			return false, failed("forget visitors", err)
		}
		if deleted == rowsPerDelete {
			return true, nil
		}
	}
	return false, nil
}
