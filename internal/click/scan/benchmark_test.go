package scan

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
)

// usualBlock makes up the nth full block of a busy workspace, in which a few values are common and many are rare.
func usualBlock(n int) block.Rows {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	zipf := func(count uint64) *rand.Zipf { return rand.NewZipf(random, 1.1, 2, count-1) }
	links := zipf(10_000)
	cities := zipf(5000)
	referrers := zipf(2000)
	names := make([]string, 5000)
	for i := range names {
		names[i] = fmt.Sprintf("name-%d.example", i)
	}

	clicks := make([]clickdata.Click, block.MaxSize)
	for i := range clicks {
		position := int64(n*block.MaxSize + i + 1)
		city := cities.Uint64()
		clicks[i] = clickdata.Click{
			Position:      position,
			UnixMicro:     firstDay + position*250_000 + random.Int64N(250_000),
			WorkspaceID:   workspace,
			LinkID:        firstDay + int64(links.Uint64()),
			SegmentOffset: int32(i*250 + random.IntN(100)),
			IsBot:         random.IntN(10) == 0,
			IsFirst:       random.IntN(2) == 0,
			Traits: clickdata.Traits{
				clickdata.Country:  names[city%50],
				clickdata.City:     names[city],
				clickdata.Referrer: names[referrers.Uint64()],
				clickdata.Device:   names[random.IntN(3)],
				clickdata.Browser:  names[random.IntN(8)],
				clickdata.OS:       names[random.IntN(5)],
				clickdata.Language: names[random.IntN(8)],
			},
		}
	}
	return block.Rows{Clicks: clicks}
}

// BenchmarkBlocks times the work on four full blocks, without a database.
func BenchmarkBlocks(b *testing.B) {
	h := newHistory()
	for n := range block.Fanout {
		h.encode(b, usualBlock(n))
	}
	dashboard := askingFor(
		10,
		clickdata.Link,
		clickdata.Country,
		clickdata.Referrer,
		clickdata.Device,
		clickdata.Quarter,
	)
	country := Filter{WorkspaceID: workspace, Times: clickdata.AllTime()}
	country.Traits = []clickdata.TraitFilter{{Trait: clickdata.Country, Values: []string{"name-0.example"}}}
	all := Filter{WorkspaceID: workspace, Times: clickdata.AllTime()}
	cached := h.reader()
	quiet := all
	quiet.Links = setOf(cached, firstDay+1000)

	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*block.Fanout*block.MaxSize), "ns/click")
		})
	}
	rows := usualBlock(0)
	run("encode", func() {
		for range block.Fanout {
			newHistory().encode(b, rows)
		}
	})
	run("read whole", func() {
		for _, info := range h.blocks {
			_, err := Select(b.Context(), h.reader(), all, info)
			check(b, err)
		}
	})
	run("summarise", func() {
		_, err := Summarise(b.Context(), h.reader(), h.blocks, nil)
		check(b, err)
	})
	run("one country, not cached", func() { h.report(b, h.reader(), country, dashboard, enoughBytes) })
	run("one country", func() { h.report(b, cached, country, dashboard, enoughBytes) })
	run("all clicks", func() { h.report(b, cached, all, dashboard, enoughBytes) })
	run("a quiet link", func() { h.report(b, cached, quiet, dashboard, enoughBytes) })
}
