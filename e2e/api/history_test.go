package api

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strconv"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/visitor"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/storetest"
	"github.com/waypost/waypost/models"
)

const ownWorkspace, secondWorkspace = 1, 2

// history writes clicks of any time to the log, and keeps its own record of them for the oracle.
type history struct {
	*waypost
	oracle
	store  *store.Store
	writer *store.ClickWriter
	random *rand.Rand
	seen   map[string]bool
	// other is set by variedHistory.
	other *apitest.Client
}

func newHistory(w *waypost) *history {
	db, err := store.Open(w.config.DatabaseURL, 2)
	check(w.t, err)
	w.t.Cleanup(func() { check(w.t, db.Close()) })
	return &history{
		waypost: w,
		store:   db,
		writer:  db.NewClickWriter(store.RememberedVisitors),
		random:  rand.New(rand.NewPCG(4, 4)),
		seen:    map[string]bool{},
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ownLink(link *models.Link) *knownLink {
	return &knownLink{id: link.ID, workspace: ownWorkspace, tags: link.Tags}
}

// batchOf makes a batch that has a segment of its own.
func batchOf(t *testing.T, facts []fact) *store.ClickBatch {
	batch := &store.ClickBatch{SegmentID: rand.Int64(), After: store.Ingested{Bytes: 1}}
	for i, f := range facts {
		linkID, err := strconv.ParseInt(f.link.id, 10, 64)
		check(t, err)
		batch.Clicks = append(batch.Clicks, clickdata.Click{
			UnixMicro:     f.at.UnixMicro(),
			WorkspaceID:   f.link.workspace,
			LinkID:        linkID,
			SegmentOffset: int32(i),
			IsBot:         f.isBot,
			Traits: clickdata.Traits{
				clickdata.Country:     f.values["COUNTRY"],
				clickdata.City:        f.values["CITY"],
				clickdata.Referrer:    f.values["REFERRER"],
				clickdata.Device:      f.values["DEVICE"],
				clickdata.Browser:     f.values["BROWSER"],
				clickdata.OS:          f.values["OS"],
				clickdata.Language:    f.values["LANGUAGE"],
				clickdata.UTMSource:   f.values["UTM_SOURCE"],
				clickdata.UTMMedium:   f.values["UTM_MEDIUM"],
				clickdata.UTMCampaign: f.values["UTM_CAMPAIGN"],
				clickdata.Channel:     f.ballast,
			},
		})
		batch.Visitors = append(
			batch.Visitors,
			visitor.Visitor{Address: netip.AddrFrom4([4]byte{192, 0, 2, f.visitor})},
		)
	}
	return batch
}

// add stores clicks in one batch.
func (h *history) add(facts ...fact) {
	h.t.Helper()
	check(h.t, h.writer.Ingest(h.t.Context(), batchOf(h.t, facts)))
	for _, f := range facts {
		visit := fmt.Sprint(f.visitor, " ", f.link.id, " ", f.at.UTC().Format(time.DateOnly))
		f.isFirst, h.seen[visit] = !h.seen[visit], true
		h.facts = append(h.facts, f)
	}
}

func (h *history) unsealedClicks() int64 {
	count, err := h.store.UnsealedClicks(h.t.Context())
	check(h.t, err)
	return count
}

// repeat runs a step of the maintenance until it has no more to do.
func (h *history) repeat(step func(context.Context) (hasMore bool, err error)) {
	h.t.Helper()
	for hasMore := true; hasMore; {
		var err error
		hasMore, err = step(h.t.Context())
		check(h.t, err)
	}
}

// seal moves all clicks into blocks, and combines those.
func (h *history) seal() { h.repeat(h.store.MaintainClicks) }

// expire does all that the maintenance worker does for retention.
func (h *history) expire(keptFrom time.Time) {
	check(h.t, h.store.KeepClicksFrom(h.t.Context(), keptFrom))
	h.keptFrom = keptFrom.Truncate(day)
	h.seal()
	h.repeat(h.store.ExpireClicks)
}

// singleClicks reads the single clicks of all workspaces, from the head and from the blocks.
func (w *waypost) singleClicks() []*clickdata.Click {
	w.t.Helper()
	return storetest.Clicks(w.t, w.config.DatabaseURL)
}

// countStored counts the single clicks that pass a test.
func (w *waypost) countStored(test func(*clickdata.Click) bool) (count int) {
	w.t.Helper()
	for _, click := range w.singleClicks() {
		if test(click) {
			count++
		}
	}
	return count
}

// count runs a query for one number.
func (w *waypost) count(sql string, args ...any) (count int) {
	w.t.Helper()
	conn := w.database()
	defer conn.Close(w.t.Context())
	check(w.t, conn.QueryRow(w.t.Context(), sql, args...).Scan(&count))
	return count
}
