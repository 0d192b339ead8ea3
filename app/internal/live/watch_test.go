package live

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waypost/waypost/app/internal/api"
)

func TestAQuietScreenAsksForTheRevisionLessOftenUntilThatChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var revision, polls, changes atomic.Int64
		fetch := func(context.Context, string, api.Credentials, []byte) (int, []byte, error) {
			polls.Add(1)
			return 200, fmt.Appendf(nil, `{"data":{"clickRevision":%d}}`, revision.Load()), nil
		}
		server := Server{Client: &api.Client{Key: "secret", Fetch: fetch}}
		go server.WatchRevision(t.Context(), func() bool { return false }, func() { changes.Add(1) })
		pollsDuring := func(length time.Duration) int64 {
			polls.Store(0)
			time.Sleep(length)
			synctest.Wait()
			return polls.Load()
		}

		if got := pollsDuring(time.Minute); got != 20 {
			t.Errorf("got %d polls in the first minute, want 20", got)
		}
		if got := pollsDuring(63 * time.Second); got != 3 {
			t.Errorf("got %d polls in the second minute, want 3", got)
		}

		revision.Store(1)
		pollsDuring(21 * time.Second)
		if got := pollsDuring(30 * time.Second); got != 10 || changes.Load() != 1 {
			t.Errorf("got %d changes and then %d polls in half a minute, want 1 and 10", changes.Load(), got)
		}
	})
}
