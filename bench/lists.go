package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/waypost/waypost/models"
)

// pageFields are what the admin app asks of a page of links.
const pageFields = `
	totalCount
	pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
	nodes { id code shortUrl destinationUrl title tags clickCount createdAt }`

// deepPages is how many pages of 1,000 links lie before the deep page.
const deepPages = 20

// list is the links with a tag, or all of them, in an order.
type list struct {
	order string
	tag   string
}

// document asks for a page, which some arguments of the field links choose.
func (l list) document(paging, fields string) string {
	var filter string
	if l.tag != "" {
		filter = fmt.Sprintf(`tagsAll: [%q]`, l.tag)
	}
	return fmt.Sprintf(`{ links(orderBy: %s, filter: {%s}, %s) { %s } }`, l.order, filter, paging, fields)
}

// measureLists finds the slowest page of each order, with and without a tag, and compares it with the plainest page.
func (b *benchmark) measureLists(ctx context.Context) error {
	for _, shape := range []shape{campaignShape, popularShape} {
		server, err := b.sharedInstance(ctx, b.largeSize(shape))
		if err != nil {
			return err
		}
		if shape == campaignShape {
			if err := b.measureFirstMostClicked(ctx, server); err != nil {
				return err
			}
		}
		for _, order := range []string{"NEWEST", "OLDEST", "MOST_CLICKED"} {
			// The other two orders do not depend on the clicks.
			if shape == popularShape && order != "MOST_CLICKED" {
				continue
			}
			if err := b.measureOrder(ctx, server, order); err != nil {
				return err
			}
		}
	}
	return nil
}

// measureFirstMostClicked times the call that loads what this order keeps in memory.
func (b *benchmark) measureFirstMostClicked(ctx context.Context, server *instance) error {
	first := server.api.caller(ctx, "the first call", list{order: "MOST_CLICKED"}.document("first: 50", pageFields), 1)
	if err := first.runRound(); err != nil {
		return err
	}

	b.report.add(row{
		figure: "A process's first page by `MOST_CLICKED`",
		values: samples{first.results[0].took.Seconds() * 1000},
		unit:   " ms",
		detail: count(server.set.links) + " links",
	})
	return nil
}

func (b *benchmark) measureOrder(ctx context.Context, server *instance, order string) error {
	const callsForEachPage = 3
	var pages []*contender
	for _, tag := range []string{"", campaignTag, commonTag, batchTag, rareTag} {
		links := list{order: order, tag: tag}
		places, err := server.api.findPages(ctx, links)
		if err != nil {
			return fmt.Errorf("%+v: %w", links, err)
		}
		for _, place := range places {
			label := "the " + place.name + " page"
			if tag != "" {
				label += " of the tag `" + tag + "`"
			}
			document := links.document(place.paging, pageFields)
			pages = append(pages, server.api.caller(ctx, label, document, callsForEachPage))
		}
	}

	plainest := list{order: "NEWEST"}.document("first: 50", pageFields)
	base := server.api.caller(ctx, "the plainest page", plainest, callsPerRound)
	if err := interleave(b.rounds, append(pages, base)...); err != nil {
		return err
	}

	slowest := slices.MinFunc(pages, byRate)
	figure := fmt.Sprintf("The slowest of %d pages by `%s`, against the first by `NEWEST`: %s",
		len(pages), order, server.set.shape.title)
	result := timeRow(figure, slowest, base, atMost(5))
	result.detail += ", " + slowest.label
	b.report.add(result)
	return nil
}

// pagePlace is a page of a list, with the arguments that ask for it.
type pagePlace struct {
	name   string
	paging string
}

// findPages returns those of a list's first, second, deep and last pages that it has.
func (c client) findPages(ctx context.Context, links list) ([]pagePlace, error) {
	places := []pagePlace{{name: "first", paging: "first: 50"}, {name: "last", paging: "last: 50"}}

	second, err := c.cursorAfter(ctx, links, models.DefaultPageSize, 1)
	if err != nil || second == "" {
		return places, err
	}
	places = append(places, pagePlace{name: "second", paging: "after: " + second})

	deep, err := c.cursorAfter(ctx, links, 1000, deepPages)
	if err != nil || deep == "" {
		return places, err
	}
	return append(places, pagePlace{name: "deep", paging: "after: " + deep}), nil
}

// cursorAfter pages through a list, and returns the last cursor that has links after it, in quotation marks.
// It returns the empty string if one page holds the whole list.
func (c client) cursorAfter(ctx context.Context, links list, pageSize, pages int) (string, error) {
	type page struct {
		Links struct{ PageInfo models.PageInfo }
	}

	var cursor string
	for range pages {
		paging := fmt.Sprintf("first: %d, after: %s", pageSize, cmp.Or(cursor, "null"))
		data, err := decode[page](ctx, c, links.document(paging, "pageInfo { hasNextPage endCursor }"))
		if err != nil {
			return "", err
		}
		info := data.Links.PageInfo
		if info.EndCursor == nil {
			return "", errors.New("a page is empty")
		}
		if !info.HasNextPage {
			break
		}
		cursor = strconv.Quote(*info.EndCursor)
	}
	return cursor, nil
}
