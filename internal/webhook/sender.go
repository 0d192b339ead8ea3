package webhook

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waypost/waypost/internal/outbound"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/models"
)

const (
	// stepInterval lets events collect between two steps, so that they share a transaction.
	stepInterval = 200 * time.Millisecond
	// attemptsPerWebhook is how many attempts one process runs at once for one webhook.
	// Each webhook has its own share, so one whose receiver is down delays no other.
	attemptsPerWebhook = 8
	attemptTimeout     = 15 * time.Second
	// lease is how long a claim lasts. An attempt that a crash cut short is repeated this long after it began.
	lease        = attemptTimeout + 3*time.Second
	storeTimeout = 30 * time.Second
	// shutdownGrace is how long attempts may go on at shutdown, and then how long storing their results may take.
	shutdownGrace = 2 * time.Second
)

// Sender turns events into deliveries, and attempts those that are due. Every process runs one.
type Sender struct {
	Service *Service
	Store   *store.Store
	Monitor *feed.Monitor
	// Guard decides which addresses may be dialled.
	Guard outbound.Guard
	// Retries is the wait after each failed attempt. A delivery is given up when it has used them all.
	Retries []time.Duration

	transport *http.Transport
	queue     *eventQueue
	// wake makes the sending loop run at once, and hasNews tells it that there are new deliveries or results.
	wake    chan struct{}
	hasNews atomic.Bool
	workers sync.WaitGroup
	counts  attemptCounts
	// underWay counts, by the webhook's id, the claims whose results are not stored yet. Only Run's goroutine uses it.
	underWay map[int64]int64
	// throttle is also used only by that goroutine.
	throttle *throttle

	mu sync.Mutex
	// finished has the results that wait to be stored.
	finished []store.AttemptResult
}

// Run works until ctx ends, and then gives back the deliveries that it could not finish.
func (s *Sender) Run(ctx context.Context) {
	s.wake = make(chan struct{}, 1)
	s.underWay = map[int64]int64{}
	s.throttle = newThrottle()
	s.transport = s.Guard.Transport(attemptsPerWebhook)
	defer s.transport.CloseIdleConnections()

	// Attempts outlive ctx by shutdownGrace.
	attemptsCtx, abortAttempts := context.WithCancel(context.WithoutCancel(ctx))
	defer abortAttempts()

	s.queue = newEventQueue(s.Service, s.wakeUp)
	queueJob := feed.Job{Name: "queue webhook events", IsDue: s.queue.isDue, Step: s.queue.step, Timeout: storeTimeout}
	s.workers.Go(func() { s.Monitor.Repeat(ctx, stepInterval, nil, queueJob) })

	send := func(ctx context.Context) (bool, error) { return false, s.send(ctx, attemptsCtx) }
	sendJob := feed.Job{Name: "send webhooks", IsDue: s.isDue, Step: send, Timeout: storeTimeout}
	s.Monitor.Repeat(ctx, stepInterval, s.wake, sendJob)

	grace := time.AfterFunc(shutdownGrace, abortAttempts)
	defer grace.Stop()
	s.workers.Wait()

	// If this fails, the leases run out instead.
	_ = s.Monitor.Guard(context.WithoutCancel(ctx), shutdownGrace, s.storeResults)
}

// isDue reports whether send has anything to do. Deliveries that wait behind hanging attempts do not count.
func (s *Sender) isDue(state *feed.State) bool {
	if s.hasNews.Load() || state.Work.Has(store.UnreadWork) {
		return true
	}
	return slices.ContainsFunc(state.Work.DueWebhookIDs, func(id int64) bool {
		return s.underWay[id] < attemptsPerWebhook && !s.throttle.holdsBack(id, time.Now())
	})
}

// send stores the results that have come in, and starts an attempt at each delivery that it can claim.
// The attempts go on after it returns, until attemptsCtx ends.
func (s *Sender) send(ctx, attemptsCtx context.Context) error {
	s.hasNews.Store(false)
	if err := s.storeResults(ctx); err != nil {
		return err
	}

	taken := s.throttle.beginRound(s.underWay, time.Now())
	claims, err := s.Store.ClaimDeliveries(ctx, taken, attemptsPerWebhook, lease)
	for _, claim := range claims {
		s.underWay[claim.WebhookID]++
		s.workers.Go(func() { s.finish(s.attempt(attemptsCtx, claim)) })
	}
	return err
}

// finish hands an attempt's result to the sending loop.
func (s *Sender) finish(result store.AttemptResult) {
	s.counts.add(result)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = append(s.finished, result)
	s.wakeUp()
}

// storeResults records the finished attempts in one transaction. During an outage it keeps them for the next call.
// After any other failure it drops them, and their deliveries are attempted again when the leases end.
func (s *Sender) storeResults(ctx context.Context) error {
	s.mu.Lock()
	results := s.finished
	s.mu.Unlock()
	if len(results) == 0 {
		return nil
	}

	err := s.Store.RecordResults(ctx, results)
	if store.IsOutage(err) {
		return err
	}

	for _, result := range results {
		if result.State != models.DeliveryPending {
			s.queue.full.remove(result.WebhookID)
		}
		if result.Attempt != nil {
			s.throttle.note(result.WebhookID, result.Attempt, time.Now())
		}
		s.underWay[result.WebhookID]--
		if s.underWay[result.WebhookID] == 0 {
			delete(s.underWay, result.WebhookID)
		}
	}

	// More attempts may have finished meanwhile. The copy lets go of the stored ones' bodies.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = append([]store.AttemptResult{}, s.finished[len(results):]...)
	return err
}

func (s *Sender) wakeUp() {
	s.hasNews.Store(true)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}
