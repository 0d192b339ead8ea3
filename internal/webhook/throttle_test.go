package webhook

import (
	"net/http"
	"testing"
	"time"

	"github.com/waypost/waypost/models"
)

func TestAWebhookGetsOneAttemptASecondWhileItsReceiverIsDown(t *testing.T) {
	throttle := newThrottle()
	now := time.Now()
	answer := func(times int, status *int) {
		for range times {
			throttle.note(1, &models.WebhookAttempt{Status: status}, now)
		}
	}
	expectRoom := func(when string, want int64) {
		t.Helper()
		isHeldBack := throttle.holdsBack(1, now)
		taken := throttle.beginRound(map[int64]int64{2: 3}, now)
		if got := attemptsPerWebhook - taken[1]; got != want || isHeldBack != (want == 0) {
			t.Errorf("%s it may begin %d attempts, want %d; held back is %t", when, got, want, isHeldBack)
		}
		if taken[2] != 3 {
			t.Errorf("%s another webhook has %d attempts taken, want 3", when, taken[2])
		}
	}

	answer(throttleAfter-1, nil)
	expectRoom("after a short run without answers", attemptsPerWebhook)
	answer(1, new(http.StatusServiceUnavailable))
	expectRoom("after a long run", 0)
	now = now.Add(probeInterval)
	expectRoom("a second later", 1)
	expectRoom("after that probe", 0)

	answer(1, new(http.StatusOK))
	expectRoom("after a success", attemptsPerWebhook)
	answer(throttleAfter, new(http.StatusInternalServerError))
	expectRoom("while the receiver refuses events", attemptsPerWebhook)

	answer(throttleAfter, nil)
	now = now.Add(2 * forgetAfter)
	expectRoom("long after a run", attemptsPerWebhook)
}
