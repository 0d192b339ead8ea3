package webhook

import (
	"maps"
	"net/http"
	"time"

	"github.com/waypost/waypost/models"
)

const (
	// throttleAfter is how many attempts in a row must find a receiver down before its webhook is throttled.
	throttleAfter = 200
	// probeInterval is the time between two attempts of a throttled webhook.
	probeInterval = time.Second
	// forgetAfter is how long a run of such attempts is remembered without another.
	forgetAfter = time.Minute
)

// throttle slows down the webhooks whose receivers are down, so that their backlogs do not keep the process and the
// database busy. Any answer that shows a receiver to be up brings back the full speed.
type throttle struct {
	// runs has an entry for each webhook whose last attempt found its receiver down, by the webhook's id.
	runs map[int64]downRun
	// nextProbeAt is the same for all throttled webhooks, so that their claims share a transaction.
	nextProbeAt time.Time
}

// downRun is the attempts in a row that found one receiver down.
type downRun struct {
	length int
	lastAt time.Time
}

func newThrottle() *throttle { return &throttle{runs: map[int64]downRun{}} }

// note takes in an attempt that has ended.
func (t *throttle) note(webhookID int64, attempt *models.WebhookAttempt, now time.Time) {
	if isReceiverDown(attempt) {
		t.runs[webhookID] = downRun{length: t.runs[webhookID].length + 1, lastAt: now}
	} else {
		delete(t.runs, webhookID)
	}
}

// isReceiverDown is false for a status such as 500, which a receiver may give for only some of its events.
func isReceiverDown(attempt *models.WebhookAttempt) bool {
	if attempt.Status == nil {
		return true
	}
	switch *attempt.Status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}

// holdsBack reports whether a webhook may begin no attempt now.
func (t *throttle) holdsBack(webhookID int64, now time.Time) bool {
	return t.runs[webhookID].length >= throttleAfter && now.Before(t.nextProbeAt)
}

// beginRound returns how many of its attempts count as taken for each webhook in a round of claims. Those are the ones
// under way. For a throttled webhook they are all, or all but one when it is time for a probe.
func (t *throttle) beginRound(underWay map[int64]int64, now time.Time) map[int64]int64 {
	maps.DeleteFunc(t.runs, func(_ int64, run downRun) bool { return now.Sub(run.lastAt) > forgetAfter })

	withheld := int64(attemptsPerWebhook)
	if !now.Before(t.nextProbeAt) {
		t.nextProbeAt = now.Add(probeInterval)
		withheld--
	}

	taken := maps.Clone(underWay)
	for id, run := range t.runs {
		if run.length >= throttleAfter {
			taken[id] = max(taken[id], withheld)
		}
	}
	return taken
}
