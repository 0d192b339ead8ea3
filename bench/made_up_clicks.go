package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"strconv"
	"time"

	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/click/visitor"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/internal/testkit/geotest"
)

const (
	// historyZone has a midnight that is no whole hour in UTC.
	historyZone   = "Asia/Kathmandu"
	referrerCount = 2000
	// quietClicks is how many clicks a data set's last link has, whatever the size. They are spread over all its time.
	quietClicks = 100
)

// clicksEndAt is when every data set's clicks end. It is a midnight in historyZone.
var clicksEndAt = time.Date(2026, time.March, 30, 18, 15, 0, 0, time.UTC)

// clickMaker makes up a data set's clicks. A few values of each dimension are common and many are rare, by Zipf's law.
// Every maker for a data set makes the same clicks.
type clickMaker struct {
	set   dataSet
	links []linkName
	// made counts the clicks so far. It also serves as the offset in a journal that does not exist.
	made int

	random *rand.Rand
	// linkRanks is nil if every link is as likely as any.
	linkRanks     *rand.Zipf
	popularLinks  int
	placeRanks    *rand.Zipf
	places        []geotest.Place
	referrerRanks *rand.Zipf
	referrers     []string
}

// madeUpClick is a click with what the store is told besides.
type madeUpClick struct {
	clickdata.Click
	code    string
	address netip.Addr
}

func newClickMaker(set dataSet, links []linkName) *clickMaker {
	random := rand.New(rand.NewPCG(1, 2))
	zipf := func(count int) *rand.Zipf { return rand.NewZipf(random, 1.1, 2, uint64(count-1)) }

	m := &clickMaker{
		set:           set,
		links:         links,
		random:        random,
		popularLinks:  min(set.shape.popularLinks, len(links)-1),
		placeRanks:    zipf(cityCount),
		referrerRanks: zipf(referrerCount),
	}
	if m.popularLinks > 0 {
		m.linkRanks = zipf(m.popularLinks)
	}
	for city := range cityCount {
		m.places = append(m.places, placeNumbered(city))
	}
	for site := range referrerCount {
		m.referrers = append(m.referrers, fmt.Sprintf("site-%d.example", site))
	}
	return m
}

// nextBatch makes up the next clicks, as the ingester would hand them over.
func (m *clickMaker) nextBatch(size int) *store.ClickBatch {
	batch := &store.ClickBatch{
		SegmentID: 1,
		Clicks:    make([]clickdata.Click, size),
		Visitors:  make([]visitor.Visitor, size),
	}
	batch.Before.Bytes = int64(m.made)
	for i := range size {
		click := m.nextClick()
		batch.Clicks[i] = click.Click
		batch.Visitors[i].Address = click.address
	}
	batch.After.Bytes = int64(m.made)
	return batch
}

// nextLink returns the index of the link that gets the next click. The first link is the busiest.
func (m *clickMaker) nextLink() int {
	quiet := len(m.links) - 1
	switch {
	case m.made%max(1, m.set.clicks/quietClicks) == 0:
		return quiet
	case m.linkRanks == nil:
		return m.random.IntN(quiet)
	}
	// The popular links lie evenly among all.
	return int(m.linkRanks.Uint64()) * quiet / m.popularLinks
}

// nextClick makes up a click from one of 65,536 addresses.
func (m *clickMaker) nextClick() madeUpClick {
	link := m.nextLink()
	place := m.places[m.placeRanks.Uint64()]
	gap := m.set.shape.length / time.Duration(m.set.clicks)
	at := clicksEndAt.Add(gap*time.Duration(m.made) - m.set.shape.length)

	click := clickdata.Click{
		UnixMicro:     at.UnixMicro(),
		WorkspaceID:   store.DefaultWorkspace,
		LinkID:        m.links[link].ID,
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
			clickdata.Referrer:    m.pick("", m.referrers[m.referrerRanks.Uint64()]),
			clickdata.UTMSource:   words[link%len(words)],
			clickdata.UTMMedium:   m.pick("", "email", "social"),
			clickdata.UTMCampaign: words[link*len(words)/len(m.links)],
		},
	}
	m.made++

	address := netip.AddrFrom4([4]byte{10, byte(m.random.Uint32()), byte(m.random.Uint32()), 1})
	return madeUpClick{Click: click, code: m.links[link].Code, address: address}
}

func (m *clickMaker) pick(values ...string) string { return values[m.random.IntN(len(values))] }

// clicksHeader names the columns that writeCSV writes, nearly as an export does. The last are the traits, in their
// order. Under an export's name link_id, the links' ids would tell an import that the clicks are stored already.
const clicksHeader = "id,code,stored_link,clicked_at,is_bot,is_first," +
	"country,city,referrer,device,browser,os,language,utm_source,utm_medium,utm_campaign"

// writeCSV writes all of the clicks. It finds visitors' first clicks by itself, so that it can check the store.
func (m *clickMaker) writeCSV(ctx context.Context, to io.Writer) error {
	type visit struct {
		linkID  int64
		address [4]byte
	}
	visited := map[visit]bool{}
	var today time.Time

	// The writer keeps its first error, which Flush then returns.
	file := bufio.NewWriterSize(to, 1<<20)
	_, _ = file.WriteString(clicksHeader + "\n")
	for m.made < m.set.clicks && ctx.Err() == nil {
		click := m.nextClick()
		if start := click.At().Truncate(day); !start.Equal(today) {
			today = start
			clear(visited)
		}
		key := visit{linkID: click.LinkID, address: click.address.As4()}
		click.IsFirst = !visited[key]
		visited[key] = true

		_, _ = file.Write(click.appendRow(file.AvailableBuffer()))
	}
	return file.Flush()
}

// appendRow needs no quotes, since no made-up value has a comma.
func (c *madeUpClick) appendRow(row []byte) []byte {
	row = strconv.AppendInt(row, int64(c.SegmentOffset), 10)
	row = append(append(row, ','), c.code...)
	row = strconv.AppendInt(append(row, ','), c.LinkID, 10)
	row = c.At().AppendFormat(append(row, ','), time.RFC3339Nano)
	row = strconv.AppendBool(append(row, ','), c.IsBot)
	row = strconv.AppendBool(append(row, ','), c.IsFirst)
	for _, value := range c.Traits[:clickdata.UTMCampaign+1] {
		row = append(append(row, ','), value...)
	}
	return append(row, '\n')
}
