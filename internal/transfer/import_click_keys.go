package transfer

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
)

// An imported click is stored with two keys, and is new only if neither is there. The key by meaning survives saving
// the file another way, and the key by cells survives a change of options.
//
// Rows without an id can be exactly alike, and each is still a click of its own. Such rows are numbered from 0, and
// the number is part of their keys. The next import numbers them in the same way, and so finds them.

// clickMeaning is a hash of what a row says about its click.
type clickMeaning [meaningBytes]byte

// meaningOf tells a link's clicks apart by their ids, or else by all that the file says.
// Stored keys come from it, so its form never changes.
func meaningOf(row *format.Click, linkID int64) clickMeaning {
	fingerprint := api.Fingerprint{}.With("link", api.FormatID(linkID))
	if row.ID != "" {
		fingerprint = fingerprint.With("id", row.ID)
	} else {
		fingerprint = fingerprint.With("at", strconv.FormatInt(row.At.UnixMicro(), 10))
		fingerprint = withText(fingerprint, "userAgent", row.UserAgent)
		for trait, value := range row.Traits {
			fingerprint = withText(fingerprint, click.TraitNames[trait], value)
		}
	}
	sum := sha256.Sum256(fingerprint)
	return clickMeaning(sum[:meaningBytes])
}

// clickKey is a stored key, with the further bits of its hash that the click log keeps.
type clickKey struct {
	store.ImportedClick
	segmentOffset int32
}

// numberedKey returns the key of one of the rows that have the same hash. It is stored, so its form never changes.
func numberedKey(linkID int64, hash []byte, number uint64) clickKey {
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(slices.Clip(hash), number))
	key := int64(binary.BigEndian.Uint64(sum[:]) & math.MaxInt64)
	return clickKey{
		ImportedClick: store.ImportedClick{LinkID: linkID, Key: key},
		// The offset is negative, which marks a click in the log as imported.
		segmentOffset: int32(binary.BigEndian.Uint32(sum[8:])) | math.MinInt32,
	}
}

// A click waits in the sorter as a record: its time, its link, its meaning, the hash of its cells, its flags, and its
// traits with NULs between them. These are the offsets of the parts after the time.
const (
	linkOffset    = 8
	meaningOffset = linkOffset + 8
	cellsOffset   = meaningOffset + meaningBytes
	flagsOffset   = cellsOffset + len(format.RowKey{})
	traitsOffset  = flagsOffset + 1

	meaningBytes = 16
)

// These are the flags of a record.
const (
	flagHasID byte = 1 << iota
	flagIsBot
	flagIsFirst
)

// encodeClick returns a click's record. What the file says about the visitor comes before what the agent says.
func encodeClick(row *format.Click, linkID int64, meaning clickMeaning, cells format.RowKey, agent Agent) string {
	traits := *cmp.Or(row.AdaptedTraits, &row.Traits)
	traits[clickdata.Device] = cmp.Or(traits[clickdata.Device], agent.Device)
	traits[clickdata.Browser] = cmp.Or(traits[clickdata.Browser], agent.Browser)
	traits[clickdata.OS] = cmp.Or(traits[clickdata.OS], agent.OS)

	var flags byte
	if row.ID != "" {
		flags |= flagHasID
	}
	if *cmp.Or(row.IsBot, &agent.IsBot) {
		flags |= flagIsBot
	}
	if row.IsFirst {
		flags |= flagIsFirst
	}

	var head [traitsOffset]byte
	binary.BigEndian.PutUint64(head[:], uint64(row.At.UnixMicro()))
	binary.BigEndian.PutUint64(head[linkOffset:], uint64(linkID))
	copy(head[meaningOffset:], meaning[:])
	copy(head[cellsOffset:], cells[:])
	head[flagsOffset] = flags
	return string(head[:]) + strings.Join(traits[:], "\x00")
}

// sortedClick is a click that has left the sorter, with its keys.
type sortedClick struct {
	clickdata.Click
	byMeaning clickKey
	byCells   store.ImportedClick
	// isFirstOfMeaning is false if the click before it has the same meaning.
	isFirstOfMeaning bool
	// repeatsID is true if the click before it has the same id, so that both rows are one click.
	repeatsID bool
}

// clickDecoder reads sorted records, and numbers the rows that are alike.
// Records with one meaning follow one another, and among them so do those with the same cells.
type clickDecoder struct {
	// previous is the last record, up to its flags.
	previous      string
	meaningNumber uint64
	cellsNumber   uint64
}

func (d *clickDecoder) decode(record string) sortedClick {
	d.meaningNumber++
	if !strings.HasPrefix(d.previous, record[:cellsOffset]) {
		d.meaningNumber = 0
	}
	d.cellsNumber++
	if d.previous != record[:flagsOffset] {
		d.cellsNumber = 0
	}
	d.previous = record[:flagsOffset]

	head := []byte(record[:flagsOffset])
	flags := record[flagsOffset]
	linkID := int64(binary.BigEndian.Uint64(head[linkOffset:]))
	sorted := sortedClick{
		Click: clickdata.Click{
			UnixMicro: int64(binary.BigEndian.Uint64(head)),
			LinkID:    linkID,
			IsBot:     flags&flagIsBot != 0,
			IsFirst:   flags&flagIsFirst != 0,
		},
		byMeaning:        numberedKey(linkID, head[meaningOffset:cellsOffset], d.meaningNumber),
		byCells:          numberedKey(linkID, head[cellsOffset:], d.cellsNumber).ImportedClick,
		isFirstOfMeaning: d.meaningNumber == 0,
		repeatsID:        d.meaningNumber > 0 && flags&flagHasID != 0,
	}
	copy(sorted.Traits[:], strings.Split(record[traitsOffset:], "\x00"))
	return sorted
}

// newClickPicker picks the clicks that no import has stored.
//
// Among clicks with one meaning, the numbers in the two keys need not go together: an earlier file may have had only
// some of the rows. So the picker gathers the free keys of each kind, and a click is new once there is one of each.
// It keeps the keys that are left over for the next batch, which may go on with the same meaning.
type newClickPicker struct {
	freeByMeaning []clickKey
	freeByCells   []store.ImportedClick
}

// keysToLookUp lists the keys that pick may give to the clicks: their own, and those that are left over.
func (p *newClickPicker) keysToLookUp(batch []sortedClick) []store.ImportedClick {
	keys := make([]store.ImportedClick, 0, 2*len(batch))
	for _, sorted := range batch {
		keys = append(keys, sorted.byMeaning.ImportedClick, sorted.byCells)
	}
	for _, key := range p.freeByMeaning[:min(len(p.freeByMeaning), len(batch))] {
		keys = append(keys, key.ImportedClick)
	}
	return append(keys, p.freeByCells[:min(len(p.freeByCells), len(batch))]...)
}

// pick returns the new clicks of a batch and the keys to store for them. It adds those keys to stored.
func (p *newClickPicker) pick(batch []sortedClick, stored store.StoredClicks) ([]clickdata.Click, []store.ImportedClick) {
	var clicks []clickdata.Click
	var keys []store.ImportedClick
	for _, sorted := range batch {
		if sorted.isFirstOfMeaning {
			*p = newClickPicker{}
		}
		if !stored.Has(sorted.byMeaning.ImportedClick) {
			p.freeByMeaning = append(p.freeByMeaning, sorted.byMeaning)
		}
		if !stored.Has(sorted.byCells) {
			p.freeByCells = append(p.freeByCells, sorted.byCells)
		}
		if len(p.freeByMeaning) == 0 || len(p.freeByCells) == 0 {
			continue
		}

		byMeaning := p.freeByMeaning[0]
		byCells := p.freeByCells[0]
		p.freeByMeaning = p.freeByMeaning[1:]
		p.freeByCells = p.freeByCells[1:]
		// Another import may have stored a key that was free in the batch before.
		if stored.Has(byMeaning.ImportedClick) || stored.Has(byCells) {
			continue
		}

		stored.Add(byMeaning.ImportedClick)
		stored.Add(byCells)
		sorted.SegmentID = byMeaning.Key
		sorted.SegmentOffset = byMeaning.segmentOffset
		clicks = append(clicks, sorted.Click)
		keys = append(keys, byMeaning.ImportedClick, byCells)
	}
	return clicks, keys
}
