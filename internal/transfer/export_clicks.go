package transfer

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/models"
)

// An export of clicks remembers up to maxExportLinks links, beside those of one step. It reads them again after
// exportLinkLifetime, so that an edit or an erasure reaches it as soon as it reaches a replica.
const (
	maxExportLinks     = 50_000
	exportLinkLifetime = time.Second
)

// ExportClicksInput selects the clicks to export.
type ExportClicksInput struct {
	Filter models.ClickFilter
	From   *time.Time
	To     *time.Time
	// OnNotice is called before the first byte is written, if retention has removed clicks that the file would hold.
	OnNotice func(notice string)
}

// ExportClicks writes the clicks that were stored when it began, in the order of the log.
func (s *Service) ExportClicks(
	ctx context.Context, caller access.Caller, input ExportClicksInput, kind format.Format, to io.Writer,
) error {
	if err := caller.Needs(models.ScopeStatsRead); err != nil {
		return err
	}
	filter, err := click.CheckFilter(caller, input.Filter)
	if err != nil {
		return err
	}
	if err := click.CheckRange(input.From, input.To); err != nil {
		return err
	}

	return s.exports.Do(ctx, caller.WorkspaceID(), func() error {
		export := &clickExport{
			Service:    s,
			caller:     caller,
			filter:     filter,
			file:       format.NewClickWriter(to, kind),
			knownLinks: map[int64]*clickedLink{},
		}
		return export.run(ctx, input)
	})
}

// clickExport is the state of one export of clicks.
type clickExport struct {
	*Service
	caller access.Caller
	filter store.ClickFilter
	file   format.Writer[format.Click]

	// Once the walk has begun, the fields below belong to the goroutine that reads.
	walk *store.ClickWalk
	// knownLinks has the links that were read since knownSince. An erased one is nil.
	knownLinks map[int64]*clickedLink
	knownSince time.Time
}

func (e *clickExport) run(ctx context.Context, input ExportClicksInput) error {
	notice, err := e.startWalk(ctx, clickdata.NewRange(input.From, input.To))
	if err != nil {
		return err
	}
	if notice != "" {
		input.OnNotice(notice)
	}

	if err := readAhead(ctx, e.readSteps, e.writeStep); err != nil {
		return err
	}
	return e.file.Finish()
}

// startWalk settles which clicks the export has. It returns a notice if retention has removed some of those asked for.
func (e *clickExport) startWalk(ctx context.Context, asked clickdata.Range) (string, error) {
	var notice string
	err := e.clicks.ReadClicks(ctx, e.filter, func(ctx context.Context, snapshot *store.Snapshot) error {
		var err error
		notice, err = expiredNotice(ctx, snapshot, e.filter, asked)
		if err != nil {
			return err
		}

		// Clicks that have expired and are not removed yet are left out too, so that the notice's count is exact.
		kept := asked
		kept.From = min(max(asked.From, snapshot.KeptFrom), asked.To)
		e.walk, err = snapshot.WalkClicks(ctx, e.filter, kept)
		return err
	})
	return notice, err
}

// expiredNotice says how many of the asked clicks retention has removed. It is empty if there are none.
func expiredNotice(
	ctx context.Context, snapshot *store.Snapshot, filter store.ClickFilter, asked clickdata.Range,
) (string, error) {
	expired := clickdata.Range{From: asked.From, To: min(asked.To, snapshot.KeptFrom)}
	if expired.IsEmpty() {
		return "", nil
	}

	// What is left of those clicks is their sums by day, which a filter on traits cannot use.
	days := expired.Outer(clickdata.Day)
	isExact := days == expired && len(filter.Traits) == 0
	filter.Traits = nil
	report, err := snapshot.Report(ctx, filter, days, clickdata.Question{WithBots: !filter.OnlyPeople})
	if err != nil {
		return "", err
	}
	count := report.Clicks.Total(!filter.OnlyPeople)
	if count == 0 {
		return "", nil
	}

	amount := countOf(count, "earlier click")
	if !isExact {
		amount = "up to " + amount
	}
	keptFrom := time.UnixMicro(snapshot.KeptFrom).UTC().Format(time.DateOnly)
	return fmt.Sprintf("Single clicks are kept from %s (UTC), so this export lacks %s.", keptFrom, amount), nil
}

// clickedLink is what an export says of a click's link.
type clickedLink struct {
	format.Address
	id        string
	shortURL  string
	hidesURLs bool
}

// exportStep is the clicks of one step of the walk. It has a link for each, which is nil if that link is erased.
type exportStep struct {
	clicks []*clickdata.Click
	links  []*clickedLink
}

// readSteps takes the walk to its end.
func (e *clickExport) readSteps(ctx context.Context, send func(exportStep) error) error {
	for !e.walk.IsDone() {
		step, err := e.nextStep(ctx)
		if err != nil {
			return err
		}
		if err := send(step); err != nil {
			return err
		}
	}
	return nil
}

func (e *clickExport) nextStep(ctx context.Context) (exportStep, error) {
	var step exportStep
	err := e.clicks.ReadClicks(ctx, e.filter, func(ctx context.Context, snapshot *store.Snapshot) error {
		var err error
		step.clicks, err = e.walk.Step(ctx, snapshot)
		return err
	})
	if err != nil {
		return exportStep{}, err
	}
	if err := e.readClickedLinks(ctx, step.clicks); err != nil {
		return exportStep{}, err
	}

	step.links = make([]*clickedLink, len(step.clicks))
	for i, stored := range step.clicks {
		step.links[i] = e.knownLinks[stored.LinkID]
	}
	return step, nil
}

// readClickedLinks adds the clicks' links to knownLinks.
func (e *clickExport) readClickedLinks(ctx context.Context, clicks []*clickdata.Click) error {
	if len(e.knownLinks) >= maxExportLinks || time.Since(e.knownSince) > exportLinkLifetime {
		clear(e.knownLinks)
		e.knownSince = time.Now()
	}

	var unknownIDs []int64
	for _, stored := range clicks {
		if _, isKnown := e.knownLinks[stored.LinkID]; !isKnown {
			e.knownLinks[stored.LinkID] = nil
			unknownIDs = append(unknownIDs, stored.LinkID)
		}
	}
	if len(unknownIDs) == 0 {
		return nil
	}

	slices.Sort(unknownIDs)
	return e.db.Run(ctx, func(ctx context.Context) error {
		return e.db.Store.EachLinkAddress(ctx, unknownIDs, func(clicked *store.Link) {
			e.knownLinks[clicked.ID] = &clickedLink{
				Address:   format.Address{Host: clicked.Host, Code: clicked.Code},
				id:        api.FormatID(clicked.ID),
				shortURL:  e.links.BaseOf(clicked).ShortURL(clicked.Code),
				hidesURLs: link.HidesURLs(e.caller, clicked),
			}
		})
	})
}

func (e *clickExport) writeStep(step exportStep) error {
	var row format.Click
	for i, stored := range step.clicks {
		clicked := step.links[i]
		// The clicks of a link that is being erased are left out.
		if clicked == nil {
			continue
		}
		if clicked.hidesURLs {
			stored = e.links.WithoutURLLabel(stored)
		}

		row.Address = clicked.Address
		row.ShortURL = clicked.shortURL
		row.LinkID = clicked.id
		row.ID = e.clicks.ClickID(stored)
		row.At = stored.At()
		row.IsBot = &stored.IsBot
		row.IsFirst = stored.IsFirst
		row.Traits = stored.Traits
		if err := e.file.Write(&row); err != nil {
			return err
		}
	}
	return nil
}
