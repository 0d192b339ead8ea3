package click

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

func (f *fixture) sharedPage(after, through int64) streamPage {
	f.t.Helper()
	page, err := f.loadStreamPage(f.t.Context(), store.ClickFilter{}, after, through)
	check(f.t, err)
	return page
}

func TestASubscriberPicksFromASharedPageByItsOwnFilter(t *testing.T) {
	f := newFixture(t)
	sale := f.newLink(models.LinkSettings{}, "Spring")
	other := f.newLink(models.LinkSettings{})
	f.ingest(
		visit{link: sale, at: march(1, 9, 0)},
		visit{link: other, at: march(1, 9, 0), traits: clickdata.Traits{clickdata.Country: "DE"}},
		visit{link: sale, at: march(1, 9, 0), isBot: true},
		visit{link: missingLink, at: march(1, 9, 0)},
	)
	page := f.sharedPage(0, 4)

	for name, c := range map[string]struct {
		given models.ClickFilter
		want  []int64
	}{
		"people":    {models.ClickFilter{}, []int64{1, 2}},
		"a tag":     {models.ClickFilter{Tags: []string{"SPRING"}, IncludeBots: true}, []int64{1, 3}},
		"a link":    {models.ClickFilter{LinkIDs: []string{api.FormatID(other)}}, []int64{2}},
		"a country": {models.ClickFilter{Dimensions: dimension(models.ByCountry, nil)}, []int64{1}},
	} {
		filter, invalid := CheckFilter(f.caller, c.given)
		if invalid != nil {
			t.Fatal(invalid)
		}

		var got []int64
		for _, event := range page.Events {
			if event.Facts.matches(&filter) {
				got = append(got, event.Position)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got the positions %v, want %v", name, got, c.want)
		}
	}
}

func TestAFullPageEndsAtItsLastClickSoThatTheNextSkipsNone(t *testing.T) {
	f := newFixture(t)
	const clicks = api.EventPageSize + 10
	f.ingest(slices.Repeat([]visit{{link: f.newLink(models.LinkSettings{}), at: march(1, 9, 0)}}, clicks)...)

	first := f.sharedPage(0, clicks)
	second := f.sharedPage(first.Through, clicks)
	if first.Through != int64(len(first.Events)) || len(first.Events)+len(second.Events) != clicks {
		t.Errorf("got %d clicks through %d, and then %d", len(first.Events), first.Through, len(second.Events))
	}
}

func TestAGuardedLinksClickLosesItsURLsOnlyOnceASubscriberNeedsThat(t *testing.T) {
	f := newFixture(t)
	labelled := clickdata.Traits{clickdata.Variant: "https://example.com/secret"}
	f.ingest(
		visit{link: f.newLink(models.LinkSettings{MaxClicks: new(5)}), at: march(1, 9, 0), traits: labelled},
		visit{link: f.newLink(models.LinkSettings{}), at: march(1, 9, 0), traits: labelled},
	)
	page := f.sharedPage(0, 2)
	guarded := page.Events[0]
	open := page.Events[1]

	if guarded.Facts.withoutURLs.Load() != nil {
		t.Error("the edge without URLs was built before anybody asked for it")
	}
	hidden := f.edgeWithoutURLs(guarded)
	if hidden.Node.Link.DestinationURL != "" || strings.Contains(*hidden.Node.Variant, "secret") {
		t.Errorf("the edge shows %q and %q", hidden.Node.Link.DestinationURL, *hidden.Node.Variant)
	}
	if hidden.Cursor != guarded.Edge.Cursor || guarded.Edge.Node.Link.DestinationURL == "" {
		t.Error("the edge for those who may read links has another cursor, or has lost its URL")
	}

	if f.edgeWithoutURLs(open) != open.Edge {
		t.Error("a link with nothing to hide has a second edge")
	}
}

// ingestSecretClicks makes a guarded link, and clicks on it. All of their URLs have the word "secret".
func (f *fixture) ingestSecretClicks(count int) {
	f.t.Helper()
	guarded := f.newLink(models.LinkSettings{MaxClicks: new(1000), FallbackURL: new("https://example.com/secret-end")})
	traits := clickdata.Traits{clickdata.Variant: "https://example.com/secret-variant"}
	f.ingest(slices.Repeat([]visit{{link: guarded, at: march(1, 9, 0), traits: traits}}, count)...)
}

func TestSubscribersWhoBuildAnEdgeWithoutURLsAtOnceAllGetTheSameOne(t *testing.T) {
	f := newFixture(t)
	f.ingestSecretClicks(1)
	event := f.sharedPage(0, 1).Events[0]
	edges := make([]*models.ClickEdge, 8)

	// No subscriber can finish its edge until all have begun to build theirs.
	var building sync.WaitGroup
	building.Add(len(edges))
	linkWithoutURLs := event.Facts.link.withoutURLs
	event.Facts.link.withoutURLs = func() *models.Link {
		building.Done()
		building.Wait()
		return linkWithoutURLs()
	}

	var subscribers sync.WaitGroup
	for i := range edges {
		subscribers.Go(func() { edges[i] = f.edgeWithoutURLs(event) })
	}
	subscribers.Wait()

	later := f.edgeWithoutURLs(event)
	for i, edge := range edges {
		if edge != later {
			t.Errorf("subscriber %d does not share the edge that later ones get", i)
		}
	}
}

func TestOfManySubscribersOnlyThoseWhoMayReadLinksSeeAGuardedLinksURLs(t *testing.T) {
	f := newFixture(t)
	const clicks = api.EventPageSize + 10
	const secretsPerClick = 2
	statsOnly := f.callerWith(models.ScopeStatsRead)
	withLinks := f.callerWith(models.ScopeStatsRead, models.ScopeLinksRead)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var monitor sync.WaitGroup
	monitor.Go(func() { f.db.Monitor.Run(ctx) })
	defer monitor.Wait()
	var subscribers sync.WaitGroup
	defer subscribers.Wait()
	defer cancel()

	for i := range 8 {
		caller := statsOnly
		want := 0
		if i%2 == 0 {
			caller = withLinks
			want = secretsPerClick * clicks
		}
		stream, err := f.WatchClicks(ctx, caller, nil, nil)
		check(t, err)

		subscribers.Go(func() {
			sent, err := readAsJSON(ctx, stream, clicks)
			if got := strings.Count(sent, "secret"); err != nil || got != want {
				t.Errorf("subscriber %d saw %d secret URLs, want %d; the error is %v", i, got, want, err)
			}
		})
	}

	f.ingestSecretClicks(clicks)
	subscribers.Wait()
}

// readAsJSON reads a stream until it has given a number of edges, and returns all that they hold.
func readAsJSON(ctx context.Context, stream *api.Stream[*models.ClickEdge], count int) (string, error) {
	var all []*models.ClickEdge
	for len(all) < count {
		if err := stream.Wait(ctx); err != nil {
			return "", err
		}
		edges, err := stream.Read(ctx)
		if err != nil {
			return "", err
		}
		all = append(all, edges...)
	}

	text, err := json.Marshal(all)
	return string(text), err
}
