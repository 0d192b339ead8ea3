package format

import (
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/transfer/format/record"
)

// Address is where a short link is.
type Address struct {
	// Host is in lower case, with any port. It is empty if the file names none, as Waypost's own files do for the
	// default domain.
	Host string
	// Code is empty for a row that has none.
	Code string
}

// PauseReason says why a link must not arrive open to the public.
type PauseReason int

// These are the reasons.
const (
	NoPause PauseReason = iota
	// HadPassword is for a link whose password the file does not hold.
	HadPassword
	// WasStopped is for a link that was banned, blocked or switched off.
	WasStopped
	// MayBeClosed is for a link of which the file cannot tell whether it was open.
	MayBeClosed
)

// CheckTag is given to the links that somebody should look at after their import.
const CheckTag = "import: check"

// Link is a link in a file. What the file does not say is zero. Reading checks only the form of each value.
type Link struct {
	Address
	// ShortURL is only for exports. Reading gives the Address instead.
	ShortURL string
	// Aliases lead to the link too. They are its former codes, last first, or Bitly's own code beside a custom one.
	Aliases []Address
	// IsGenerated is true of a code that Waypost made, which matches only in its own letter case.
	IsGenerated    bool
	DestinationURL string
	Title          string
	Tags           []string
	CreatedAt      time.Time
	DeletedAt      time.Time
	Clicks         int64
	// UsedClicks is how many of Behaviour.MaxClicks are gone. If it is nil, Clicks says that.
	UsedClicks  *int64
	Behaviour   routing.Behaviour
	PauseReason PauseReason
	// Notes are fixed sentences about what was changed or could not be carried over.
	Notes []string
	// FirstReleaseCode is where the first release stored this row, if that differs from Code or that release left out
	// some of Aliases. A row whose link is there has been imported.
	FirstReleaseCode string
	// CreateErr says why the row must not make a link. The row does not fail if its link is there already.
	CreateErr error
}

// Click is a click in a file.
type Click struct {
	Address
	// ShortURL is only for exports. Reading gives the Address instead.
	ShortURL string
	// ID is any text by which the file tells its clicks apart.
	ID string
	// LinkID is only in Waypost's own files.
	LinkID string
	At     time.Time
	// UserAgent is only for imports, since Waypost keeps none.
	UserAgent string
	// IsBot is nil if the file does not say.
	IsBot   *bool
	IsFirst bool
	// Traits are as the file has them, but the country is a code in capitals and the referrer a host in lower case.
	Traits clickdata.Traits
	// AdaptedTraits are the traits in Waypost's words, or nil if the file uses those. An import stores these, and
	// tells clicks apart by Traits.
	AdaptedTraits *clickdata.Traits
}

// Row is an entry of a file.
type Row[Value Link | Click] struct {
	RawRow
	Value Value
	// Err is a *models.Error or a *models.OptionError if the row cannot be read. Value is then incomplete.
	Err error
}

// RawRow says where a row is in its file, and keeps its cells as they were written.
type RawRow struct {
	// Line is the line on which the row starts, counted from 1.
	Line int64
	// Number counts the file's rows from 1.
	Number int64
	// Bytes estimates the memory that the row holds.
	Bytes int

	record record.Record
}
