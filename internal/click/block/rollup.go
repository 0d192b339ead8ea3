package block

import (
	"encoding/binary"
	"errors"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/models"
)

var errBadTally = errors.New("a tally is malformed")

// Rollup is one link's sums for one UTC day, as the database formats 6 and 7 stored them.
// Where retention had removed the single clicks, these are all that is left.
type Rollup struct {
	WorkspaceID models.WorkspaceID
	LinkID      int64
	// Start is the day's first Unix microsecond.
	Start int64
	clickdata.Totals

	// Tallies has the clicks for each known value of the traits and of Quarter. An entry is:
	//
	//	shared  uvarint: how many bytes its value shares with the start of the one before
	//	suffix  uvarint length, then the value's other bytes
	//	people  uvarint
	//	bots    uvarint
	Tallies [clickdata.FacetCount][]byte
}

// AppendDaySums adds the rollup's counts to rows of day sums.
func (r *Rollup) AppendDaySums(rows Rows) (Rows, error) {
	people := daySum{workspaceID: r.WorkspaceID, linkID: r.LinkID, start: r.Start}
	bots := people
	bots.isBot = true
	people.clicks = r.Clicks.People
	people.firsts = r.Firsts.People
	bots.clicks = r.Clicks.Bots
	bots.firsts = r.Firsts.Bots

	for facet := range clickdata.FacetCount {
		if facet == clickdata.Link {
			continue
		}
		entries := tallyReader{rest: r.Tallies[facet]}
		for len(entries.rest) > 0 {
			value, count := entries.next()
			const numberBytes = 8
			if entries.isMalformed || facet == clickdata.Quarter && len(value) != numberBytes {
				return Rows{}, errBadTally
			}
			people.addValue(facet, value, count.People)
			bots.addValue(facet, value, count.Bots)
		}
	}
	return bots.appendRows(people.appendRows(rows)), nil
}

// tallyReader goes through the entries of one of a Rollup's tallies.
type tallyReader struct {
	rest        []byte
	previous    string
	isMalformed bool
}

func (r *tallyReader) next() (string, clickdata.Count) {
	shared := r.number()
	suffixLength := r.number()
	if shared > uint64(len(r.previous)) || suffixLength > uint64(len(r.rest)) {
		r.isMalformed = true
		return "", clickdata.Count{}
	}
	r.previous = r.previous[:shared] + string(r.rest[:suffixLength])
	r.rest = r.rest[suffixLength:]

	people := r.number()
	bots := r.number()
	return r.previous, clickdata.Count{People: int64(people), Bots: int64(bots)}
}

func (r *tallyReader) number() uint64 {
	number, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.isMalformed = true
		return 0
	}
	r.rest = r.rest[size:]
	return number
}
