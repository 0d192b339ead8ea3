package transfer

import (
	"context"
	"strings"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/internal/transfer/scratch"
	"github.com/waypost/waypost/models"
)

const (
	// sorterBytes is how much of a history, or of its keys, is sorted in memory at a time.
	sorterBytes     = 8 << 20
	maxCachedAgents = 4096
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
	// keyReading is the reading of the file from which clicks get their keys by meaning.
	keyReading format.ClickReading
}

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
	if err := readAhead(ctx, r.newClickMatcher().matchFile, history.sortBatch); err != nil {
		return err
	}
	return history.writeSorted(ctx)
}

// sortBatch hands the click of each row to the sorter, or reports why the row fails.
func (c *clickImport) sortBatch(rows []matchedClick) error {
	for _, row := range rows {
		if err := c.sortRow(row); err != nil {
			return err
		}
	}
	return c.report.progress(models.PhaseMatching, rows[len(rows)-1].Number, c.file.Rows)
}

func (c *clickImport) sortRow(row matchedClick) error {
	if row.Err != nil {
		return c.report.failRow(&row.RawRow, row.Err)
	}
	if row.sample != nil {
		c.report.Samples = append(c.report.Samples, *row.sample)
	}

	// No other instance has a link with this id, so the click was exported from this very log.
	value := &row.Value
	if value.LinkID != "" && value.LinkID == api.FormatID(row.linkID) {
		c.report.Unchanged++
		return nil
	}
	meaning := meaningOf(c.file.Reread(row.clickRow, c.keyReading), row.linkID)
	cells := c.file.RowKey(&row.RawRow)
	c.hasIDs = c.hasIDs || value.ID != ""
	c.record = appendRecord(c.record[:0], value, row.linkID, meaning, cells, c.readAgent(value.UserAgent))
	return c.sorter.Add(c.record)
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
