package main

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/visitor"
	"github.com/waypost/waypost/internal/store"
)

// firstClickAt is the time of the first made-up click. It is a midnight in historyZone.
var firstClickAt = time.Date(2026, time.February, 28, 18, 15, 0, 0, time.UTC)

// clickMaker makes up clicks for the store, as the ingester would hand them over. A few values of each dimension are
// common and many are rare, by Zipf's law. Every run makes the same clicks.
type clickMaker struct {
	linkIDs []int64
	// gap is the time from one click to the next.
	gap time.Duration
	// made counts the clicks so far. It also serves as the offset in a journal that does not exist.
	made int

	random    *rand.Rand
	links     *rand.Zipf
	cities    *rand.Zipf
	referrers *rand.Zipf
}

func newClickMaker(linkIDs []int64, gap time.Duration) *clickMaker {
	const referrerCount = 2000
	random := rand.New(rand.NewPCG(1, 2))
	zipf := func(count int) *rand.Zipf { return rand.NewZipf(random, 1.1, 2, uint64(count-1)) }

	return &clickMaker{
		linkIDs:   linkIDs,
		gap:       gap,
		random:    random,
		links:     zipf(len(linkIDs)),
		cities:    zipf(cityCount),
		referrers: zipf(referrerCount),
	}
}

// nextBatch makes up the next clicks. They come from 65,536 addresses.
func (m *clickMaker) nextBatch(size int) *store.ClickBatch {
	batch := &store.ClickBatch{SegmentID: 1}
	batch.Before.Bytes = int64(m.made)
	for range size {
		batch.Clicks = append(batch.Clicks, m.nextClick())

		address := netip.AddrFrom4([4]byte{10, byte(m.random.Uint32()), byte(m.random.Uint32()), 1})
		batch.Visitors = append(batch.Visitors, visitor.Visitor{Address: address})
	}
	batch.After.Bytes = int64(m.made)
	return batch
}

func (m *clickMaker) nextClick() clickdata.Click {
	link := int(m.links.Uint64())
	place := placeNumbered(int(m.cities.Uint64()))
	at := firstClickAt.Add(m.gap * time.Duration(m.made))

	click := clickdata.Click{
		UnixMicro:     at.UnixMicro(),
		WorkspaceID:   store.DefaultWorkspace,
		LinkID:        m.linkIDs[link],
		SegmentOffset: int32(m.made),
		IsBot:         m.random.IntN(10) == 0,
		Traits: clickdata.Traits{
			clickdata.Country: place.Country,
			clickdata.City:    place.City,
			clickdata.Device:  m.pick("mobile", "mobile", "mobile", "desktop", "desktop", "tablet"),
			clickdata.Browser: m.pick(
				"Chrome", "Chrome", "Safari", "Safari", "Firefox", "Edge", "Samsung Internet", "Instagram"),
			clickdata.OS:          m.pick("Android", "iOS", "Windows", "macOS", "Linux"),
			clickdata.Language:    m.pick("en", "en", "es", "de", "fr", "pt", "ja", "hi"),
			clickdata.Referrer:    m.pick("", fmt.Sprintf("site-%d.example", m.referrers.Uint64())),
			clickdata.UTMSource:   words[link%len(words)],
			clickdata.UTMMedium:   m.pick("", "email", "social"),
			clickdata.UTMCampaign: words[link/250],
		},
	}
	m.made++
	return click
}

func (m *clickMaker) pick(values ...string) string { return values[m.random.IntN(len(values))] }
