package transfer

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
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
	// With room for a usual row, the fingerprint stays off the heap.
	fingerprint := make(api.Fingerprint, 0, 512).With("link", api.FormatID(linkID))
	if row.ID != "" {
		fingerprint = fingerprint.With("id", row.ID)
	} else {
		fingerprint = fingerprint.With("at", strconv.FormatInt(row.At.UnixMicro(), 10))
		fingerprint = withText(fingerprint, "userAgent", row.UserAgent)
		for trait, value := range &row.Traits {
			fingerprint = withText(fingerprint, click.TraitNames[trait], value)
		}
	}
	sum := sha256.Sum256(fingerprint)
	return clickMeaning(sum[:meaningBytes])
}

// numberedKey returns the key of one of the rows that have the same hash. It is stored, so its form never changes.
func numberedKey(linkID int64, hash [16]byte, number uint64) store.ImportedClick {
	var numbered [len(hash) + 8]byte
	copy(numbered[:], hash[:])
	binary.BigEndian.PutUint64(numbered[len(hash):], number)
	sum := sha256.Sum256(numbered[:])
	return store.ImportedClick{LinkID: linkID, Key: int64(binary.BigEndian.Uint64(sum[:]) & math.MaxInt64)}
}

// A click waits in the sorter as a record: its time, its link, its meaning, the hash of its cells, its flags, and its
// traits, each ended by a NUL. These are the offsets of the parts after the time.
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

// appendRecord appends a click's record. What the file says about the visitor comes before what the agent says.
func appendRecord(
	to []byte, row *format.Click, linkID int64, meaning clickMeaning, cells format.RowKey, agent Agent,
) []byte {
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

	to = binary.BigEndian.AppendUint64(to, uint64(row.At.UnixMicro()))
	to = binary.BigEndian.AppendUint64(to, uint64(linkID))
	to = append(to, meaning[:]...)
	to = append(to, cells[:]...)
	to = append(to, flags)
	for _, value := range &traits {
		to = append(to, value...)
		to = append(to, 0)
	}
	return to
}

// clickOf returns the click of a record, whose traits are parts of that text.
func clickOf(record string) clickdata.Click {
	decoded := clickdata.Click{
		UnixMicro: int64(binary.BigEndian.Uint64([]byte(record[:linkOffset]))),
		LinkID:    int64(binary.BigEndian.Uint64([]byte(record[linkOffset:meaningOffset]))),
		IsBot:     record[flagsOffset]&flagIsBot != 0,
		IsFirst:   record[flagsOffset]&flagIsFirst != 0,
	}
	traits := record[traitsOffset:]
	for trait := range decoded.Traits {
		decoded.Traits[trait], traits, _ = strings.Cut(traits, "\x00")
	}
	return decoded
}

// fileKey is one of the keys of a file's clicks.
type fileKey struct {
	store.ImportedClick
	// place counts the file's keys from 0, in the order of the sorted records.
	place uint32
}

// clickKeys is the keys of a click that has left the sorter.
type clickKeys struct {
	byMeaning fileKey
	byCells   fileKey
	// isFirstOfMeaning is false if the click before it has the same meaning.
	isFirstOfMeaning bool
	// repeatsID is true if the click before it has the same id, so that both rows are one click.
	repeatsID bool
}

// keyMaker gives sorted records their keys, for which it numbers the rows that are alike.
// Records with one meaning follow one another, and among them so do those with the same cells.
type keyMaker struct {
	// previous is the last record, up to its flags.
	previous      [flagsOffset]byte
	meaningNumber uint64
	cellsNumber   uint64
	nextPlace     uint32
}

func (m *keyMaker) keysOf(record []byte) clickKeys {
	head := [flagsOffset]byte(record)
	m.meaningNumber++
	if !bytes.Equal(m.previous[:cellsOffset], head[:cellsOffset]) {
		m.meaningNumber = 0
	}
	m.cellsNumber++
	if m.previous != head {
		m.cellsNumber = 0
	}
	m.previous = head
	place := m.nextPlace
	m.nextPlace += 2

	linkID := int64(binary.BigEndian.Uint64(head[linkOffset:]))
	byMeaning := numberedKey(linkID, clickMeaning(head[meaningOffset:]), m.meaningNumber)
	byCells := numberedKey(linkID, format.RowKey(head[cellsOffset:]), m.cellsNumber)
	return clickKeys{
		byMeaning:        fileKey{ImportedClick: byMeaning, place: place},
		byCells:          fileKey{ImportedClick: byCells, place: place + 1},
		isFirstOfMeaning: m.meaningNumber == 0,
		repeatsID:        m.meaningNumber > 0 && record[flagsOffset]&flagHasID != 0,
	}
}

// takenKeys has a bit for the place of each of a file's keys. It is set if the key is stored, or if an earlier click
// of the file has the same key.
type takenKeys []uint64

func newTakenKeys(clicks int64) takenKeys {
	return make(takenKeys, 2*clicks/64+1)
}

func (t takenKeys) add(place uint32)      { t[place/64] |= 1 << (place % 64) }
func (t takenKeys) has(place uint32) bool { return t[place/64]&(1<<(place%64)) != 0 }

// newClickPicker picks the clicks that no import has stored.
//
// Among clicks with one meaning, the numbers in the two keys need not go together: an earlier file may have had only
// some of the rows. So the picker gathers the free keys of each kind, and a click is new once there is one of each.
// It keeps the keys that are left over for the next batch, which may go on with the same meaning.
//
// It only ever appends behind what it holds, so a copy that was made before a batch can pick that batch again.
type newClickPicker struct {
	freeByMeaning []fileKey
	freeByCells   []fileKey
}

// pick reports whether the next click is new, and if so returns the keys to store for it.
func (p *newClickPicker) pick(keys *clickKeys, taken takenKeys) (byMeaning, byCells fileKey, isNew bool) {
	if keys.isFirstOfMeaning {
		*p = newClickPicker{}
	}
	isMeaningFree := !taken.has(keys.byMeaning.place)
	areCellsFree := !taken.has(keys.byCells.place)
	if isMeaningFree && areCellsFree && len(p.freeByMeaning)+len(p.freeByCells) == 0 {
		return keys.byMeaning, keys.byCells, true
	}

	if isMeaningFree {
		p.freeByMeaning = append(p.freeByMeaning, keys.byMeaning)
	}
	if areCellsFree {
		p.freeByCells = append(p.freeByCells, keys.byCells)
	}
	if len(p.freeByMeaning) == 0 || len(p.freeByCells) == 0 {
		return fileKey{}, fileKey{}, false
	}

	byMeaning = p.freeByMeaning[0]
	byCells = p.freeByCells[0]
	p.freeByMeaning = p.freeByMeaning[1:]
	p.freeByCells = p.freeByCells[1:]
	// Another import may have stored a key that was free in the batch before.
	return byMeaning, byCells, !taken.has(byMeaning.place) && !taken.has(byCells.place)
}
