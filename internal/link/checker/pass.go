package checker

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// maxPassRest bounds the rest between two passes, which is a quarter of the interval.
const maxPassRest = 10 * time.Minute

// passOnePage is a feed.Job's step that does one page of the pass over all links.
// It always reports that there is no more to do, so that the job waits between pages and stays a light load.
func (c *Checker) passOnePage(ctx context.Context) (bool, error) {
	batch, err := c.Store.ClaimPassPage(ctx, lease)
	if err != nil || batch == nil {
		return false, err
	}
	c.passedAt = time.Now()

	urls := make([][]checkedURL, len(batch.Links))
	var keys []string
	for i, link := range batch.Links {
		urls[i] = c.urlsToCheck(link)
		for _, each := range urls[i] {
			keys = append(keys, each.key)
		}
	}
	states, err := c.Store.URLStates(ctx, keys)
	if err != nil {
		return false, err
	}

	unlisted := map[string]store.WantedURL{}
	var updates []store.HealthUpdate
	for i, link := range batch.Links {
		for _, each := range urls[i] {
			if states[each.key].IsListed {
				continue
			}
			if page, ok := parsePage(each.url); ok {
				unlisted[each.key] = store.WantedURL{Key: each.key, Host: page.host(), LinkID: link.ID}
			}
		}
		if health, isNew := healthOf(link.Health, urls[i], states); isNew {
			updates = append(updates, store.HealthUpdate{Link: link, Health: health})
		}
	}

	if err := c.Store.ListURLs(ctx, slices.Collect(maps.Values(unlisted))); err != nil {
		return false, err
	}
	if err := c.Store.SaveHealth(ctx, updates); err != nil {
		return false, err
	}
	return false, c.Store.FinishPassPage(ctx, batch, min(c.Interval/4, maxPassRest))
}

// healthOf sums up a link's URLs by the worst of them, and reports whether that is news.
// before is the health that the link has, or nil.
func healthOf(
	before *models.LinkHealth, urls []checkedURL, states map[string]store.URLState,
) (models.LinkHealth, bool) {
	var health models.LinkHealth
	var worst store.URLState
	for _, each := range urls {
		state := states[each.key]
		if state.CheckedAt != nil && state.CheckedAt.After(health.CheckedAt) {
			health.CheckedAt = *state.CheckedAt
		}
		if isWorse(state, worst) {
			worst = state
			health.URL = &each.url
			health.Status = state.Status
			health.Problem = state.Problem
		}
	}
	if health.CheckedAt.IsZero() {
		return health, false
	}

	wasBroken := before != nil && before.IsBroken
	health.IsBroken = worst.Failures >= failuresToBreak
	switch {
	case health.IsBroken && wasBroken:
		health.BrokenSince = before.BrokenSince
	case health.IsBroken:
		health.BrokenSince = worst.FailingSince
	case wasBroken && isYetToRecover(before.URL, urls, states):
		// What was known of a URL is forgotten while its link is paused, and that is no recovery.
		return health, false
	}
	return health, before == nil || !before.CheckedAt.Equal(health.CheckedAt) || wasBroken != health.IsBroken
}

// isWorse ranks a broken URL before one that has failed once, and then the one that has failed for longer.
func isWorse(state, other store.URLState) bool {
	rank := min(state.Failures, failuresToBreak)
	otherRank := min(other.Failures, failuresToBreak)
	if rank != otherRank {
		return rank > otherRank
	}
	return rank > 0 && state.FailingSince.Before(*other.FailingSince)
}

// isYetToRecover reports whether a link still has the URL that broke it, and no check of that URL has passed since.
func isYetToRecover(brokenURL *string, urls []checkedURL, states map[string]store.URLState) bool {
	return brokenURL != nil && slices.ContainsFunc(urls, func(each checkedURL) bool {
		state := states[each.key]
		hasPassed := state.CheckedAt != nil && state.Failures == 0
		return each.url == *brokenURL && !hasPassed
	})
}
