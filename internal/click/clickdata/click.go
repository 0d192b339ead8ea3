// Package rollup sums clicks into packed summaries, and reads reports from them.
//
// A Summary covers one link or one workspace in one period. It has a Tally for each facet, which counts the clicks
// with each value. Packing them into one row lets a report read a few rows however many values there are. It also
// has the Spans of the click log that hold its clicks, and so serves as the log's index.
//
// The bytes of a Tally and of Spans are a stored format.
package clickdata

import (
	"encoding/binary"
	"time"

	"github.com/waypost/waypost/models"
)

// Facet is something by which clicks are counted.
type Facet int

// These are the facets. Those before Link are a click's traits, which are text.
const (
	Country Facet = iota
	City
	Referrer
	Device
	Browser
	OS
	Language
	UTMSource
	UTMMedium
	UTMCampaign
	Rule
	Variant
	// Channel has a value only for the scan of a QR code.
	Channel
	Link
	// Quarter is the quarter hour of a click, from which time series are made.
	Quarter

	TraitCount = Link
	FacetCount = Quarter + 1
)

// Traits holds a value for each trait, which is empty where it is unknown.
type Traits [TraitCount]string

// Click is an entry of the click log.
type Click struct {
	Position    int64
	UnixMicro   int64
	WorkspaceID models.WorkspaceID
	LinkID      int64
	// SegmentID and SegmentOffset are the click's place in the journal, from which its public id is made.
	// An imported click has the parts of a hash there, and its offset is negative.
	SegmentID     int64
	SegmentOffset int32
	IsBot         bool
	// IsFirst marks a visitor's first click on the link on that UTC day.
	IsFirst bool
	Traits  Traits
}

// At is the click's time, in UTC.
func (c *Click) At() time.Time { return time.UnixMicro(c.UnixMicro).UTC() }

// IsImported reports whether the click came from a file.
func (c *Click) IsImported() bool { return c.SegmentOffset < 0 }

// LinkKey names the summary of the click's link that holds it in a grain.
func (c *Click) LinkKey(grain Grain) Key {
	return Key{WorkspaceID: c.WorkspaceID, LinkID: c.LinkID, Grain: grain, Start: grain.Floor(c.UnixMicro)}
}

// count is what the click adds to a Count.
func (c *Click) count() Count {
	if c.IsBot {
		return Count{Bots: 1}
	}
	return Count{People: 1}
}

// appendValue appends the click's value for a facet. Numbers are big-endian, so that they sort.
func (c *Click) appendValue(to []byte, facet Facet) []byte {
	switch facet {
	case Link:
		return binary.BigEndian.AppendUint64(to, uint64(c.LinkID))
	case Quarter:
		return binary.BigEndian.AppendUint64(to, uint64(c.UnixMicro/int64(QuarterHour)))
	}
	return append(to, c.Traits[facet]...)
}

// Number decodes a value of Link or Quarter: a link's id, or the number of quarter hours since 1970.
func Number(value string) int64 { return int64(binary.BigEndian.Uint64([]byte(value))) }
