package store

import (
	"context"
	"time"

	"github.com/uptrace/bun/dialect/pgdialect"
)

// UntilFirstExpiry returns how long it is, by the database's clock, until the first of some keys and sessions ends
// with age. It returns limit if that is sooner.
func (q Queries) UntilFirstExpiry(
	ctx context.Context,
	keyIDs, sessionIDs []int64,
	limit time.Duration,
) (time.Duration, error) {
	keys := q.selectAPIKeys().ColumnExpr("min(expires_at)").Where("id = ANY(?)", pgdialect.Array(keyIDs))
	sessions := q.db.NewSelect().
		Model((*Session)(nil)).
		ColumnExpr("min("+sessionEnd+")").
		Where("id = ANY(?)", pgdialect.Array(sessionIDs))

	var seconds float64
	err := q.db.NewSelect().
		ColumnExpr("least(extract(epoch FROM least((?), (?)) - now()), ?)::float8", keys, sessions, limit.Seconds()).
		Scan(ctx, &seconds)
	return time.Duration(seconds * float64(time.Second)), failed("find the next key or session to expire", err)
}
