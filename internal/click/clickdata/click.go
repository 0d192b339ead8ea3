// Package clickdata has the plain types of the click log: a click, the facets by which clicks are counted,
// ranges of time, and the question and the answer of a report.
package clickdata

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/waypost/waypost/models"
)

// Facet is something by which clicks are counted.
type Facet int

// These are the facets. Those before Link are a click's traits, which are text.
// Blocks store a trait under its number, so a new one goes just before Link.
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
	// An imported click has other numbers there that no click shares, and its offset is negative.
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

// Clone returns a copy that shares no memory with the click.
func (c *Click) Clone() Click {
	clone := *c
	for trait, value := range &c.Traits {
		clone.Traits[trait] = strings.Clone(value)
	}
	return clone
}

// TextBytes is the length of all the click's traits together.
func (c *Click) TextBytes() int {
	size := 0
	for _, value := range &c.Traits {
		size += len(value)
	}
	return size
}

// TraitFilter keeps the clicks that have one of the values. The empty value stands for an unknown one.
type TraitFilter struct {
	Trait  Facet
	Values []string
}

// NumberValue writes a link's id, or the number of a quarter hour, as a facet's value. Such values sort as the
// numbers do.
func NumberValue(number int64) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(number)))
}

// Number decodes a value of Link or Quarter: a link's id, or the number of quarter hours since 1970.
func Number(value string) int64 { return int64(binary.BigEndian.Uint64([]byte(value))) }
