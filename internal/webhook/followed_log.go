package webhook

import (
	"context"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

// maxUnsavedPositions is how many entries of other workspaces may pass before the webhooks' positions are stored,
// all in one statement. It bounds what a process reads again when it starts.
const maxUnsavedPositions = 200_000

// followedLog is a log from which webhooks get events, with the place of each webhook in it.
type followedLog struct {
	name store.Log
	// workspaces lists those that have entries in the positions (after, through].
	workspaces func(ctx context.Context, after, through int64) ([]models.WorkspaceID, error)
	// read writes a webhook's messages for the first entries in the positions (after, through].
	read func(ctx context.Context, hook *store.Webhook, after, through int64) (logPart, error)

	// scanned is the position through which scan has come.
	scanned int64
	// places has an entry for each enabled webhook that wants events of this log, by the webhook's id.
	places map[int64]*place
}

// place is where a webhook stands in a log. Its workspace has no entry in the positions (stored, clear].
type place struct {
	workspaceID models.WorkspaceID
	// stored is the position that the database was last known to have. Another process may have moved it on.
	stored int64
	clear  int64
}

func (p *place) moveTo(position int64) {
	p.stored = position
	p.clear = position
}

func (l *followedLog) head(state *feed.State) int64 {
	if l.name == store.ClickLog {
		return state.Clicks.Position
	}
	return state.Links.Position
}

// start forgets all that is known of the log, and begins where the webhooks stand. One that is much further behind
// than an unsaved position can be has to catch up by itself, so that the others need not wait for it.
func (l *followedLog) start(hooks []*store.Webhook, head int64) {
	l.places = nil
	l.follow(hooks)

	l.scanned = head
	for _, place := range l.places {
		if head-place.stored <= 2*maxUnsavedPositions {
			l.scanned = min(l.scanned, place.stored)
		}
	}
}

// follow replaces the list of webhooks, and keeps what is known of those that stay.
func (l *followedLog) follow(hooks []*store.Webhook) {
	known := l.places
	l.places = make(map[int64]*place, len(hooks))
	for _, hook := range hooks {
		l.places[hook.ID] = known[hook.ID]
		l.updatePlace(hook)
	}
}

// updatePlace takes in a webhook that was just read, and returns its place. That is nil if it wants nothing of the log.
func (l *followedLog) updatePlace(hook *store.Webhook) *place {
	position := hook.PositionIn(l.name)
	if position == nil {
		delete(l.places, hook.ID)
		return nil
	}

	updated := &place{workspaceID: hook.WorkspaceID, stored: *position, clear: *position}
	if known := l.places[hook.ID]; known != nil && known.stored <= *position {
		updated.clear = max(known.clear, *position)
	}
	l.places[hook.ID] = updated
	return updated
}

// scan looks at the log's next entries, and lets the webhooks of the workspaces that have none of them pass them by.
func (l *followedLog) scan(ctx context.Context, head int64) error {
	if l.scanned >= head {
		return nil
	}
	if len(l.places) == 0 {
		l.scanned = head
		return nil
	}

	through := min(head, l.scanned+api.EventPageSpan)
	workspaceIDs, err := l.workspaces(ctx, l.scanned, through)
	if err != nil {
		return err
	}
	hasEntries := make(map[models.WorkspaceID]bool, len(workspaceIDs))
	for _, id := range workspaceIDs {
		hasEntries[id] = true
	}

	for _, place := range l.places {
		if place.clear >= l.scanned && !hasEntries[place.workspaceID] {
			place.clear = max(place.clear, through)
		}
	}
	l.scanned = through
	return nil
}

// savePlaces stores how far the webhooks have passed other workspaces' entries, once one of them has passed many.
func (l *followedLog) savePlaces(ctx context.Context, db *store.Store) error {
	var furthest int64
	for _, place := range l.places {
		furthest = max(furthest, place.clear-place.stored)
	}
	if furthest < maxUnsavedPositions {
		return nil
	}

	var skips []store.WebhookSkip
	for id, place := range l.places {
		skips = append(skips, store.WebhookSkip{WebhookID: id, After: place.stored, Through: place.clear})
	}
	if err := db.SkipWebhooksAhead(ctx, l.name, skips); err != nil {
		return err
	}
	for _, place := range l.places {
		place.moveTo(place.clear)
	}
	return nil
}
