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
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/internal/transfer/scratch"
	"github.com/waypost/waypost/models"
)

const (
	// clicksPerWrite keeps the ingester's wait for the click log short.
	clicksPerWrite = 5000
	// sorterBytes is how much of a history is sorted in memory at a time.
	sorterBytes = 8 << 20
	// maxRollupLag is how many clicks the rollups may lack before an import waits, since every report reads those.
	maxRollupLag    = 2 * store.RollClicks
	maxCachedAgents = 4096
)

// clickImport is an import of a click history. It stores the clicks in the order of their times, whatever the file's
// order is, so that the rollups write each period once.
type clickImport struct {
	*importRun
	sorter *scratch.Sorter
	agents map[string]Agent
	// keyReading is the reading of the file from which clicks get their keys by meaning.
	keyReading format.ClickReading
	picker     newClickPicker
}

// targetsByKey holds the links that a batch's rows may name.
type targetsByKey = map[store.CodeKey][]store.Target

func (r *importRun) importClicks(ctx context.Context) error {
	sorter, err := scratch.NewSorter(r.config.ScratchDir, sorterBytes)
	if err != nil {
		return err
	}
	defer sorter.Close()

	history := &clickImport{importRun: r, sorter: sorter, agents: map[string]Agent{}}
	history.keyReading, err = history.findFirstReleaseReading(ctx)
	if err != nil {
		return err
	}
	if err := inBatches(ctx, r.file.Clicks(ctx), history.sortBatch); err != nil {
		return err
	}
	return history.writeSorted(ctx)
}

// sortBatch finds the link of each row, and hands the row's click to the sorter.
func (c *clickImport) sortBatch(ctx context.Context, rows []*format.Row[format.Click]) error {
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

func (c *clickImport) readTargets(ctx context.Context, rows []*format.Row[format.Click]) (targetsByKey, error) {
	var keys []store.CodeKey
	for _, row := range rows {
		if row.Err == nil && shortcode.CouldMatch(row.Value.Code) {
			keys = append(keys, store.NewCodeKey(c.domainOf(&row.Value).ID, row.Value.Code))
		}
	}
	return api.Query(ctx, c.db, func(ctx context.Context) (targetsByKey, error) {
		return c.db.Store.Targets(ctx, keys)
	})
}

func (c *clickImport) sortRow(row *format.Row[format.Click], targets targetsByKey) error {
	target, err := c.checkRow(row, targets)
	if err != nil {
		return c.report.failRow(&row.RawRow, err)
	}

	value := &row.Value
	if c.report.wantsSample() {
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
	if value.LinkID == api.FormatID(target.LinkID) {
		c.report.Unchanged++
		return nil
	}
	meaning := meaningOf(c.file.Reread(row, c.keyReading), target.LinkID)
	cells := c.file.RowKey(&row.RawRow)
	return c.sorter.Add(encodeClick(value, target.LinkID, meaning, cells, c.readAgent(value.UserAgent)))
}

// checkRow finds a row's link as a visit would. Its error is the reason why the row fails.
func (c *clickImport) checkRow(row *format.Row[format.Click], targets targetsByKey) (store.Target, error) {
	if row.Err != nil {
		return store.Target{}, row.Err
	}

	domain := c.domainOf(&row.Value)
	code := row.Value.Code
	target, isFound := shortcode.Match(code, targets[store.NewCodeKey(domain.ID, code)])
	if !isFound || target.IsErased || target.WorkspaceID != c.caller.WorkspaceID() {
		return store.Target{}, models.Errorf(models.NotFound, "code",
			"code %.200q is no link of this workspace on %s; import the links first", code, c.domains.HostOf(domain))
	}
	if err := checkClick(&row.Value); err != nil {
		return store.Target{}, err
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

// writeSorted stores the sorter's clicks in batches.
func (c *clickImport) writeSorted(ctx context.Context) error {
	var batch []sortedClick
	var decoder clickDecoder
	for record, err := range c.sorter.Sorted() {
		if err != nil {
			return err
		}
		sorted := decoder.decode(record)
		if sorted.repeatsID {
			c.report.Unchanged++
			continue
		}

		sorted.WorkspaceID = c.caller.WorkspaceID()
		batch = append(batch, sorted)
		if len(batch) == clicksPerWrite {
			if err := c.writeBatch(ctx, batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}

	if len(batch) == 0 {
		return nil
	}
	return c.writeBatch(ctx, batch)
}

func (c *clickImport) writeBatch(ctx context.Context, batch []sortedClick) error {
	storeOrCount := c.storeNewClicks
	if c.input.DryRun {
		storeOrCount = c.countNewClicks
	}
	added, err := storeOrCount(ctx, batch)
	if err != nil {
		return err
	}

	c.report.Created += int64(added)
	c.report.Unchanged += int64(len(batch) - added)
	return c.report.rowProgress()
}

// storeNewClicks stores the clicks that no import has stored, and returns their number.
func (c *clickImport) storeNewClicks(ctx context.Context, batch []sortedClick) (int, error) {
	if err := c.waitForRollups(ctx); err != nil {
		return 0, err
	}

	keys := c.picker.keysToLookUp(batch)
	added := 0
	pick := func(stored store.StoredClicks) ([]clickdata.Click, []store.ImportedClick) {
		clicks, newKeys := c.picker.pick(batch, stored)
		added = len(clicks)
		return clicks, newKeys
	}
	err := c.db.Run(ctx, func(ctx context.Context) error { return c.db.Store.ImportClicks(ctx, keys, pick) })
	return added, err
}

// countNewClicks returns the number of clicks that no import has stored, for a dry run.
func (c *clickImport) countNewClicks(ctx context.Context, batch []sortedClick) (int, error) {
	stored, err := c.readStoredKeys(ctx, c.picker.keysToLookUp(batch))
	if err != nil {
		return 0, err
	}
	clicks, _ := c.picker.pick(batch, stored)
	return len(clicks), nil
}

func (c *clickImport) readStoredKeys(ctx context.Context, keys []store.ImportedClick) (store.StoredClicks, error) {
	return api.Query(ctx, c.db, func(ctx context.Context) (store.StoredClicks, error) {
		return c.db.Store.ImportedClicks(ctx, keys)
	})
}

// waitForRollups waits while the rollups lag too far behind the log. The caller gets progress meanwhile.
func (c *clickImport) waitForRollups(ctx context.Context) error {
	for {
		lag, err := api.Query(ctx, c.db, c.db.Store.RollupLag)
		if err != nil || lag < maxRollupLag {
			return err
		}
		if err := c.report.rowProgress(); err != nil {
			return err
		}
		if !feed.Pause(ctx) {
			return ctx.Err()
		}
	}
}
