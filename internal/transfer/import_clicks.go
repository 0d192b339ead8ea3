package transfer

import (
	"context"
	"strings"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/internal/transfer/scratch"
	"github.com/waypost/waypost/models"
)

const (
	// sorterBytes is how much of a history, or of its keys, is sorted in memory at a time.
	sorterBytes     = 8 << 20
	maxCachedAgents = 4096
	maxCachedLinks  = 100_000
)

// clickImport is an import of a click history. It stores the clicks in the order of their times, whatever the file's
// order is, so that a report on a short range reads few of them.
type clickImport struct {
	*importRun
	sorter *scratch.Sorter
	// record is used again for each row.
	record []byte
	// hasIDs is true once a row with an id has gone to the sorter.
	hasIDs bool
	agents map[string]Agent
	// linkIDs has the links that earlier rows have named.
	linkIDs map[format.Address]int64
	// keyReading is the reading of the file from which clicks get their keys by meaning.
	keyReading format.ClickReading
}

// targetsByKey holds the links that a batch's rows may name.
type targetsByKey = map[store.CodeKey][]store.Target

func (r *importRun) importClicks(ctx context.Context) error {
	sorter, err := scratch.NewSorter(r.config.ScratchDir, sorterBytes)
	if err != nil {
		return err
	}
	defer sorter.Close()

	history := &clickImport{
		importRun: r,
		sorter:    sorter,
		agents:    map[string]Agent{},
		linkIDs:   map[format.Address]int64{},
	}
	history.keyReading, err = history.findFirstReleaseReading(ctx)
	if err != nil {
		return err
	}
	if err := inBatches(ctx, r.file.Clicks(ctx), history.sortBatch); err != nil {
		return err
	}
	history.linkIDs = nil
	return history.writeSorted(ctx)
}

// sortBatch finds the link of each row, and hands the row's click to the sorter.
func (c *clickImport) sortBatch(ctx context.Context, rows []*format.Row[format.Click]) error {
	// A sample needs more of its link than the id.
	if len(c.linkIDs) >= maxCachedLinks || c.report.wantsSample() {
		clear(c.linkIDs)
	}
	targets, err := c.readTargets(ctx, rows)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := c.sortRow(row, targets); err != nil {
			return err
		}
	}
	return c.report.progress(models.PhaseMatching, rows[len(rows)-1].Number, c.file.Rows)
}

func (c *clickImport) domainOf(row *format.Click) *store.Domain {
	return c.usableDomain(c.hosts.domains, c.route(row.Host).domainName)
}

// readTargets looks up the rows' codes, except those whose links are known.
func (c *clickImport) readTargets(ctx context.Context, rows []*format.Row[format.Click]) (targetsByKey, error) {
	var keys []store.CodeKey
	for _, row := range rows {
		if row.Err == nil && c.linkIDs[row.Value.Address] == 0 && shortcode.CouldMatch(row.Value.Code) {
			keys = append(keys, store.NewCodeKey(c.domainOf(&row.Value).ID, row.Value.Code))
		}
	}
	if len(keys) == 0 {
		return targetsByKey{}, nil
	}
	return api.Query(ctx, c.db, func(ctx context.Context) (targetsByKey, error) {
		return c.db.Store.Targets(ctx, keys)
	})
}

func (c *clickImport) sortRow(row *format.Row[format.Click], targets targetsByKey) error {
	linkID, err := c.checkRow(row, targets)
	if err != nil {
		return c.report.failRow(&row.RawRow, err)
	}

	value := &row.Value
	if c.report.wantsSample() {
		target, _ := c.findTarget(value, targets) // checkRow has found it.
		c.report.Samples = append(c.report.Samples, models.ImportSample{
			Line:           row.Line,
			ShortURL:       c.shortURL(c.domainOf(value), target.Code),
			DestinationURL: target.DestinationURL,
			Tags:           []string{},
			CreatedAt:      api.InUTC(&value.At),
			Clicks:         1,
		})
	}

	// No other instance has a link with this id, so the click was exported from this very log.
	if value.LinkID != "" && value.LinkID == api.FormatID(linkID) {
		c.report.Unchanged++
		return nil
	}
	meaning := meaningOf(c.file.Reread(row, c.keyReading), linkID)
	cells := c.file.RowKey(&row.RawRow)
	c.hasIDs = c.hasIDs || value.ID != ""
	c.record = appendRecord(c.record[:0], value, linkID, meaning, cells, c.readAgent(value.UserAgent))
	return c.sorter.Add(c.record)
}

// checkRow returns the id of a row's link. Its error is the reason why the row fails.
func (c *clickImport) checkRow(row *format.Row[format.Click], targets targetsByKey) (int64, error) {
	if row.Err != nil {
		return 0, row.Err
	}

	value := &row.Value
	linkID, isKnown := c.linkIDs[value.Address]
	if !isKnown {
		target, err := c.findTarget(value, targets)
		if err != nil {
			return 0, err
		}
		linkID = target.LinkID
		// The copies let go of the row's text.
		c.linkIDs[format.Address{Host: strings.Clone(value.Host), Code: strings.Clone(value.Code)}] = linkID
	}
	return linkID, checkClick(value)
}

// findTarget finds a row's link as a visit would.
func (c *clickImport) findTarget(row *format.Click, targets targetsByKey) (store.Target, error) {
	domain := c.domainOf(row)
	target, isFound := shortcode.Match(row.Code, targets[store.NewCodeKey(domain.ID, row.Code)])
	if !isFound || target.IsErased || target.WorkspaceID != c.caller.WorkspaceID() {
		return store.Target{}, models.Errorf(models.NotFound, "code",
			"code %.200q is no link of this workspace on %s; import the links first",
			row.Code, c.domains.HostOf(domain))
	}
	return target, nil
}

// checkClick checks a click's time and traits, and spells the traits as the ingester does.
func checkClick(row *format.Click) error {
	if row.At.Unix() < 0 || time.Until(row.At) > maxClockSkew {
		return api.Invalidf("clickedAt",
			"is %s, which is not between 1970 and now; check the file's time zone and order of day and month",
			timeText(row.At))
	}
	if row.AdaptedTraits != nil {
		if err := normalizeTraits(row.AdaptedTraits); err != nil {
			return err
		}
	}
	return normalizeTraits(&row.Traits)
}

func normalizeTraits(traits *clickdata.Traits) error {
	for trait, value := range traits {
		if value == "" {
			continue
		}
		traits[trait] = click.AsStored(clickdata.Facet(trait), value)
		if err := api.CheckText(click.TraitNames[trait], value, click.MaxValueLength); err != nil {
			return err
		}
	}

	switch traits[clickdata.Channel] {
	case models.ChannelLink:
		traits[clickdata.Channel] = ""
	case "", models.ChannelQR:
	default:
		return api.Invalidf("channel", "must be qr, link or empty")
	}
	return nil
}

// readAgent returns what a user agent says. A click without one counts as a person's.
func (c *clickImport) readAgent(userAgent string) Agent {
	if userAgent == "" {
		return Agent{}
	}
	// The journal keeps only this much of a visitor's user agent too.
	const maxBytes = 1024
	userAgent = userAgent[:min(len(userAgent), maxBytes)]
	if agent, isCached := c.agents[userAgent]; isCached {
		return agent
	}

	if len(c.agents) == maxCachedAgents {
		clear(c.agents)
	}
	agent := c.config.ReadAgent(userAgent)
	c.agents[strings.Clone(userAgent)] = agent
	return agent
}
