package scan

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

var writeBlocks = flag.Bool("write-blocks", false, "write the stored blocks first; never do so for a released format")

const storedBlocksPath = "testdata/database-8.json"

// Users have such blocks, so a newer Parquet library and newer code must still read them.
func TestTheBlocksOfDatabaseFormat8AreStillRead(t *testing.T) {
	clicks := makeClicks(240)
	// The first third of the clicks, which is their first day, is stored as day sums.
	const expired = 80
	if *writeBlocks {
		writeStoredBlocks(t, clicks[:expired], clicks[expired:])
	}

	data, err := os.ReadFile(storedBlocksPath)
	check(t, err)
	var blocks []*block.Block
	check(t, json.Unmarshal(data, &blocks))
	h := newHistory()
	for _, stored := range blocks {
		h.add(stored)
	}

	question := askingFor(
		50,
		clickdata.Link,
		clickdata.Country,
		clickdata.Device,
		clickdata.Referrer,
		clickdata.Quarter,
	)
	filter := Filter{WorkspaceID: workspace, Times: clickdata.AllTime()}
	if got := h.report(
		t,
		h.reader(),
		filter,
		question,
		enoughBytes,
	); !reflect.DeepEqual(
		got,
		plainReport(clicks, question),
	) {
		t.Errorf("the report from the summary is %+v", got)
	}
	got := h.search(t, h.reader(), filter, Page{Through: 1000, Limit: 1000})
	if !slices.Equal(got, clicks[expired:]) {
		t.Errorf("the single clicks are %+v", got)
	}

	reader := h.reader()
	ofLink := slices.DeleteFunc(clicks, func(click clickdata.Click) bool { return click.LinkID != 1000 })
	filter.Links = setOf(reader, 1000)
	if got := h.report(
		t,
		reader,
		filter,
		question,
		enoughBytes,
	); !reflect.DeepEqual(
		got,
		plainReport(ofLink, question),
	) {
		t.Errorf("the report of one link is %+v", got)
	}
}

func writeStoredBlocks(t *testing.T, expired, kept []clickdata.Click) {
	h := newHistory()
	h.encode(t, block.SumDays(block.Rows{Clicks: expired}))
	for run := range slices.Chunk(kept, 60) {
		h.encode(t, block.Rows{Clicks: run})
	}
	h.summarise(t, h.blocks)

	var blocks []block.Block
	for _, info := range h.blocks {
		blocks = append(blocks, block.Block{Info: *info, Stored: h.parts[info.ID]})
	}
	data, err := json.MarshalIndent(blocks, "", "\t")
	check(t, err)
	check(t, os.WriteFile(storedBlocksPath, append(data, '\n'), 0o644))
}
