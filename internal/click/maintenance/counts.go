package maintenance

import (
	"context"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/store/feed"
)

// packCounts returns the job that packs the links' click counts. It asks the database nothing while no clicks and no
// links are stored, since only those add to the counts.
func packCounts(db *store.Store, monitor *feed.Monitor) feed.Job {
	var packedClicks, packedLinks store.Head
	isDue := func(state *feed.State) bool { return state.Clicks != packedClicks || state.Links != packedLinks }
	step := func(ctx context.Context) (bool, error) {
		state := monitor.State()
		backlog, err := db.PackClickCounts(ctx)
		if err != nil {
			return false, err
		}
		if backlog == store.CountsPacked {
			packedClicks = state.Clicks
			packedLinks = state.Links
		}
		return backlog == store.CountsDue, nil
	}
	return feed.Job{Name: "pack click counts", IsDue: isDue, Step: step, Timeout: stepTimeout}
}
