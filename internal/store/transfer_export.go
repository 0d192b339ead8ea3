package store

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/uptrace/bun"

	"github.com/waypost/waypost/internal/link/routing"
)

// ExportPage is some links for an export, oldest first. They lack what a file does not hold: their versions, times of
// change, folded codes and health. Links with the same settings share them, so a caller must not change those.
type ExportPage struct {
	Links []Link
	// IsLast is true if no link comes after these.
	IsLast bool
}

// maxExportPageBytes ends a page of large links early.
const maxExportPageBytes = 4 << 20

// beginExportSQL gives all statements of a page one snapshot. Its settings keep the page's query on the index that has
// the links in order, also where a fresh import has left the statistics far behind.
const beginExportSQL = `
	BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	` + lockClickCountsSQL + `;
	SET LOCAL enable_seqscan = off;
	SET LOCAL enable_bitmapscan = off;
	SET LOCAL jit = off`

// ExportLinks reads the next links of a scan by age, in rising order. It returns fewer than the scan's limit if they
// are large. It is several times as fast as ScanLinks, since it reads what other tables know of them for all at once.
func (s *Store) ExportLinks(ctx context.Context, scan LinkScan) (ExportPage, error) {
	var page ExportPage
	err := s.inTransaction(ctx, func(conn bun.Conn) error {
		_, err := conn.ExecContext(ctx, beginExportSQL)
		if err == nil {
			page, err = s.readExportPage(ctx, conn, scan)
		}
		return err
	})
	return page, failed("read links to export", err)
}

// readExportPage needs a transaction that beginExportSQL has begun.
func (s *Store) readExportPage(ctx context.Context, conn bun.Conn, scan LinkScan) (ExportPage, error) {
	reader := exportReader{links: make([]Link, 0, scan.Limit)}
	err := withPgx(conn, func(raw *pgx.Conn) error {
		// The text of the query has its values in it, so pgx is kept from remembering it.
		binaryFormat := []int16{pgx.BinaryFormatCode}
		rows := raw.PgConn().ExecParams(ctx, s.exportQuery(scan).String(), nil, nil, nil, binaryFormat)
		for rows.NextRow() {
			reader.add(rows.Values())
		}
		if _, err := rows.Close(); err != nil || reader.err != nil || len(reader.links) == 0 {
			return errors.Join(err, reader.err)
		}
		return addExportDetails(ctx, raw, scan.Filter, reader.links)
	})
	return ExportPage{Links: reader.links, IsLast: !reader.isCut && len(reader.links) < scan.Limit}, err
}

// exportQuery selects the columns that exportReader reads.
func (s *Store) exportQuery(scan LinkScan) *bun.SelectQuery {
	const columns = `l.domain_id, l.deleted_at, l.is_custom, l.tag_ids, l.code, l.destination_url, l.title, l.behaviour`
	if len(scan.Filter.leadingTags()) <= 1 {
		// This query has the links at hand already.
		return s.firstByAgeAndTag(scan).ColumnExpr(columns)
	}
	return s.db.NewSelect().
		TableExpr("(?) AS ids, LATERAL (SELECT * FROM links WHERE id = ids.id OFFSET 0) AS l", s.idsByAge(scan)).
		ColumnExpr("l.id, l.created_at, " + columns).
		OrderExpr("ids.created_at, ids.id")
}

// firstByAgeAndTag is idsByAge for a filter with at most one leading tag, as a query on the links called l.
func (s *Store) firstByAgeAndTag(scan LinkScan) *bun.SelectQuery {
	if leading := scan.Filter.leadingTags(); len(leading) == 1 {
		return s.firstWithTag(scan, leading[0])
	}
	return s.firstByAge(scan, "l", "l.id")
}

// exportReader turns the rows of exportQuery into links.
type exportReader struct {
	links []Link
	bytes int
	// isCut is true if rows were left out, because the page was full.
	isCut bool
	err   error

	// behaviour is the last one that was decoded. The links of one campaign or import mostly have the same.
	behaviour     routing.Behaviour
	behaviourText string
}

func (r *exportReader) add(row binaryRow) {
	if r.bytes >= maxExportPageBytes {
		r.isCut = true
		return
	}
	for _, value := range row {
		r.bytes += len(value)
	}

	if string(row[9]) != r.behaviourText {
		r.behaviourText = string(row[9])
		r.err = errors.Join(r.err, r.behaviour.Scan(r.behaviourText))
	}
	link := Link{
		ID:             row.int64(0),
		CreatedAt:      timeOf(row.unixMicro(1)),
		DomainID:       row.int64(2),
		IsCustom:       row.bool(4),
		TagIDs:         decodeIDs(row[5]),
		Code:           string(row[6]),
		DestinationURL: string(row[7]),
		Behaviour:      r.behaviour,
	}
	if row[3] != nil {
		link.DeletedAt = new(timeOf(row.unixMicro(3)))
	}
	if row[8] != nil {
		link.Title = new(string(row[8]))
	}
	r.links = append(r.links, link)
}

// decodeIDs reads the binary form of a bigint[] that has no nulls.
func decodeIDs(array []byte) []int64 {
	const (
		headerBytes = 20
		// Each element is its length, and then its value.
		lengthBytes  = 4
		elementBytes = lengthBytes + 8
	)
	ids := make([]int64, max(len(array)-headerBytes, 0)/elementBytes)
	for i := range ids {
		ids[i] = int64(binary.BigEndian.Uint64(array[headerBytes+i*elementBytes+lengthBytes:]))
	}
	return ids
}

// addExportDetails fills in what other tables know of some links.
func addExportDetails(ctx context.Context, conn *pgx.Conn, filter LinkFilter, links []Link) error {
	linkIDs := make([]int64, len(links))
	var limitedIDs []int64
	tagNames := map[int64]string{}
	hosts := map[int64]string{}
	for i := range links {
		link := &links[i]
		linkIDs[i] = link.ID
		if link.Behaviour.MaxClicks != nil {
			limitedIDs = append(limitedIDs, link.ID)
		}
		if link.DomainID != DefaultDomain {
			hosts[link.DomainID] = ""
		}
		for _, tagID := range link.TagIDs {
			tagNames[tagID] = ""
		}
	}

	clicks, err := readClickCounts(ctx, conn, filter.WorkspaceID, linkIDs)
	if err != nil {
		return err
	}
	formerCodes := map[int64][]string{}
	usedClicks := map[int64]int64{}
	for _, read := range []struct {
		sql   string
		ids   []int64
		visit func(binaryRow)
	}{
		{
			`SELECT id, name FROM tags WHERE id = ANY($1)`,
			slices.Collect(maps.Keys(tagNames)),
			func(row binaryRow) { tagNames[row.int64(0)] = string(row[1]) },
		},
		{
			`SELECT domain_id, ` + hostColumn + ` FROM unnest($1::bigint[]) AS l (domain_id)`,
			slices.Collect(maps.Keys(hosts)),
			func(row binaryRow) { hosts[row.int64(0)] = string(row[1]) },
		},
		{
			`SELECT link_id, code FROM former_codes WHERE link_id = ANY($1) ORDER BY replaced_at DESC`,
			linkIDs,
			func(row binaryRow) { formerCodes[row.int64(0)] = append(formerCodes[row.int64(0)], string(row[1])) },
		},
		{
			`SELECT link_id, ` + usedClicksSQL + ` FROM click_limits WHERE link_id = ANY($1)`,
			limitedIDs,
			func(row binaryRow) { usedClicks[row.int64(0)] = row.int64(1) },
		},
	} {
		if len(read.ids) == 0 {
			continue
		}
		if err := eachRow(ctx, conn, read.sql, parameters{read.ids}, read.visit); err != nil {
			return err
		}
	}

	for i := range links {
		link := &links[i]
		link.WorkspaceID = filter.WorkspaceID
		link.Host = hosts[link.DomainID]
		link.TagNames = column(link.TagIDs, func(id int64) string { return tagNames[id] })
		link.FormerCodes = formerCodes[link.ID]
		link.Clicks = clicks[link.ID]
		link.UsedClicks = usedClicks[link.ID]
	}
	return nil
}
