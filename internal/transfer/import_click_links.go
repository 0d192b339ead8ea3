package transfer

import (
	"context"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/models"
)

// clickRow is a row of a history.
type clickRow = format.Row[format.Click]

// matchedClick is a row that has been checked. Unless its Err is set, it has a link.
type matchedClick struct {
	*clickRow
	linkID int64
	// sample is set for the first rows that have a link.
	sample *models.ImportSample
}

// clickMatcher checks the rows of a history, and finds their links. It does not touch the import's report,
// so it can run ahead of the goroutine that does.
type clickMatcher struct {
	run   *importRun
	known *knownCodes
	// lookUps is how many codes the last batch had to look up.
	lookUps int
	samples int
}

// targetsByKey holds the links that a batch's rows may name.
type targetsByKey = map[store.CodeKey][]store.Target

func (r *importRun) newClickMatcher() *clickMatcher {
	return &clickMatcher{run: r, known: newKnownCodes(r.db.Store.WalkCodes(r.caller.WorkspaceID()))}
}

// matchFile sends all of the file's rows in batches. It reads the next batch while the database looks up the last.
func (m *clickMatcher) matchFile(ctx context.Context, send func([]matchedClick) error) error {
	read := func(ctx context.Context, send func([]*clickRow) error) error {
		return inBatches(ctx, m.run.file.Clicks(ctx), func(_ context.Context, rows []*clickRow) error {
			return send(rows)
		})
	}
	return readAhead(ctx, read, func(rows []*clickRow) error {
		matched, err := m.matchBatch(ctx, rows)
		if err != nil {
			return err
		}
		return send(matched)
	})
}

// matchBatch gives each row its link, or else the reason why it fails.
func (m *clickMatcher) matchBatch(ctx context.Context, rows []*clickRow) ([]matchedClick, error) {
	if m.lookUps > 0 && m.known.walk != nil {
		readMore := func(ctx context.Context) error { return m.known.readMore(ctx, m.lookUps) }
		if err := m.run.db.Run(ctx, readMore); err != nil {
			return nil, err
		}
	}

	matched := make([]matchedClick, len(rows))
	var keys []store.CodeKey
	for i, row := range rows {
		matched[i].clickRow = row
		if row.Err != nil {
			continue
		}
		domainID := m.domainOf(&row.Value).ID
		// A sample needs more of its link than the id.
		if m.samples == models.MaxImportSamples {
			matched[i].linkID = m.known.linkID(domainID, row.Value.Code)
		}
		if matched[i].linkID == 0 && shortcode.CouldMatch(row.Value.Code) {
			keys = append(keys, store.NewCodeKey(domainID, row.Value.Code))
		}
	}
	targets, err := m.readTargets(ctx, keys)
	if err != nil {
		return nil, err
	}
	m.lookUps = len(targets)

	for i, row := range rows {
		if row.Err == nil {
			row.Err = m.matchRow(&matched[i], targets)
		}
	}
	return matched, nil
}

func (m *clickMatcher) domainOf(row *format.Click) *store.Domain {
	return m.run.usableDomain(m.run.hosts.domains, m.run.route(row.Host).domainName)
}

func (m *clickMatcher) readTargets(ctx context.Context, keys []store.CodeKey) (targetsByKey, error) {
	if len(keys) == 0 {
		return targetsByKey{}, nil
	}
	return api.Query(ctx, m.run.db, func(ctx context.Context) (targetsByKey, error) {
		return m.run.db.Store.Targets(ctx, keys)
	})
}

// matchRow finds a row's link as a visit would, unless it is known. Its error is the reason why the row fails.
func (m *clickMatcher) matchRow(row *matchedClick, targets targetsByKey) error {
	value := &row.Value
	if row.linkID != 0 {
		return checkClick(value)
	}

	domain := m.domainOf(value)
	target, isFound := shortcode.Match(value.Code, targets[store.NewCodeKey(domain.ID, value.Code)])
	if !isFound || target.IsErased || target.WorkspaceID != m.run.caller.WorkspaceID() {
		return models.Errorf(models.NotFound, "code",
			"code %.200q is no link of this workspace on %s; import the links first",
			value.Code, m.run.domains.HostOf(domain))
	}
	row.linkID = target.LinkID
	m.known.add(target.LinkID, domain.ID, value.Code)
	if err := checkClick(value); err != nil {
		return err
	}

	if m.samples < models.MaxImportSamples {
		m.samples++
		row.sample = &models.ImportSample{
			Line:           row.Line,
			ShortURL:       m.run.shortURL(domain, target.Code),
			DestinationURL: target.DestinationURL,
			Tags:           []string{},
			CreatedAt:      api.InUTC(&value.At),
			Clicks:         1,
		}
	}
	return nil
}
