package redirect

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/waypost/waypost/internal/memo"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

const (
	maxQueuedClaims     = 10_000
	maxRememberedUsedUp = 50_000

	// replicaDelay is how long other replicas are given to learn of a new limit, and to store their clicks.
	// An idle replica takes up to 700 ms to learn of it, and one that is behind another 600 ms to say so.
	replicaDelay = 1500 * time.Millisecond
	// newLimitTimeout is how long a visit waits for that, and for this process's own clicks.
	newLimitTimeout = 5 * time.Second
	// formTimeout is how long the form of a link without a limit waits for the database.
	formTimeout = time.Second
)

var (
	errTooManyClaims   = errors.New("too many visits wait for a click limit")
	errClicksNotStored = errors.New("the clicks from before a link's limit are not stored yet")
)

// clickLimits hands out the clicks of links with maxClicks.
// The count is in the database, so it is exact across replicas.
type clickLimits struct {
	store      *store.Store
	monitor    *feed.Monitor
	log        *slog.Logger
	journalLag func() time.Duration

	queue chan *pendingClaim
	// usedUp keeps a rush on a used-up link away from the database.
	usedUp memo.Cache[limitKey, struct{}]
}

// limitKey names a limit that stays used up once it is. A count falls only when the whole database goes back,
// which changes the monitor's count of rewinds.
type limitKey struct {
	linkID    int64
	maxClicks int
	rewinds   int
}

// pendingClaim is a claim that waits for the database's answer.
type pendingClaim struct {
	claim store.ClickClaim
	// ctx is the visit's. If it ends before the claim is sent, the claim takes no click.
	ctx context.Context

	// done is closed once answer and err are set.
	done   chan struct{}
	answer store.ClaimAnswer
	err    error
}

func newClickLimits(
	db *store.Store, monitor *feed.Monitor, log *slog.Logger, journalLag func() time.Duration,
) *clickLimits {
	return &clickLimits{
		store:      db,
		monitor:    monitor,
		log:        log,
		journalLag: journalLag,
		queue:      make(chan *pendingClaim, maxQueuedClaims),
		usedUp:     memo.New[limitKey, struct{}](maxRememberedUsedUp),
	}
}

// ask answers a claim on a link whose cached limit is maxClicks.
// If the limit was just added, it waits until the link's earlier clicks have been stored, or fails.
func (l *clickLimits) ask(ctx context.Context, claim store.ClickClaim, maxClicks int) (store.ClaimResult, error) {
	key := limitKey{linkID: claim.LinkID, maxClicks: maxClicks, rewinds: l.monitor.State().Rewinds}
	_, isUsedUp := l.usedUp.Get(key)
	// A form still goes to the database, since it may be the one that took the last click.
	if isUsedUp && claim.FormID == nil {
		return store.ClaimUsedUp, nil
	}

	deadline := time.Now().Add(newLimitTimeout)
	for {
		pending, err := l.enqueue(ctx, claim)
		if err != nil {
			return "", err
		}
		// This waits even if the visitor leaves, because a click that was taken must be counted.
		<-pending.done
		if pending.err != nil {
			return "", pending.err
		}

		result := pending.answer.Result
		if result == store.ClaimUsedUp {
			// The limit in the database is the one to remember, since the cache can be a moment behind it.
			key.maxClicks = pending.answer.MaxClicks
			l.usedUp.Set(key, struct{}{})
		}
		if result != store.ClaimTooEarly {
			return result, nil
		}
		if time.Now().After(deadline) || !feed.Pause(ctx) {
			return "", errClicksNotStored
		}
	}
}

// isRepeatedForm notes a form of a link without a limit, and reports whether any replica has counted it lately.
// Such a link must work without the database, so the answer is false if the database gives none in time.
func (l *clickLimits) isRepeatedForm(linkID int64, formID []byte) bool {
	// The form is noted even if the visitor leaves, as the first of two taps on the button does.
	pending, err := l.enqueue(context.Background(), store.ClickClaim{LinkID: linkID, Takes: true, FormID: formID})
	if err != nil {
		return false
	}
	select {
	case <-pending.done:
		return pending.answer.Result == store.ClaimRepeated
	case <-time.After(formTimeout):
		return false
	}
}

// enqueue fails at once if the queue is full.
func (l *clickLimits) enqueue(ctx context.Context, claim store.ClickClaim) (*pendingClaim, error) {
	pending := &pendingClaim{claim: claim, ctx: ctx, done: make(chan struct{})}
	select {
	case l.queue <- pending:
		return pending, nil
	default:
		return nil, errTooManyClaims
	}
}

// run settles all queued claims in one transaction at a time, so that a rush shares its disk flushes.
// It returns once ctx has ended and the queue is empty.
func (l *clickLimits) run(ctx context.Context) {
	for ctx.Err() == nil || len(l.queue) > 0 {
		select {
		case <-ctx.Done():
		case first := <-l.queue:
			l.settle(ctx, takeBatch(first, l.queue))
		}
	}
}

// settle answers a batch of claims. The store accepts each form only once in a batch,
// so later claims with the same form share the answer of the first.
func (l *clickLimits) settle(ctx context.Context, batch []*pendingClaim) {
	var toSend []*pendingClaim
	var repeats []*pendingClaim
	firstByForm := map[string]*pendingClaim{}
	for _, pending := range batch {
		pending.err = pending.ctx.Err()
		if pending.err != nil {
			continue
		}
		formID := string(pending.claim.FormID)
		switch {
		case !pending.claim.Takes || formID == "":
			toSend = append(toSend, pending)
		case firstByForm[formID] == nil:
			firstByForm[formID] = pending
			toSend = append(toSend, pending)
		default:
			repeats = append(repeats, pending)
		}
	}

	l.send(ctx, toSend)

	for _, repeat := range repeats {
		first := firstByForm[string(repeat.claim.FormID)]
		repeat.answer = first.answer
		repeat.err = first.err
		if repeat.answer.Result == store.ClaimGranted {
			repeat.answer.Result = store.ClaimRepeated
		}
	}
	for _, pending := range batch {
		close(pending.done)
	}
}

// send gives each claim the database's answer, or its error.
func (l *clickLimits) send(ctx context.Context, batch []*pendingClaim) {
	claims := make([]store.ClickClaim, len(batch))
	for i, pending := range batch {
		claims[i] = pending.claim
	}

	var answers []store.ClaimAnswer
	err := l.monitor.Guard(ctx, queryTimeout, func(ctx context.Context) (err error) {
		answers, err = l.store.ClaimClicks(ctx, claims, replicaDelay+l.journalLag())
		return err
	})
	logFailure(ctx, l.log, "take clicks from limits", err)

	for i, pending := range batch {
		pending.err = err
		if err == nil {
			pending.answer = answers[i]
		}
	}
}
