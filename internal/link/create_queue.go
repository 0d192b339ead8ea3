package link

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/link/domain"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// creator writes drafts. Link writes never run in parallel, so creates wait in its queue. The one that gets to write
// takes the others of its workspace along, and they share one transaction and one flush to disk.
type creator struct {
	db        *api.Database
	domains   *domain.Service
	presenter *Presenter
	config    Config
	queue     createQueue
}

// createInParts lets other workspaces write between the parts of a heavy batch.
func (c *creator) createInParts(ctx context.Context, workspaceID models.WorkspaceID, drafts []*Draft) error {
	return writeInParts(ctx, inParts(drafts, MaxWeight, draftWeight), func(ctx context.Context, part []*Draft) error {
		return c.create(ctx, workspaceID, part)
	})
}

// create sets the outcome of every draft, or fails for all of them.
func (c *creator) create(ctx context.Context, workspaceID models.WorkspaceID, drafts []*Draft) error {
	ctx, cancel := context.WithTimeout(ctx, api.CallTimeout)
	defer cancel()
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()

	job := &createJob{workspaceID: workspaceID, drafts: drafts, stopWaiting: stopWaiting, done: make(chan error, 1)}
	job.weight = totalWeight(drafts)
	c.queue.add(job)
	err := c.db.RunLinkWrite(waiting, workspaceID, func(ctx context.Context) error {
		// The other jobs must not fail because this caller hangs up.
		c.writeQueued(context.WithoutCancel(ctx), job)
		return nil
	})
	if wasWaiting := c.queue.remove(job); wasWaiting {
		return err
	}

	select {
	case err := <-job.done:
		return err
	case <-ctx.Done():
		return api.Unavailable()
	}
}

// writeQueued writes a job with those that wait beside it. The caller has the turn to write links.
func (c *creator) writeQueued(ctx context.Context, own *createJob) {
	jobs := c.queue.take(own)
	if len(jobs) == 0 {
		return
	}

	var drafts []*Draft
	for _, job := range jobs {
		job.stopWaiting()
		drafts = append(drafts, job.drafts...)
	}
	err := c.db.Run(ctx, func(ctx context.Context) error {
		return c.write(ctx, own.workspaceID, drafts, store.IdempotencyKey{})
	})
	for _, job := range jobs {
		job.done <- err
	}
}

// createUnderKey is createInParts for a batch with an idempotency key of its own. A mismatch of that key fails the
// whole transaction, so the batch shares it with nobody. The first part binds the key, and the others find it bound.
func (c *creator) createUnderKey(
	ctx context.Context, workspaceID models.WorkspaceID, drafts []*Draft, batchKey *string,
) error {
	fingerprint := api.NewFingerprint("batch")
	for _, draft := range drafts {
		fingerprint = fingerprint.With("input", draft.key.Key, string(draft.key.Fingerprint))
	}
	key, invalid := api.CheckKey(batchKey, fingerprint)
	if invalid != nil {
		return invalid
	}

	if slices.ContainsFunc(drafts, func(draft *Draft) bool { return draft.key.Key == key.Key }) {
		return models.Errorf(models.IdempotencyMismatch, "idempotencyKey",
			"idempotencyKey is the same for the whole call and for an input; they must differ")
	}

	return writeInParts(ctx, inParts(drafts, MaxWeight, draftWeight), func(ctx context.Context, part []*Draft) error {
		return c.db.RunLinkWrite(ctx, workspaceID, func(ctx context.Context) error {
			return c.write(ctx, workspaceID, part, key)
		})
	})
}

// write decides and stores the drafts in one transaction. The caller has the turn to write links.
// batchKey is zero for drafts that have no key in common.
func (c *creator) write(
	ctx context.Context, workspaceID models.WorkspaceID, drafts []*Draft, batchKey store.IdempotencyKey,
) error {
	needs := c.needsOf(workspaceID, drafts)
	if batchKey.Key != "" {
		needs.IdempotencyKeys = append(needs.IdempotencyKeys, batchKey.Key)
	}

	tx := c.newTx(workspaceID, len(drafts))
	err := c.db.Store.WriteLinks(ctx, workspaceID, needs, func(writer *store.LinkWriter) error {
		tx.begin(writer)
		return tx.createAll(ctx, drafts, batchKey)
	})

	touched := make([]store.CodeKey, 0, len(tx.links))
	for draft, link := range tx.links {
		touched = append(touched, link.CodeKey())
		draft.outcome.Link = c.presenter.Present(link)
	}
	// The cache is told even after an error, since the answer to a commit can be lost.
	c.config.Evict(touched)
	return err
}

// needsOf lists what the transaction reads in the round trip that takes its lock.
func (c *creator) needsOf(workspaceID models.WorkspaceID, drafts []*Draft) store.Needs {
	needs := store.Needs{Domains: c.db.Monitor.Domains()}
	tagKeys := map[string]bool{}
	for _, draft := range drafts {
		if draft.key.Key != "" {
			needs.IdempotencyKeys = append(needs.IdempotencyKeys, draft.key.Key)
		}
		domain := c.domains.Usable(needs.Domains, workspaceID, draft.DomainName)
		if code := draft.FirstChoice(); code != "" && domain != nil {
			needs.Codes = append(needs.Codes, store.NewCodeKey(domain.ID, code))
		}
		for _, tag := range draft.Tags {
			tagKeys[tag.CaselessKey] = true
		}
	}
	needs.TagKeys = slices.Sorted(maps.Keys(tagKeys))
	return needs
}

// createJob is one call's drafts.
type createJob struct {
	workspaceID models.WorkspaceID
	drafts      []*Draft
	weight      Weight
	// stopWaiting ends the job's wait for a turn of its own.
	stopWaiting func()
	done        chan error
}

// createQueue holds the jobs that wait for a turn to write links, in order of arrival.
type createQueue struct {
	mu      sync.Mutex
	waiting []*createJob
}

func (q *createQueue) add(job *createJob) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, job)
}

// remove takes a job out of the queue. It returns false if a write has taken the job already.
func (q *createQueue) remove(job *createJob) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	before := len(q.waiting)
	q.waiting = slices.DeleteFunc(q.waiting, func(other *createJob) bool { return other == job })
	return len(q.waiting) < before
}

// take removes a job and as many of its workspace's other jobs as fit in a transaction.
// It returns nothing if another job has already taken this one along.
func (q *createQueue) take(own *createJob) []*createJob {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !slices.Contains(q.waiting, own) {
		return nil
	}

	var taken, left []*createJob
	room := MaxWeight - own.weight
	for _, job := range q.waiting {
		switch {
		case job == own:
			taken = append(taken, job)
		case job.workspaceID == own.workspaceID && job.weight <= room:
			taken = append(taken, job)
			room -= job.weight
		default:
			left = append(left, job)
		}
	}
	clear(q.waiting)
	q.waiting = append(q.waiting[:0], left...)
	return taken
}
