package transfer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/access/password"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/text/caseless"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/models"
)

const (
	// maxClockSkew is how far another server's clock may run ahead.
	maxClockSkew = 5 * time.Minute
	// maxClickTotal keeps every count exact in JavaScript.
	maxClickTotal = 1e15

	needsPasswordTag = "import: needs password"
	stoppedTag       = "import: stopped"
)

// linkRow is a row of a file on its way to a link. Whichever step refuses it sets its Err.
type linkRow struct {
	*format.Row[format.Link]
	// addresses are where the link is to answer, its own address first. A row that fails its checks has none.
	addresses []rowAddress
	// keys are set only if the row has no code.
	keys rowKeys
	// notes go into the report if the row makes a link.
	notes []string

	// The transaction sets the fields below.

	// isNew is true if the row has made a link.
	isNew bool
	// code is the link's own code. It stays empty if a dry run would generate it.
	code string
	// otherDomain is set if the link is there already, but on another domain than the row would go to.
	otherDomain *store.Domain
	// isAtFirstReleaseCode is true if the link is there already, but only at the row's FirstReleaseCode.
	isAtFirstReleaseCode bool
}

// rowAddress is one of the addresses of a row's link. The drafts of one row differ only in domain and code.
type rowAddress struct {
	// host is as the file names it.
	host  string
	draft *link.Draft
}

func (row *linkRow) ownDraft() *link.Draft {
	return row.addresses[0].draft
}

func (row *linkRow) addNote(text string) {
	if !slices.Contains(row.notes, text) {
		row.notes = append(row.notes, text)
	}
}

// checkRow makes the checks that need no database.
func (l *linkImport) checkRow(read *format.Row[format.Link]) *linkRow {
	row := &linkRow{Row: read, notes: read.Value.Notes}
	if row.Err != nil {
		return row
	}
	row.shortenTexts()
	row.pauseIfClosed(l.caller.IsInstanceOwner())

	err := l.draftRow(row)
	value := &row.Value
	hasRoutes := len(value.Behaviour.Rules)+len(value.Behaviour.Variants) > 0
	if err != nil && value.Code != "" && hasRoutes {
		// A rule or variant that is refused keeps the row from making a link, but its link may be there without them.
		value.CreateErr = cmp.Or(value.CreateErr, err)
		value.Behaviour.Rules = nil
		value.Behaviour.Variants = nil
		err = l.draftRow(row)
	}
	if err != nil {
		row.Err = cmp.Or(value.CreateErr, err)
		row.addresses = nil
	}
	return row
}

// draftRow checks a row as a new link, and gives it its addresses.
func (l *linkImport) draftRow(row *linkRow) error {
	value := &row.Value
	own, invalid := l.links.DraftImported(l.caller, &link.ImportedLink{
		DomainName:     l.route(value.Host).domainName,
		Code:           value.Code,
		DestinationURL: value.DestinationURL,
		Title:          value.Title,
		Tags:           value.Tags,
		Behaviour:      value.Behaviour,
	})
	if invalid != nil {
		return invalid
	}
	if err := checkImportOnlyFields(value); err != nil {
		return err
	}

	if value.Code == "" {
		row.keys = l.keysOf(row, own)
	}
	if time.Until(value.CreatedAt) > maxClockSkew {
		row.notes = append(row.notes, "A creation date in the future became the time of the import; "+
			"check the file's time zone and order of day and month.")
	}

	row.addresses = []rowAddress{{host: value.Host, draft: own}}
	for _, address := range value.Aliases {
		alias, invalid := own.Alias(l.route(address.Host).domainName, address.Code)
		if invalid != nil {
			return api.Invalidf("formerCodes", "has %.100q: %s", address.Code, invalid.Message)
		}
		isRepeated := slices.ContainsFunc(row.addresses, func(other rowAddress) bool {
			return other.draft.DomainName == alias.DomainName && other.draft.CustomCode == alias.CustomCode
		})
		if !isRepeated {
			row.addresses = append(row.addresses, rowAddress{host: address.Host, draft: alias})
		}
	}
	return nil
}

// checkImportOnlyFields checks what an import can give a link and a create cannot.
func checkImportOnlyFields(value *format.Link) *models.Error {
	usedClicks := api.ValueOf(value.UsedClicks)
	passwordHash := value.Behaviour.PasswordHash
	switch {
	case value.Clicks < 0 || value.Clicks > maxClickTotal:
		return api.Invalidf("clickCount", "is %d; it must be from 0 to %.0f", value.Clicks, maxClickTotal)
	case usedClicks < 0 || usedClicks > maxClickTotal:
		return api.Invalidf("usedClicks", "is %d; it must be from 0 to %.0f", usedClicks, maxClickTotal)
	case !value.CreatedAt.IsZero() && value.CreatedAt.Unix() < 0:
		return api.Invalidf("createdAt", "is %s; it must be in 1970 or later", timeText(value.CreatedAt))
	case len(value.Aliases) > models.MaxFormerCodes:
		return api.Invalidf("formerCodes", "has %d codes; the limit is %d", len(value.Aliases), models.MaxFormerCodes)
	case passwordHash != "" && !password.IsHash(passwordHash):
		return api.Invalidf("passwordHash",
			"is not one that Waypost made; empty it, and set a password after the import")
	}
	return api.CheckText("takedownReason", value.Behaviour.Takedown, models.MaxReasonLength)
}

// shortenTexts cuts a row's title and tags to their limits, since they are not worth losing its link for.
func (row *linkRow) shortenTexts() {
	value := &row.Value
	var wasCut bool
	value.Title, wasCut = models.CutText(value.Title, models.MaxTitleLength)
	if wasCut {
		row.addNote(fmt.Sprintf("A title was cut to %d characters.", models.MaxTitleLength))
	}
	for i, tag := range value.Tags {
		value.Tags[i], wasCut = models.CutText(tag, models.MaxTagLength)
		if wasCut {
			row.addNote(fmt.Sprintf("A tag was cut to %d characters.", models.MaxTagLength))
		}
	}
	if len(value.Tags) <= models.MaxTagsPerLink {
		return
	}

	// Tags that differ only in letter case count as one.
	distinct := map[string]bool{}
	for i, tag := range value.Tags {
		distinct[caseless.Key(tag)] = true
		if len(distinct) > models.MaxTagsPerLink {
			value.Tags = value.Tags[:i]
			row.addNote(fmt.Sprintf("Only a link's first %d tags were kept.", models.MaxTagsPerLink))
			return
		}
	}
}

// pauseIfClosed pauses and tags a link that was not open to the public, if it cannot be closed here in the same way.
func (row *linkRow) pauseIfClosed(isInstanceOwner bool) {
	value := &row.Value
	// Only an instance's owner may take a link down.
	if value.Behaviour.Takedown != "" && !isInstanceOwner {
		value.Behaviour.Takedown = ""
		value.PauseReason = format.WasStopped
	}
	// A row without a code cannot go to the trash, since that would free the keys by which it is found again.
	if value.Code == "" && !value.DeletedAt.IsZero() {
		value.DeletedAt = time.Time{}
		value.PauseReason = format.WasStopped
	}

	var tag, reason string
	switch value.PauseReason {
	case format.NoPause:
		return
	case format.HadPassword:
		tag = needsPasswordTag
		reason = "had a password, which the file does not hold,"
	case format.WasStopped:
		tag = stoppedTag
		reason = "were banned or switched off"
	case format.MayBeClosed:
		tag = format.CheckTag
		reason = "may have been protected, expired or used up"
	}

	value.Behaviour.Paused = true
	// A row without a code keeps its fallback: nobody knows its new code, and its stored key depends on the fallback.
	if value.Code != "" && value.Behaviour.FallbackURL != nil {
		value.Behaviour.FallbackURL = nil
		row.addNote("The fallback URL of a paused link was left out, since every visitor would go there.")
	}
	if len(value.Tags) < models.MaxTagsPerLink {
		value.Tags = append(slices.Clip(value.Tags), tag)
	}
	row.notes = append(row.notes, "Links that "+reason+` arrive paused, with the tag "`+tag+`".`)
}
