package webhook

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

const (
	// workspaceTurn is how long a step works on one workspace's webhooks before it goes on to the next workspace.
	workspaceTurn = 100 * time.Millisecond
	// fullPause is how long a webhook with a full backlog is left alone, unless a delivery of it ends here.
	// A process that ends one queues the next events itself, so only room that an erasure has made waits this long.
	fullPause = 10 * time.Minute
)

// eventQueue turns the logs into deliveries. Since it reads what was committed, no crash can come between an event
// and its delivery.
//
// It reads each log once for all webhooks, to find the workspaces that have new entries. Only their webhooks cost
// any further query. What it remembers only saves work: the stored positions decide what is queued.
type eventQueue struct {
	store   *store.Store
	monitor *feed.Monitor
	// onQueued is called when there are new deliveries.
	onQueued func()

	logs []*followedLog
	// loadedAt is the monitor's state when the webhooks were last read. It is nil until then.
	loadedAt *feed.State
	// servedAt is when each webhook last had its turn, by its id.
	servedAt map[int64]time.Time
	// hasMoved is true if the present step has moved a webhook.
	hasMoved bool
	full     fullWebhooks
}

func newEventQueue(service *Service, onQueued func()) *eventQueue {
	db := service.db.Background
	links := &followedLog{
		name:       store.LinkLog,
		workspaces: db.WorkspacesWithLinkChanges,
		read:       service.readLinkEvents,
	}
	clicks := &followedLog{
		name:       store.ClickLog,
		workspaces: service.workspacesWithClicks,
		read:       service.readClickEvents,
	}
	return &eventQueue{
		store:    db,
		monitor:  service.db.Monitor,
		onQueued: onQueued,
		logs:     []*followedLog{links, clicks},
		full:     fullWebhooks{since: map[int64]time.Time{}},
	}
}

// isDue reports whether step has anything to do.
func (q *eventQueue) isDue(state *feed.State) bool {
	for _, log := range q.logs {
		if log.scanned < log.head(state) {
			return true
		}
	}
	return q.isOutdated(state) || len(q.webhooksBehind()) > 0
}

// isOutdated reports whether the webhooks may have changed since they were read.
func (q *eventQueue) isOutdated(state *feed.State) bool {
	return q.loadedAt == nil || q.loadedAt.Audited != state.Audited || q.loadedAt.Rewinds != state.Rewinds
}

// step queues the next part of each log, and reports whether more is waiting. One webhook's failure holds up no other.
func (q *eventQueue) step(ctx context.Context) (bool, error) {
	state := q.monitor.State()
	if q.isOutdated(state) {
		if err := q.load(ctx, state); err != nil {
			return false, err
		}
	}

	var errs []error
	hasMore := false
	q.hasMoved = false
	for _, log := range q.logs {
		errs = append(errs, log.scan(ctx, log.head(state)), log.savePlaces(ctx, q.store))
		hasMore = hasMore || log.scanned < log.head(state)
	}
	for _, webhookIDs := range q.webhooksBehind() {
		errs = append(errs, q.serveWorkspace(ctx, webhookIDs))
	}
	// A step that has moved no webhook is not repeated at once, since it would do no better.
	hasMore = hasMore || q.hasMoved && len(q.webhooksBehind()) > 0
	return hasMore, errors.Join(errs...)
}

// load reads where the enabled webhooks stand.
func (q *eventQueue) load(ctx context.Context, state *feed.State) error {
	hooks, err := q.store.EnabledWebhooks(ctx)
	if err != nil {
		return err
	}

	for _, log := range q.logs {
		if q.loadedAt == nil || q.loadedAt.Rewinds != state.Rewinds {
			log.start(hooks, log.head(state))
		} else {
			log.follow(hooks)
		}
	}
	q.loadedAt = state
	q.servedAt = map[int64]time.Time{}
	q.full.clear()
	return nil
}

// webhooksBehind returns for each workspace the ids of the webhooks that may have events to queue, and room for them.
func (q *eventQueue) webhooksBehind() map[models.WorkspaceID]map[int64]bool {
	behind := map[models.WorkspaceID]map[int64]bool{}
	for _, log := range q.logs {
		for id, place := range log.places {
			if place.clear >= log.scanned || q.full.has(id) {
				continue
			}
			if behind[place.workspaceID] == nil {
				behind[place.workspaceID] = map[int64]bool{}
			}
			behind[place.workspaceID][id] = true
		}
	}
	return behind
}

// serveWorkspace serves as many of one workspace's webhooks as fit in its turn, and first those that waited longest.
func (q *eventQueue) serveWorkspace(ctx context.Context, webhookIDs map[int64]bool) error {
	byWait := func(a, b int64) int { return q.servedAt[a].Compare(q.servedAt[b]) }
	began := time.Now()

	var errs []error
	for _, id := range slices.SortedFunc(maps.Keys(webhookIDs), byWait) {
		q.servedAt[id] = time.Now()
		errs = append(errs, q.serveWebhook(ctx, id))
		if time.Since(began) >= workspaceTurn {
			break
		}
	}
	return errors.Join(errs...)
}

// serveWebhook queues the next part of each log for one webhook.
func (q *eventQueue) serveWebhook(ctx context.Context, id int64) error {
	// The webhook counts as full before the query, so that a delivery which ends meanwhile still frees it.
	q.full.add(id)
	hook, err := q.store.WebhookWithRoom(ctx, id)
	if err == nil && hook == nil {
		return nil
	}
	q.full.remove(id)
	if err != nil {
		return err
	}

	var errs []error
	for _, log := range q.logs {
		errs = append(errs, q.queueNextPart(ctx, hook, log))
	}
	return errors.Join(errs...)
}

// queueNextPart queues what follows a webhook's place in one log.
func (q *eventQueue) queueNextPart(ctx context.Context, hook *store.Webhook, log *followedLog) error {
	place := log.updatePlace(hook)
	if place == nil || place.clear >= log.scanned {
		return nil
	}

	part, err := log.read(ctx, hook, place.clear, min(log.scanned, place.clear+api.EventPageSpan))
	if err != nil {
		return err
	}
	isQueued, err := q.store.QueueMessages(ctx, hook.ID, log.name, place.stored, part.through, part.messages)
	if err != nil || !isQueued {
		return err
	}

	place.moveTo(part.through)
	q.hasMoved = true
	if len(part.messages) > 0 {
		q.onQueued()
	}
	return nil
}

// fullWebhooks remembers the webhooks that had no room for deliveries, since counting a backlog is slow.
// It is safe for concurrent use.
type fullWebhooks struct {
	mu    sync.Mutex
	since map[int64]time.Time
}

func (f *fullWebhooks) has(id int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Since(f.since[id]) < fullPause
}

func (f *fullWebhooks) add(id int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.since[id] = time.Now()
}

func (f *fullWebhooks) remove(id int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.since, id)
}

func (f *fullWebhooks) clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.since)
}
