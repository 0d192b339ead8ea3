package redirect

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// target is as much of a link as a redirect needs.
type target struct {
	linkID      int64
	workspaceID models.WorkspaceID
	code        string
	// location is the destination, ready for the Location header.
	location string
	// plan is the link's behaviour as routing.Pack gives it. It is empty for a plain link.
	plan      string
	isCustom  bool
	isDeleted bool
	// isUnreadable is true if the link's behaviour could not be packed. The link must then lead nowhere.
	isUnreadable bool
}

// Spelling makes a target a shortcode.Candidate.
func (t target) Spelling() shortcode.Spelling {
	return shortcode.Spelling{Code: t.code, IsCustom: t.isCustom, LinkID: t.linkID}
}

// entry is the targets under one key of the cache, packed into one string. It is empty if there are none.
// Each target is a byte of flags and five uvarints, followed by its code, its location and its plan. The numbers are
// the link's id, the workspace's id, and the sizes of those three texts.
type entry string

// maxHeaderBytes is the most that a target's flags and numbers take.
const maxHeaderBytes = 1 + 5*binary.MaxVarintLen64

// The bits of a target's flags.
const (
	customFlag = 1 << iota
	deletedFlag
	unreadableFlag
	// These two stand for the start of the location, which is then left out.
	httpsFlag
	wwwFlag
)

// The usual starts of a location take a tenth of the cache if they are written out.
const (
	httpsPrefix = "https://"
	wwwPrefix   = httpsPrefix + "www."
)

// newEntry packs the links under one key.
// If a link's behaviour cannot be read, it returns the reason along with a whole entry, which marks that link.
func newEntry(rows []store.Target) (entry, error) {
	// The buffer stays on the stack, and fits nearly every entry.
	var buffer [256]byte
	packed := buffer[:0]
	var lastErr error
	for _, row := range rows {
		plan, err := packBehaviour(row.Behaviour)
		if err != nil {
			lastErr = fmt.Errorf("link %d: %w", row.LinkID, err)
		}
		packed = appendTarget(packed, target{
			linkID:       row.LinkID,
			workspaceID:  row.WorkspaceID,
			code:         row.Code,
			location:     destination.Location(row.DestinationURL),
			plan:         plan,
			isCustom:     row.IsCustom,
			isDeleted:    row.IsDeleted,
			isUnreadable: err != nil,
		})
	}
	return entry(packed), lastErr
}

func packBehaviour(stored string) (string, error) {
	if stored == "" {
		return "", nil
	}
	var behaviour routing.Behaviour
	if err := behaviour.Scan(stored); err != nil {
		return "", err
	}
	return routing.Pack(&behaviour)
}

func appendTarget(packed []byte, link target) []byte {
	var flags byte
	if link.isCustom {
		flags |= customFlag
	}
	if link.isDeleted {
		flags |= deletedFlag
	}
	if link.isUnreadable {
		flags |= unreadableFlag
	}
	location := link.location
	if rest, found := strings.CutPrefix(location, wwwPrefix); found {
		flags |= wwwFlag
		location = rest
	} else if rest, found := strings.CutPrefix(location, httpsPrefix); found {
		flags |= httpsFlag
		location = rest
	}

	packed = append(packed, flags)
	packed = binary.AppendUvarint(packed, uint64(link.linkID))
	packed = binary.AppendUvarint(packed, uint64(link.workspaceID))
	packed = binary.AppendUvarint(packed, uint64(len(link.code)))
	packed = binary.AppendUvarint(packed, uint64(len(location)))
	packed = binary.AppendUvarint(packed, uint64(len(link.plan)))
	packed = append(packed, link.code...)
	packed = append(packed, location...)
	return append(packed, link.plan...)
}

// match returns the target that a path means.
func (e entry) match(path string) (target, bool) {
	// The buffer stays on the stack, and an entry rarely has more targets.
	var buffer [2]target
	targets := buffer[:0]
	for len(e) > 0 {
		var link target
		link, e = e.cutTarget()
		targets = append(targets, link)
	}
	return shortcode.Match(path, targets)
}

// cutTarget unpacks an entry's first target, and returns the rest of the entry.
func (e entry) cutTarget() (target, entry) {
	header := []byte(e[:min(len(e), maxHeaderBytes)])
	flags := header[0]
	codeStart := 1
	nextNumber := func() uint64 {
		number, size := binary.Uvarint(header[codeStart:])
		codeStart += size
		return number
	}
	linkID := nextNumber()
	workspaceID := nextNumber()
	codeSize := int(nextNumber())
	locationSize := int(nextNumber())
	planSize := int(nextNumber())

	locationStart := codeStart + codeSize
	planStart := locationStart + locationSize
	end := planStart + planSize

	location := string(e[locationStart:planStart])
	switch {
	case flags&wwwFlag != 0:
		location = wwwPrefix + location
	case flags&httpsFlag != 0:
		location = httpsPrefix + location
	}
	return target{
		linkID:       int64(linkID),
		workspaceID:  models.WorkspaceID(workspaceID),
		code:         string(e[codeStart:locationStart]),
		location:     location,
		plan:         string(e[planStart:end]),
		isCustom:     flags&customFlag != 0,
		isDeleted:    flags&deletedFlag != 0,
		isUnreadable: flags&unreadableFlag != 0,
	}, e[end:]
}
