package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waypost/waypost/internal/testkit/apitest"
	"github.com/waypost/waypost/internal/testkit/seeded"
	"github.com/waypost/waypost/models"
)

type tagPage struct {
	Nodes    []models.Tag
	PageInfo models.PageInfo
}

func listTags(c *apitest.Client, arguments object) tagPage {
	return apitest.Result[tagPage](c, `query($first: Int, $after: String, $search: String) {
		result: tags(first: $first, after: $after, search: $search) { nodes { name linkCount } pageInfo { hasNextPage hasPreviousPage endCursor } } }`, arguments)
}

func TestTagsAndSearchAreLiteralInAnyLetterCase(t *testing.T) {
	w := start(t)
	tags := []string{"50%", "500", "a,b", "a", "a_b", "axb", "C++", "C", "Größe", `a\b`}
	for i, tag := range tags {
		w.MustCreate(
			object{
				"destinationUrl": "tel:1",
				"code":           "n" + strconv.Itoa(i),
				"tags":           []string{tag},
				"title":          "«" + tag + "»",
			},
		)
	}
	for i, tag := range tags {
		code := "n" + strconv.Itoa(i)
		equalList(
			t,
			"tag "+tag,
			w.Links(object{"filter": object{"tagsAll": []string{strings.ToUpper(tag)}}}).Codes(),
			code,
		)
		equalList(
			t,
			"title "+tag,
			w.Links(object{"filter": object{"search": "«" + strings.ToUpper(tag) + "»"}}).Codes(),
			code,
		)
	}
	equalList(t, "50%", w.Links(object{"filter": object{"search": "50%"}}).Codes(), "n0")
	equalList(t, "a code", w.Links(object{"filter": object{"search": "N3"}}).Codes(), "n3")
	equal(t, "a destination", w.Links(object{"filter": object{"search": "TEL:"}}).TotalCount, len(tags))
	equalList(t, "across two fields", w.Links(object{"filter": object{"search": "n3Xtel"}}).Codes())
	equal(
		t,
		"tag search",
		apitest.JSON(listTags(w.Client, object{"search": "%"}).Nodes),
		`[{"Name":"50%","LinkCount":1}]`,
	)

	var names []string
	for page := (tagPage{PageInfo: models.PageInfo{HasNextPage: true}}); page.PageInfo.HasNextPage; {
		page = listTags(w.Client, object{"first": 3, "after": page.PageInfo.EndCursor})
		equal(t, "has a previous page", page.PageInfo.HasPreviousPage, len(names) > 0)
		for _, tag := range page.Nodes {
			names = append(names, tag.Name)
		}
	}
	equalList(t, "tag pages", names, "50%", "500", "a", "a,b", `a\b`, "a_b", "axb", "C", "C++", "Größe")
}

func TestEveryPageAgreesWithAPlainListInMemory(t *testing.T) {
	w := start(t)
	all := fillWithVariedLinks(w)
	someTags := rapid.SliceOfN(rapid.SampledFrom([]string{"t2", "t3", "t5", "unused"}), 0, 2)
	seeded.Check(t, 2, func(t *rapid.T) {
		filter := models.LinkFilter{
			Search:  new(rapid.SampledFrom([]string{"", "", "1", "c2"}).Draw(t, "search")),
			Deleted: new(rapid.IntRange(0, 4).Draw(t, "trash") == 4),
		}
		for name, list := range []*[]string{&filter.TagsAll, &filter.TagsAny, &filter.TagsNone} {
			if rapid.IntRange(0, 2).Draw(t, "uses list "+strconv.Itoa(name)) == 2 {
				*list = someTags.Draw(t, "tags")
			}
		}
		filter.CreatedAfter = new(
			all[rapid.IntRange(0, 10).Draw(t, "from")].CreatedAt.Add(-time.Duration(rapid.IntRange(0, 1).Draw(t, "lead")) * time.Hour).
				In(time.FixedZone("", 20700)),
		)
		arguments := object{
			"orderBy": rapid.SampledFrom([]string{"NEWEST", "OLDEST", "MOST_CLICKED"}).Draw(t, "order"),
			"filter": object{
				"tagsAll":      filter.TagsAll,
				"tagsAny":      filter.TagsAny,
				"tagsNone":     filter.TagsNone,
				"search":       filter.Search,
				"deleted":      filter.Deleted,
				"createdAfter": filter.CreatedAfter,
			},
		}
		want := plainList(all, filter, arguments["orderBy"])
		whole := w.Links(arguments)
		if !slices.Equal(whole.Codes(), want) || whole.TotalCount != len(want) {
			t.Fatalf("got %v of %d, want %v", whole.Codes(), whole.TotalCount, want)
		}

		from, until := rapid.IntRange(0, len(want)).
			Draw(t, "after"),
			len(
				want,
			)-rapid.IntRange(0, len(want)).
				Draw(t, "before")
		if from > 0 {
			arguments["after"] = whole.Edges[from-1].Cursor
		}
		if until < len(want) {
			arguments["before"] = whole.Edges[until].Cursor
		}
		size, between := rapid.IntRange(0, 8).Draw(t, "size"), want[from:max(from, until)]
		wantPage, wantPrevious, wantNext := between[:min(size, len(between))], from > 0, size < len(between)
		if rapid.Bool().Draw(t, "backward") {
			arguments["last"] = size
			wantPage, wantPrevious, wantNext = between[max(0, len(between)-size):], size < len(
				between,
			), until < len(
				want,
			)
		} else {
			arguments["first"] = size
		}
		if page := w.Links(
			arguments,
		); !slices.Equal(page.Codes(), wantPage) || page.PageInfo.HasPreviousPage != wantPrevious ||
			page.PageInfo.HasNextPage != wantNext {
			t.Fatalf(
				"got %v %+v, want %v with previous %v and next %v",
				page.Codes(),
				page.PageInfo,
				wantPage,
				wantPrevious,
				wantNext,
			)
		}
	})
}

// fillWithVariedLinks returns them oldest first. Several share a creation time or a click count.
func fillWithVariedLinks(w *waypost) (all []*models.Link) {
	for batch := range 8 {
		var inputs []object
		for i := batch * 5; i < batch*5+5; i++ {
			tags := slices.DeleteFunc(
				[]string{"t2", "t3", "t5"},
				func(tag string) bool { return i%int(tag[1]-'0') != 0 },
			)
			inputs = append(inputs, object{"destinationUrl": somewhere, "code": "c" + strconv.Itoa(i), "tags": tags})
		}
		for _, payload := range w.CreateMany(inputs) {
			all = append(all, payload.Link)
		}
	}
	for i, link := range all {
		clicks := []int64{0, 2, 0, 11, 2, 9, 0}[i%7]
		for range clicks {
			w.Visit(link.Code)
		}
		if link.ClickCount = clicks; i%4 == 1 {
			link.DeletedAt = w.Delete(object{"id": link.ID}).Link.DeletedAt
		}
	}
	for _, link := range all {
		w.WaitForClicks(link.ID, link.ClickCount)
	}
	return all
}

func plainList(oldestFirst []*models.Link, f models.LinkFilter, order any) []string {
	links := slices.DeleteFunc(slices.Clone(oldestFirst), func(link *models.Link) bool {
		has := func(tag string) bool { return slices.Contains(link.Tags, tag) }
		return slices.ContainsFunc(f.TagsAll, func(tag string) bool { return !has(tag) }) ||
			len(f.TagsAny) > 0 && !slices.ContainsFunc(f.TagsAny, has) || slices.ContainsFunc(f.TagsNone, has) ||
			!strings.Contains(
				link.Code,
				*f.Search,
			) || (link.DeletedAt != nil) != *f.Deleted || !link.CreatedAt.After(*f.CreatedAfter)
	})
	if order != "OLDEST" {
		slices.Reverse(links)
	}
	if order == "MOST_CLICKED" {
		slices.SortStableFunc(links, func(a, b *models.Link) int { return cmp.Compare(b.ClickCount, a.ClickCount) })
	}
	codes := []string{}
	for _, link := range links {
		codes = append(codes, link.Code)
	}
	return codes
}

func TestAReaderAtTheEndOfTheListMissesNoLinkThatIsBeingAdded(t *testing.T) {
	w := start(t)
	replicas := []*waypost{w, w.replica()}
	const writers, each = 6, 25
	written := make(chan []bool)
	go func() {
		written <- together(writers, func(i int) bool {
			for range each {
				replicas[i%2].Create(object{"destinationUrl": somewhere})
			}
			return true
		})
	}()
	var forward, backward []string
	var after, before *string
	for writing := true; ; {
		select {
		case <-written:
			writing = false
		default:
		}
		next, previous := w.Links(
			object{"orderBy": "OLDEST", "first": 7, "after": after},
		), w.Links(
			object{"last": 7, "before": before},
		)
		forward, backward = append(forward, next.Codes()...), append(previous.Codes(), backward...)
		after, before = cmp.Or(next.PageInfo.EndCursor, after), cmp.Or(previous.PageInfo.StartCursor, before)
		if !writing && len(next.Edges)+len(previous.Edges) == 0 {
			break
		}
	}
	newestFirst := w.Links(object{"first": 1000}).Codes()
	slices.Reverse(forward)
	equal(t, "links", len(newestFirst), writers*each)
	equalList(t, "paged forward", forward, newestFirst...)
	equalList(t, "paged backward", backward, newestFirst...)
	equal(t, "the default page", len(w.Links(nil).Edges), 50)
}

func TestASearchThroughTheIndexFindsOnlyTheWholeText(t *testing.T) {
	w := start(t)
	inputs := []object{
		{"destinationUrl": somewhere, "code": "whole", "title": "The Harlequin's 50%"},
		{"destinationUrl": somewhere, "code": "parts", "title": "uin qui equ leq rle arl har 50%"},
	}
	for i := range 300 {
		inputs = append(inputs, object{"destinationUrl": somewhere + "harvest/" + strconv.Itoa(i)})
	}
	w.CreateMany(inputs)
	apitest.Eventually(t, "the server has indexed the links", func() bool {
		return w.count(`SELECT count(*) FROM search_blocks`) > 0
	})
	for _, text := range []string{"harlequin", "HARLEQUIN'S 50%"} {
		equalList(t, text, w.Links(object{"filter": object{"search": text}}).Codes(), "whole")
	}
}

func TestCreatedBeforeLeavesOutThatMoment(t *testing.T) {
	w := start(t)
	w.link("a", "t")
	b := w.link("b", "t")
	equalList(t, "all", w.Links(object{"filter": object{"createdBefore": b.CreatedAt}}).Codes(), "a")
	equalList(
		t,
		"tagged",
		w.Links(object{"filter": object{"createdBefore": b.CreatedAt, "tagsAny": []string{"t"}}}).Codes(),
		"a",
	)
}

func TestABadArgumentToAListIsNamed(t *testing.T) {
	w := start(t)
	w.link("a")
	byAge := w.Links(nil).PageInfo.EndCursor
	for _, c := range []struct {
		arguments    object
		field, cause string
	}{
		{object{"first": 1001}, "first", "the limit is 1000"},
		{object{"last": -1}, "last", "negative"},
		{object{"first": 1 << 40}, "first", "32 bits"},
		{object{"first": 1.5}, "first", "Int"},
		{object{"first": 1, "last": 1}, "last", "together"},
		{object{"after": "nonsense"}, "after", "not a cursor"},
		{object{"before": byAge, "orderBy": "MOST_CLICKED"}, "before", "not a cursor"},
		{object{"orderBy": "oldest"}, "orderBy", "OLDEST"},
		{object{"filter": object{"search": "\x00"}}, "search", "NUL"},
		{object{"filter": object{"tagsNone": []string{"\x00"}}}, "tagsNone", "NUL"},
		{object{"filter": object{"createdAfter": "2026-03-01"}}, "createdAfter", "RFC 3339"},
		{object{"filter": object{"createdBefore": "0000-01-01T00:00:00Z"}}, "createdBefore", "years"},
		{object{"filter": object{"serach": "a"}}, "serach", "unknown field"},
	} {
		fault := w.GraphQL(apitest.LinksQuery, c.arguments).FirstError()
		failed(t, fault, "BAD_USER_INPUT", c.cause)
		equal(t, "field", fault.Extensions.Field, c.field)
	}
	equal(
		t,
		"since the year 1",
		w.Links(object{"filter": object{"createdAfter": "0001-01-01T00:00:00Z"}}).TotalCount,
		1,
	)
}
