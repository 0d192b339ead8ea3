package transfer

import (
	"context"
	"strings"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/shortcode"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/transfer/format"
	"github.com/waypost/waypost/models"
)

const maxCachedLinks = 100_000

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
	run *importRun
	// linkIDs has the links that earlier rows have named.
	linkIDs map[format.Address]int64
	samples int
}

// targetsByKey holds the links that a batch's rows may name.
type targetsByKey = map[store.CodeKey][]store.Target

func (r *importRun) newClickMatcher() *clickMatcher {
	return &clickMatcher{run: r, linkIDs: map[format.Address]int64{}}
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
	// A sample needs more of its link than the id.
	if len(m.linkIDs) >= maxCachedLinks || m.samples < models.MaxImportSamples {
		clear(m.linkIDs)
	}

	matched := make([]matchedClick, len(rows))
	var keys []store.CodeKey
	for i, row := range rows {
		matched[i] = matchedClick{clickRow: row, linkID: m.linkIDs[row.Value.Address]}
		if row.Err == nil && matched[i].linkID == 0 && shortcode.CouldMatch(row.Value.Code) {
			keys = append(keys, store.NewCodeKey(m.domainOf(&row.Value).ID, row.Value.Code))
		}
	}
	targets, err := m.readTargets(ctx, keys)
	if err != nil {
		return nil, err
	}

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
	// The copies let go of the row's text.
	m.linkIDs[format.Address{Host: strings.Clone(value.Host), Code: strings.Clone(value.Code)}] = target.LinkID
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
