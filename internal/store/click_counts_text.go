package store

import (
	"errors"
	"strconv"
	"strings"

	"github.com/waypost/waypost/internal/link/catalog"
	"github.com/waypost/waypost/models"
)

// packedCounts is the click counts of some links as one text, such as ",0:7,1f:12" for 7 clicks on the first link and
// 12 on the link whose id is 31 higher. This is a stored format.
//
// A text is half the size of two arrays, and Postgres can still find one link in it.
type packedCounts struct {
	FirstLinkID int64
	LastLinkID  int64
	// Clicks is the sum of the counts.
	Clicks int64
	Counts string
}

// packedCountSQL finds the count of the link called l in a row with packed counts. It is null if the row lacks it.
const packedCountSQL = `nullif(
	split_part(split_part(counts, ',' || to_hex(l.id - first_link_id) || ':', 2), ',', 1), '')::bigint`

// packedEntriesSQL makes a row of each entry in packed counts, and packedEntrySQL reads its link's id and its count.
const (
	packedEntriesSQL = `unnest(string_to_array(substr(counts, 2), ',')) AS entry`
	packedEntrySQL   = `first_link_id + ('x' || lpad(split_part(entry, ':', 1), 16, '0'))::bit(64)::bigint,
		split_part(entry, ':', 2)::bigint`
)

var errDamagedCounts = errors.New("a row of packed click counts is damaged")

// packCounts writes counts, which are in the order of their links, as texts of at most so many bytes.
func packCounts(counts []catalog.Count, maxBytes int) []packedCounts {
	var rows []packedCounts
	var text []byte
	for len(counts) > 0 {
		row := packedCounts{FirstLinkID: counts[0].LinkID}
		text = text[:0]
		for len(counts) > 0 {
			fitting := len(text)
			text = append(text, ',')
			text = strconv.AppendInt(text, counts[0].LinkID-row.FirstLinkID, 16)
			text = append(text, ':')
			text = strconv.AppendInt(text, counts[0].Clicks, 10)
			if len(text) > maxBytes && fitting > 0 {
				text = text[:fitting]
				break
			}

			row.LastLinkID = counts[0].LinkID
			row.Clicks = addClicks(row.Clicks, counts[0].Clicks)
			counts = counts[1:]
		}
		row.Counts = string(text)
		rows = append(rows, row)
	}
	return rows
}

// appendUnpacked appends the counts in a text.
func appendUnpacked(counts []catalog.Count, firstLinkID int64, text string) ([]catalog.Count, error) {
	for entry := range strings.SplitSeq(strings.TrimPrefix(text, ","), ",") {
		offsetText, clicksText, _ := strings.Cut(entry, ":")
		offset, offsetErr := strconv.ParseUint(offsetText, 16, 63)
		clicks, clicksErr := strconv.ParseUint(clicksText, 10, 63)
		if offsetErr != nil || clicksErr != nil {
			return nil, errDamagedCounts
		}
		counts = append(counts, catalog.Count{LinkID: firstLinkID + int64(offset), Clicks: int64(clicks)})
	}
	return counts, nil
}

// unpackAll returns the counts in some rows, one for each link and in the order of their ids.
func unpackAll(rows []packedCounts) ([]catalog.Count, error) {
	entries := 0
	for _, row := range rows {
		entries += strings.Count(row.Counts, ",")
	}

	counts := make([]catalog.Count, 0, entries)
	for _, row := range rows {
		var err error
		counts, err = appendUnpacked(counts, row.FirstLinkID, row.Counts)
		if err != nil {
			return nil, err
		}
	}
	return sumByLink(counts), nil
}

// packedArrays returns a workspace's id, and an array for each field of the rows.
func packedArrays(workspaceID models.WorkspaceID, rows []packedCounts) parameters {
	return parameters{
		workspaceID,
		column(rows, func(row packedCounts) int64 { return row.FirstLinkID }),
		column(rows, func(row packedCounts) int64 { return row.LastLinkID }),
		column(rows, func(row packedCounts) int64 { return row.Clicks }),
		column(rows, func(row packedCounts) string { return row.Counts }),
	}
}

// singleCountSQL reads a row of click_counts as packed counts.
const singleCountSQL = `link_id AS first_link_id, ',0:' || clicks AS counts`
