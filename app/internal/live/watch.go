package live

import (
	"context"
	"errors"
	"time"

	"github.com/Khan/genqlient/graphql"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/view"
	"github.com/waypost/waypost/models"
)

// maxChangesPerHeartbeat is how many changes a LinkWatch reads before it skips the rest.
// An import makes more than a page can decode.
const maxChangesPerHeartbeat = 500

const (
	// revisionPollInterval is how often a screen asks whether an import or an erasure has changed the clicks.
	revisionPollInterval = 3 * time.Second
	// Once it has been in view for revisionRestAfter without such a change, it asks only every revisionRestInterval.
	revisionRestAfter    = time.Minute
	revisionRestInterval = 20 * time.Second
)

// errFlood ends a connection whose stream should skip to the end of its log.
var errFlood = errors.New("too many changes to follow")

// LinkWatch is a stream that only passes on that links have changed. It keeps nothing, so it can skip any number.
type LinkWatch struct {
	// OnChange gets an empty kind when any changes may have been missed.
	OnChange func(api.LinkChangeKind)
}

func (w LinkWatch) start(ctx context.Context, client *api.Client) (string, error) {
	cursor, err := client.LatestLinkCursor(ctx)
	if err != nil {
		return "", err
	}
	w.OnChange("")
	return cursor, nil
}

func (LinkWatch) request(after string) *graphql.Request { return api.LinkChangesRequest(after) }

func (w LinkWatch) receive(event api.Event) { w.OnChange(event.LinkChanges.Node.Kind) }

func (LinkWatch) setState(State) {}

// followLinks follows the link log, unless the caller may read only statistics.
func (s Server) followLinks(ctx context.Context, watch LinkWatch, cursor string) {
	if s.Client.Can(models.ScopeLinksRead) {
		s.Follow(ctx, watch, cursor)
	}
}

// clickWatch is a stream that only passes on when matching clicks were made.
type clickWatch struct {
	*observable
	filter  view.ClickFilter
	onClick func(at time.Time)
	// onGap is called when any clicks may have been missed.
	onGap func()
}

func (w clickWatch) start(ctx context.Context, client *api.Client) (string, error) {
	cursor, err := client.LatestClickCursor(ctx)
	if err != nil {
		return "", err
	}
	w.onGap()
	return cursor, nil
}

func (w clickWatch) request(after string) *graphql.Request {
	return api.ClickTimesRequest(after, w.filter)
}

func (w clickWatch) receive(event api.Event) { w.onClick(event.Clicks.Node.At) }

// WatchRevision calls onChange whenever an import or an erasure has changed the clicks, until ctx ends.
// No subscription tells of those, so it polls while the page can be seen.
func (s Server) WatchRevision(ctx context.Context, hidden func() bool, onChange func()) {
	seen := s.Client.LastClickRevision()
	activeAt := time.Now()
	var polledAt time.Time
	for sleep(ctx, revisionPollInterval) {
		if hidden() {
			activeAt = time.Now()
			continue
		}
		if time.Since(activeAt) > revisionRestAfter && time.Since(polledAt) < revisionRestInterval {
			continue
		}

		polledAt = time.Now()
		// A failure is ignored here, because the screen's own stream reports it.
		revision, err := s.Client.ClickRevision(ctx)
		if err == nil && revision != seen {
			seen = revision
			activeAt = time.Now()
			onChange()
		}
	}
}
