package store

import (
	"context"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// walkStepBytes bounds the text of the links in one step. A larger link has a step of its own.
const walkStepBytes = 1 << 20

// LinkPlace is a place among a workspace's links, in the order of their age. The zero value lies before all of them.
type LinkPlace struct {
	CreatedAt time.Time
	LinkID    int64
}

// LinkWalk picks the links that a job goes through, from the oldest to the newest.
type LinkWalk struct {
	// Live and Trashed pick the links outside and inside the trash. At least one of them must be set.
	Live    bool
	Trashed bool
	// Tags, unless it is empty, keeps the links that have any of them.
	Tags []Tag
	// IDs, unless it is nil, keeps only these of the links in the trash.
	IDs []int64
	// DeletedBefore, unless it is zero, keeps only the links that went to the trash before it.
	DeletedBefore time.Time
	// StepSize is how many links one step looks at.
	StepSize int
}

// LinkBatch is one step of a walk.
type LinkBatch struct {
	// IDs can be empty although more follow, because the links that a step passes over count towards its size.
	IDs []int64
	// End is where the next step begins.
	End    LinkPlace
	IsLast bool
}

// walkedLink is a link that a step looks at.
type walkedLink struct {
	LinkPlace
	IsWanted bool
	Bytes    int
}

// NextLinks reads the step of a walk that follows a place. Its cost does not depend on how far the walk has come.
func (w *LinkWriter) NextLinks(ctx context.Context, walk LinkWalk, after LinkPlace) (LinkBatch, error) {
	sources := w.walkSources(walk)
	for _, source := range sources {
		if after.LinkID != 0 {
			source.Where("(created_at, link_id) > (?, ?)", after.CreatedAt, after.LinkID)
		}
		source.Order("created_at", "link_id").Limit(int64(walk.StepSize + 1))
	}
	union := sources[0]
	for _, source := range sources[1:] {
		union.Union(source)
	}

	// Postgres knows these lengths without reading a value that is stored apart from its row. A tag counts for about
	// what its row in tagged_links takes.
	query := w.conn.NewRaw(`
		SELECT next.created_at, next.link_id, l.is_wanted, l.bytes
		FROM (SELECT * FROM (?0) AS sources ORDER BY created_at, link_id LIMIT ?1) AS next,
			LATERAL (
				SELECT octet_length(destination_url) + octet_length(search_text) + 100 * cardinality(tag_ids)
						+ coalesce(octet_length(title), 0) + coalesce(octet_length(behaviour), 0) AS bytes,
					(cardinality(?2::bigint[]) = 0 OR tag_ids && ?2::bigint[])
						AND (?3 OR deleted_at < ?4 OR deleted_at > ?5) AS is_wanted
				FROM links WHERE id = next.link_id OFFSET 0) AS l
		ORDER BY next.created_at, next.link_id`,
		// A deletion after this write's time is from a clock that ran ahead.
		union, walk.StepSize+1, tagIDs(walk.Tags), walk.DeletedBefore.IsZero(), walk.DeletedBefore, w.now)
	links, err := all[walkedLink](ctx, "find a job's next links", query)
	if err != nil {
		return LinkBatch{}, err
	}
	return firstBatch(links, walk.StepSize), nil
}

// walkSources returns queries for the columns created_at and link_id that together cover a walk's links.
// Each can be read from an index in that order, unless it is for a list of ids.
func (w *LinkWriter) walkSources(walk LinkWalk) []*bun.SelectQuery {
	var tables []*bun.SelectQuery
	own := fromLinks(w.conn).ColumnExpr("created_at, id AS link_id").Where("workspace_id = ?", w.workspaceID)

	if walk.Live && len(walk.Tags) == 0 {
		tables = append(tables, own.Clone().Where("deleted_at IS NULL"))
	}
	if walk.Live {
		for _, tag := range walk.Tags {
			tagged := w.conn.NewSelect().Table("tagged_links").Column("created_at", "link_id")
			tables = append(tables, tagged.Where("tag_id = ?", tag.ID))
		}
	}

	if walk.Trashed && walk.IDs == nil {
		tables = append(tables, own.Where("deleted_at IS NOT NULL AND erased_at IS NULL"))
	}
	if walk.Trashed && walk.IDs != nil {
		// OFFSET 0 keeps the planner from searching the whole trash for these few.
		listed := w.conn.NewSelect().
			TableExpr("(SELECT * FROM links WHERE id = ANY(?::bigint[]) OFFSET 0) AS l", pgdialect.Array(walk.IDs)).
			ColumnExpr("created_at, id AS link_id").
			Where("workspace_id = ? AND deleted_at IS NOT NULL AND erased_at IS NULL", w.workspaceID)
		tables = append(tables, listed)
	}

	return column(tables, func(table *bun.SelectQuery) *bun.SelectQuery {
		return w.conn.NewSelect().TableExpr("(?) AS source", table)
	})
}

// firstBatch takes as many of the links as one step may hold.
func firstBatch(links []*walkedLink, stepSize int) LinkBatch {
	var batch LinkBatch
	bytes := 0
	for i, link := range links {
		if link.IsWanted {
			bytes += link.Bytes
		}
		if i == stepSize || bytes > walkStepBytes && len(batch.IDs) > 0 {
			return batch
		}

		batch.End = link.LinkPlace
		if link.IsWanted {
			batch.IDs = append(batch.IDs, link.LinkID)
		}
	}
	batch.IsLast = true
	return batch
}
