// Package checker checks, politely, that links' destinations still work.
//
// Two jobs run in each process, and share their work through the database.
//
// A pass over all links lists the URLs that are to be checked, and turns what is known of them into each link's
// health: see pass.go. It reads up to 2,500 links a second, and rests between two rounds. A new link therefore has its
// health after two passes.
//
// Beside it, a process claims the hosts that have waited longest. A claim allows one request, and the database holds
// how far each check has come: see check.go. So a site sees this:
//
//   - The user agent is "Waypost-LinkCheck/1 (bot; +BASE_URL)".
//   - All replicas together make one request at a time to its host, with a gap of a second, or of a twentieth of the
//     interval if that is less. A host with more URLs than fit in the interval is checked less often, and delays no
//     other.
//   - A redirect waits for a claim on the host that it leads to. Only a redirect of robots.txt is followed under the
//     same claim, up to 5 times.
//   - A URL is asked for once in an interval, however many links have it.
//   - HEAD comes first. GET follows only if that fails, and reads no body. A request carries no cookies, and is given
//     up after 15 seconds.
//   - robots.txt is obeyed for Waypost-LinkCheck, or else for *, with a Crawl-delay of up to 10 minutes. Each process
//     keeps it for the interval, and at most a day. It reads the first 512 KiB. A file that cannot be read allows all.
//   - After 429, or 503 with Retry-After, the host is left alone for as long as it asks: at most a day, and at least a
//     minute, or the interval if that is shorter.
//
// If this process's own network is down, no link breaks: see problems.go.
package checker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/outbound"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

const (
	minInterval = 100 * time.Millisecond
	maxInterval = 365 * 24 * time.Hour
	// parallelHosts is how many claims one process has at once.
	parallelHosts = 8
	// lease is how long a host, or the pass, waits for a process that died.
	lease        = 30 * time.Second
	storeTimeout = 20 * time.Second
	// failuresToBreak is how many checks in a row must fail before a link is broken.
	failuresToBreak = 2
	// followUpTime is how long a job goes on looking for work after it has had some. The next page of the pass, or the
	// next request to a host, is usually due before the monitor would tell of it.
	followUpTime = 1500 * time.Millisecond
)

// ParseInterval reads the time between two checks of a link. It returns 0 if links are not to be checked.
func ParseInterval(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "off" {
		return 0, nil
	}
	interval, err := time.ParseDuration(text)
	isInRange := interval == 0 || minInterval <= interval && interval <= maxInterval
	if err != nil || !isInRange {
		return 0, fmt.Errorf("%q is not off, or a time such as 24h, from 100ms to 8760h", text)
	}
	return interval, nil
}

// Checker does a process's share of the checks. It uses one connection to the database.
type Checker struct {
	Store    *store.Store
	Monitor  *feed.Monitor
	Guard    outbound.Guard
	Base     destination.Base
	Interval time.Duration

	client  *client
	workers sync.WaitGroup
	// claims counts this process's claims whose results have not been stored yet.
	claims  int
	results chan store.CheckResult
	// passedAt is when this process last had a page of the pass, and savedAt when it last stored a result.
	passedAt time.Time
	savedAt  time.Time
}

// Run works until ctx ends. A request that is cut short then is made again when its lease ends.
func (c *Checker) Run(ctx context.Context) {
	c.client = newClient(c.Guard, c.Base, c.Interval, c.isExcluded)
	defer c.client.transport.CloseIdleConnections()
	c.results = make(chan store.CheckResult, parallelHosts)

	checkLinks := func(stepCtx context.Context) (bool, error) {
		saveErr := c.saveResults(stepCtx)
		startErr := c.startRequests(stepCtx, ctx)
		return false, errors.Join(saveErr, startErr)
	}
	pollInterval := min(max(c.client.gap, 10*time.Millisecond), 200*time.Millisecond)
	c.Monitor.Repeat(ctx, pollInterval, nil,
		feed.Job{Name: "pass over the links to check", IsDue: c.isPassDue, Step: c.passOnePage, Timeout: storeTimeout},
		feed.Job{Name: "check links", IsDue: c.isCheckDue, Step: checkLinks, Timeout: storeTimeout},
	)
	c.workers.Wait()
}

func (c *Checker) isPassDue(state *feed.State) bool {
	return state.Work.Has(store.CheckPassWork) || time.Since(c.passedAt) < followUpTime
}

func (c *Checker) isCheckDue(state *feed.State) bool {
	mayHaveHosts := state.Work.Has(store.CheckHostWork) || time.Since(c.savedAt) < followUpTime
	return len(c.results) > 0 || mayHaveHosts && c.claims < parallelHosts
}

// saveResults drops a result that cannot be stored. Its request is made again when its lease ends.
func (c *Checker) saveResults(ctx context.Context) error {
	var errs []error
	for len(c.results) > 0 {
		c.claims--
		c.savedAt = time.Now()
		errs = append(errs, c.Store.FinishCheck(ctx, <-c.results))
	}
	return errors.Join(errs...)
}

// startRequests claims hosts, and starts a request to each. The requests outlast ctx, and end with runCtx.
func (c *Checker) startRequests(ctx, runCtx context.Context) error {
	claims, answering, err := c.Store.ClaimHosts(ctx, parallelHosts-c.claims, lease)
	if err != nil || len(claims) == 0 {
		return err
	}

	// The link is read before each request, since it may have been given a password since its URL was listed.
	ids := make([]int64, len(claims))
	for i, claim := range claims {
		ids[i] = claim.LinkID
	}
	links, err := c.Store.LinksByID(ctx, ids)
	if err != nil {
		return err
	}

	for _, claim := range claims {
		c.claims++
		first, isWanted := c.pageOf(links[claim.LinkID], claim.Key)
		if !isWanted {
			c.results <- store.CheckResult{
				Claim:      claim,
				IsDropped:  true,
				Next:       store.CheckProgress{Host: claim.Host},
				CrawlDelay: claim.CrawlDelay(),
			}
			continue
		}
		c.workers.Go(func() {
			result := c.client.advance(runCtx, claim, first, answering)
			if runCtx.Err() == nil {
				c.results <- result
			}
		})
	}
	return nil
}
