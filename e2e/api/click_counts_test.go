package api

import (
	"slices"
	"testing"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/models"
)

func TestTheServerPacksClickCountsAndALimitStillStartsFromThem(t *testing.T) {
	w := start(t)
	w.CreateMany(slices.Repeat([]object{{"destinationUrl": somewhere}}, 1000))
	link := w.MustCreate(object{"destinationUrl": somewhere, "code": "popular"})
	// An upgraded database has such a row for every clicked link.
	w.exec(`INSERT INTO click_counts (link_id, workspace_id, clicks) SELECT id, workspace_id, 2 FROM links`)

	w.Visit(link.Code)
	w.WaitForClicks(link.ID, 3)
	apitest.Eventually(t, "the counts are packed", func() bool {
		return w.count(`SELECT count(*) FROM click_counts`) <= 1
	})

	top := w.Links(object{"orderBy": "MOST_CLICKED", "first": 1})
	equalList(t, "the most clicked", top.Codes(), link.Code)
	equal(t, "its clicks", top.Edges[0].Node.ClickCount, 3)
	w.Update(object{"id": link.ID, "maxClicks": 3})
	// A limit that an edit added goes by the link's count wherever that is higher than its own.
	w.exec(`UPDATE click_limits SET used = 0`)
	states := apitest.Result[struct{ Nodes []models.Link }](
		w.Client,
		`{ result: links(first: 1) { nodes { state } } }`,
		nil,
	)
	equal(t, "its state", states.Nodes[0].State, models.StateUsedUp)
}
