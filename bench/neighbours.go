package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/waypost/waypost/models"
)

// heavyLoad is one of the heaviest calls that a workspace may make, from so many callers at once.
type heavyLoad struct {
	name    string
	callers int
	call    func() error
}

// measureNeighbours times a small workspace's calls while a large one on the same instance makes its heaviest.
func (b *benchmark) measureNeighbours(ctx context.Context) error {
	server, err := b.freshInstance(ctx, b.largeSize(campaignShape))
	if err != nil {
		return err
	}
	neighbour, err := b.newNeighbour(ctx, server)
	if err != nil {
		return err
	}
	loads, err := b.heavyLoads(ctx, server)
	if err != nil {
		return err
	}

	for _, load := range loads {
		until := time.Now().Add(b.roundTime)
		waits, err := neighbour.waitsDuring(ctx, func() error { return load.runUntil(until) })
		if err != nil {
			return fmt.Errorf("%s: %w", load.name, err)
		}
		b.report.add(waits.row(load.name))
	}
	return nil
}

func (b *benchmark) heavyLoads(ctx context.Context, server *instance) ([]heavyLoad, error) {
	mostClicked := list{order: "MOST_CLICKED", tag: campaignTag}
	cursor, err := server.api.cursorAfter(ctx, mostClicked, models.DefaultPageSize, 1)
	if err != nil {
		return nil, err
	}
	ask := func(document string) func() error {
		return func() error {
			_, err := server.api.graphQL(ctx, document)
			return err
		}
	}
	secondPage := ask(mostClicked.document("after: "+cursor, pageFields))
	search := ask(`{ links(filter: {search: "e", tagsNone: ["` + commonTag + `"]}) { ` + pageFields + ` } }`)
	report := ask(`{ stats(filter: {tags: ["` + campaignTag + `"], ` + onMobile + `}) { ` + everyBreakdown + ` } }`)
	export := func() error {
		return server.api.send(ctx, http.MethodGet, "/v1/exports?clicks=true&country=US", nil, io.Discard)
	}
	batch := b.scaled(models.MaxBatchSize)
	longLinks := func() error { return server.api.createLinks(ctx, batch, newLongLink) }

	return []heavyLoad{
		{name: "16 callers of a tag's second page by `MOST_CLICKED`", callers: 16, call: secondPage},
		{name: "16 callers of a search that counts every link", callers: 16, call: search},
		{name: "8 callers of a report with every breakdown", callers: 8, call: report},
		{name: "4 exports of clicks", callers: 4, call: export},
		{name: "bulk creates of " + count(batch) + " URLs of 8 KB", callers: 1, call: longLinks},
	}, nil
}

// newLongLink makes up a link whose destination has 8 KB of random text, which is the most work for the search index.
func newLongLink(int) linkInput {
	var destination strings.Builder
	destination.WriteString("https://long.example/")
	for destination.Len() < 8000 {
		destination.WriteString(rand.Text())
	}

	link := newLink()
	link.DestinationURL = destination.String()
	return link
}

// runUntil has every caller repeat the call until a time.
func (l heavyLoad) runUntil(end time.Time) error {
	var group errgroup.Group
	for range l.callers {
		group.Go(func() error {
			for time.Now().Before(end) {
				if err := l.call(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// neighbour is a workspace with a link and a few clicks.
type neighbour struct {
	api client
}

func (b *benchmark) newNeighbour(ctx context.Context, server *instance) (neighbour, error) {
	workspace, err := server.api.newWorkspace(ctx)
	if err != nil {
		return neighbour{}, err
	}
	answer, err := workspace.graphQL(ctx, fmt.Sprintf(`mutation {
		createLink(input: {destinationUrl: %q}) { link { code } userErrors { message } }
	}`, newDestination()))
	if err != nil {
		return neighbour{}, err
	}

	link := linkName{Code: string(stringAfter(answer, `"code":"`))}
	load := pacedLoad{links: []linkName{link}, connections: 1, rate: 1000, length: 100 * time.Millisecond}
	_, err = b.visitAtRate(ctx, server.address, load)
	return neighbour{api: workspace}, err
}

// neighbourWaits has the time of each of a neighbour's calls, in milliseconds.
type neighbourWaits struct {
	creates samples
	reports samples
}

func (w neighbourWaits) row(during string) row {
	create := w.creates.quantile(1)
	report := w.reports.quantile(1)
	return row{
		figure: "A neighbour's longest wait under " + during,
		values: samples{max(create, report)},
		unit:   " ms",
		target: atMost(1000),
		detail: fmt.Sprintf("%s ms for a create, and %s ms for a report", number(create), number(report)),
	}
}

// waitsDuring has the neighbour create links and ask for reports for as long as some work takes.
func (n neighbour) waitsDuring(ctx context.Context, work func() error) (neighbourWaits, error) {
	const report = `{ stats(filter: {` + onMobile + `}) { ` + dashboardFields + ` } }`

	create := func() error { return n.api.createLink(ctx) }
	waits, err := waitsDuring(work, create, n.api.caller(ctx, "a neighbour's report", report, 1).runRound)
	return neighbourWaits{creates: waits[0], reports: waits[1]}, err
}

// waitsDuring repeats each of some calls for as long as some work takes, and returns their times in milliseconds.
func waitsDuring(work func() error, calls ...func() error) ([]samples, error) {
	var group errgroup.Group
	ended := make(chan struct{})
	group.Go(func() error {
		defer close(ended)
		return work()
	})

	waits := make([]samples, len(calls))
	for i, call := range calls {
		group.Go(func() error { return probe(ended, &waits[i], call) })
	}
	return waits, group.Wait()
}

// probe times a call ten times a second, until a channel is closed.
func probe(ended <-chan struct{}, waits *samples, call func() error) error {
	for {
		began := time.Now()
		if err := call(); err != nil {
			return err
		}
		*waits = append(*waits, time.Since(began).Seconds()*1000)

		select {
		case <-ended:
			return nil
		case <-time.After(100 * time.Millisecond):
		}
	}
}
