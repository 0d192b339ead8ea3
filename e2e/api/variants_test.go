package api

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/waypost/waypost/internal/testkit/apitest"
)

func TestTenThousandVisitorsSplitSeventyThirtyAndKeepTheirVariant(t *testing.T) {
	const visitors, lanes = 10_000, 8
	w := start(t, behindAProxy)
	other := w.replica()
	link := w.linkWith(
		"a",
		object{"variants": []object{variantTo("most", 70), variantTo("none", 0), variantTo("some", 30)}},
	)
	guests := []guest{w.guest(), other.guest()}
	endings := make([]string, visitors)
	together(lanes, func(lane int) bool {
		for i := lane; i < visitors; i += lanes {
			endings[i] = ending(guests[0].with("X-Forwarded-For", nthAddress(i)).get("a"))
			// HEAD answers alike, and leaves the counts alone.
			equal(
				t,
				"on the other replica",
				ending(guests[1].with("X-Forwarded-For", nthAddress(i)).send(http.MethodHead, "a", "")),
				endings[i],
			)
		}
		return true
	})
	counts := map[string]int{}
	for _, answer := range endings {
		counts[answer]++
	}
	most, some := counts["302 most"], counts["302 some"]
	// Two points are 4.4 standard deviations, so chance fails this once in 80,000 runs.
	if most+some != visitors || most < 6800 || most > 7200 {
		t.Errorf("the split is %v", counts)
	}
	t.Logf("the split is %d to %d", most, some)
	w.counted(
		link,
		"breakdown(by: VARIANT) { value clicks }",
		fmt.Sprintf("{breakdown:[{value:%smost,clicks:%d},{value:%[1]ssome,clicks:%[3]d}]}", somewhere, most, some),
	)

	w.edit(link, object{"variants": []object{variantTo("most", 80), variantTo("some", 20)}})
	for i, before := range endings[:100] {
		if before == "302 most" {
			guests[0].with("X-Forwarded-For", nthAddress(i)).gets("a", before)
		}
	}
}

func TestStatsByRuleVariantAndChannelAreTheSameFromTheHeadFromBlocksAndFromDaySums(t *testing.T) {
	h := newHistory(start(t))
	link := h.linkWith("a", object{
		"rules": []object{
			ruleTo("ios?utm_source=store", object{"platforms": "IOS", "name": "Größe"}),
			ruleTo("de", object{"languages": "de"}),
		},
		"variants": object{"destinationUrl": somewhere, "weight": 1, "name": "Only"},
	})
	began, g := time.Now().Add(-time.Microsecond), h.guest()
	for _, path := range []string{"a?qr=1", "a?x&qr=1", "a?qr=10", "a"} {
		g.with("User-Agent", iPhone).get(path)
	}
	g.with("Accept-Language", "de").get("a")
	g.get("a?qr=1")
	g.get("a")
	g.with("User-Agent", chatApp).get("a?qr=1")
	// What a click was counted under outlasts the rule.
	h.edit(link, object{"rules": nil, "variants": nil})
	h.WaitForClicks(link.ID, 7)
	apitest.Eventually(t, "the bot is counted", func() bool { return h.totals(nil).BotClicks == 1 })
	h.seal()

	const fields = ` { clicks scans r: breakdown(by: RULE) { value clicks } v: breakdown(by: VARIANT) { value clicks } c: breakdown(by: CHANNEL) { value clicks } }`
	const want = "{clicks:7,scans:3,r:[{value:Größe,clicks:4},{value:null,clicks:2},{value:language de,clicks:1}]," +
		"v:[{value:null,clicks:5},{value:Only,clicks:2}],c:[{value:link,clicks:4},{value:qr,clicks:3}]}"
	raggedRange := fmt.Sprintf(`from: %q, to: %q`, began.Format(time.RFC3339Nano), time.Now().Format(time.RFC3339Nano))
	for _, arguments := range []string{`filter: {}`, `filter: {linkIds: ["` + link.ID + `"]}`, raggedRange, `filter: {dimensions: {dimension: CHANNEL, values: ["QR", "link"]}}`} {
		reads(t, h.Client, `stats(`+arguments+`)`+fields, want)
	}
	reads(t, h.Client, `stats(filter: {includeBots: true}) { clicks scans }`, "{clicks:8,scans:4}")
	reads(
		t,
		h.Client,
		`stats(filter: {dimensions: {dimension: RULE, values: "Größe"}}) { clicks scans breakdown(by: UTM_SOURCE) { value } }`,
		"{clicks:4,scans:2,breakdown:[{value:store}]}",
	)
	reads(
		t,
		h.Client,
		`stats(filter: {dimensions: [{dimension: VARIANT, values: [null]}, {dimension: CHANNEL, values: "link"}]}) { clicks scans }`,
		"{clicks:3,scans:0}",
	)
	reads(
		t,
		h.Client,
		`clicks(first: 3) { edges { node { rule variant } } }`,
		"{edges:[{node:{rule:null,variant:Only}},{node:{rule:null,variant:Only}},{node:{rule:language de,variant:null}}]}",
	)
	h.expire(tomorrow())
	reads(t, h.Client, `stats`+fields, want)
}
