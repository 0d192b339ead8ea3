package transfer

import (
	"context"
	"fmt"
	"io"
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
		export := &clickExport{Service: s, caller: caller, filter: filter, file: format.NewClickWriter(to, kind)}
		return export.run(ctx, input)
	})
}

// clickExport is the state of one export of clicks.
type clickExport struct {
	*Service
	caller access.Caller
	filter store.ClickFilter
	file   format.Writer[format.Click]
	walk   *store.ClickWalk
}

func (e *clickExport) run(ctx context.Context, input ExportClicksInput) error {
	notice, err := e.startWalk(ctx, clickdata.NewRange(input.From, input.To))
	if err != nil {
		return err
	}
	if notice != "" {
		input.OnNotice(notice)
	}

	for !e.walk.IsDone() {
		if err := e.writeNextClicks(ctx); err != nil {
			return err
		}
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

// writeNextClicks takes one step of the walk, and writes its clicks.
func (e *clickExport) writeNextClicks(ctx context.Context) error {
	var clicks []*clickdata.Click
	err := e.clicks.ReadClicks(ctx, e.filter, func(ctx context.Context, snapshot *store.Snapshot) error {
		var err error
		clicks, err = e.walk.Step(ctx, snapshot)
		return err
	})
	if err != nil || len(clicks) == 0 {
		return err
	}
	links, err := api.Query(ctx, e.db, func(ctx context.Context) (map[int64]*store.Link, error) {
		return e.db.Store.LinkAddresses(ctx, click.LinkIDsOf(clicks))
	})
	if err != nil {
		return err
	}

	for _, stored := range clicks {
		clicked := links[stored.LinkID]
		// The clicks of a link that is being erased are left out.
		if clicked == nil {
			continue
		}
		if err := e.file.Write(e.exportedClick(stored, clicked)); err != nil {
			return err
		}
	}
	return nil
}

func (e *clickExport) exportedClick(stored *clickdata.Click, clicked *store.Link) *format.Click {
	if link.HidesURLs(e.caller, clicked) {
		stored = e.links.WithoutURLLabel(stored)
	}
	return &format.Click{
		Address:  format.Address{Host: clicked.Host, Code: clicked.Code},
		ShortURL: e.links.BaseOf(clicked).ShortURL(clicked.Code),
		ID:       e.clicks.ClickID(stored),
		LinkID:   api.FormatID(clicked.ID),
		At:       stored.At(),
		IsBot:    &stored.IsBot,
		IsFirst:  stored.IsFirst,
		Traits:   stored.Traits,
	}
}
