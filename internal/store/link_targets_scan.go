package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/models"
)

// TargetScan reads many links as they were at one moment, to fill a cache. It takes a fraction of the time that
// Targets needs for each, because it does not look for the other links under a link's key. SharedKeys names the keys
// that may have others.
type TargetScan struct {
	conn *pgx.Conn
	// before is the id below which Newest goes on.
	before int64
	isDone bool
}

// beginTargetScanSQL ends the transaction of a process that freezes, so that it does not hold up vacuums for good.
const beginTargetScanSQL = `
	BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	` + noTimeLimitsSQL + `;
	SET LOCAL jit = off;
	SET LOCAL idle_in_transaction_session_timeout = '30s'`

// ScanTargets runs work on a scan, which is valid only during that call.
func (s *Store) ScanTargets(ctx context.Context, work func(*TargetScan) error) error {
	return s.inTransaction(ctx, func(conn bun.Conn) error {
		if _, err := conn.ExecContext(ctx, beginTargetScanSQL); err != nil {
			return failed("begin to read all links", err)
		}
		return withPgx(conn, func(raw *pgx.Conn) error {
			return work(&TargetScan{conn: raw, before: math.MaxInt64})
		})
	})
}

// sharedKeysSQL has a part for each part of targetsSQL: links' own codes, former ones and printed ones.
const sharedKeysSQL = `
	SELECT domain_id, folded_code FROM links GROUP BY domain_id, folded_code HAVING count(*) > 1

	UNION ALL
	SELECT domain_id, folded_code FROM former_codes JOIN links USING (domain_id, folded_code)

	UNION ALL
	SELECT l.domain_id, l.folded_code
	FROM links l
		JOIN domains d ON d.id = l.domain_id
		JOIN printed_codes p ON p.workspace_id = d.workspace_id AND p.folded_code = l.folded_code
	WHERE l.domain_id <> 1 AND p.link_id <> l.id`

// SharedKeys visits every key of a link under which Targets would find more than that link's own code.
// It may visit other keys too, and a key more than once.
func (s *TargetScan) SharedKeys(ctx context.Context, visit func(CodeKey)) error {
	err := eachRow(ctx, s.conn, sharedKeysSQL, nil, func(row binaryRow) { visit(codeKeyOf(row)) })
	return failed("list the codes that links share", err)
}

// IsDone reports whether Newest has read all links.
func (s *TargetScan) IsDone() bool { return s.isDone }

// Newest visits the newest links that it has not visited yet, each under its own code.
// It returns the keys of their former codes.
func (s *TargetScan) Newest(ctx context.Context, limit int, visit func(Target)) ([]CodeKey, error) {
	before := s.before
	count := 0
	err := s.visitLinks(ctx, `id < $1 ORDER BY id DESC LIMIT $2`, parameters{before, limit}, func(link Target) {
		s.before = link.LinkID
		count++
		visit(link)
	})
	if err != nil {
		return nil, err
	}
	s.isDone = count < limit

	// The codes of erased links are left to ErasedKeys, since one range of ids can have any number of them.
	const ofVisitedLinks = `link_id >= $1 AND link_id < $2
		AND link_id IN (SELECT id FROM links WHERE id >= $1 AND id < $2)`
	return s.formerKeys(ctx, ofVisitedLinks, parameters{s.before, before})
}

// WithIDs is like Newest, for the links with some ids.
func (s *TargetScan) WithIDs(ctx context.Context, ids []int64, visit func(Target)) ([]CodeKey, error) {
	if err := s.visitLinks(ctx, `id = ANY($1::bigint[])`, parameters{ids}, visit); err != nil {
		return nil, err
	}
	return s.formerKeys(ctx, `link_id = ANY($1::bigint[])`, parameters{ids})
}

// ErasedKeys returns the keys of the codes that erased links have left behind, those of the newest links first.
func (s *TargetScan) ErasedKeys(ctx context.Context, limit int) ([]CodeKey, error) {
	const ofErasedLinks = `NOT EXISTS (SELECT FROM links WHERE id = link_id) ORDER BY link_id DESC LIMIT $1`
	return s.formerKeys(ctx, ofErasedLinks, parameters{limit})
}

// visitLinks visits each row as it arrives, so that Postgres and the caller work at the same time.
func (s *TargetScan) visitLinks(ctx context.Context, condition string, values parameters, visit func(Target)) error {
	const sql = `
		SELECT domain_id, folded_code, id, workspace_id, code, destination_url, behaviour,
			is_custom, deleted_at, erased_at
		FROM links WHERE `

	err := eachRow(ctx, s.conn, sql+condition, values, func(row binaryRow) {
		visit(Target{
			DomainID:       row.int64(0),
			FoldedCode:     string(row[1]),
			LinkID:         row.int64(2),
			WorkspaceID:    models.WorkspaceID(row.int64(3)),
			Code:           string(row[4]),
			DestinationURL: string(row[5]),
			Behaviour:      string(row[6]),
			IsCustom:       row.bool(7),
			IsDeleted:      row[8] != nil,
			IsErased:       row[9] != nil,
		})
	})
	return failed("read links", err)
}

func (s *TargetScan) formerKeys(ctx context.Context, condition string, values parameters) ([]CodeKey, error) {
	const sql = `SELECT domain_id, folded_code FROM former_codes WHERE `

	var keys []CodeKey
	err := eachRow(ctx, s.conn, sql+condition, values, func(row binaryRow) { keys = append(keys, codeKeyOf(row)) })
	return keys, failed("read former codes", err)
}

func codeKeyOf(row binaryRow) CodeKey {
	return CodeKey{DomainID: row.int64(0), FoldedCode: string(row[1])}
}
