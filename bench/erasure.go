package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// maxProportion is the most that work in proportion to its data may grow by when that data grows tenfold.
const maxProportion = 12

// erasedTag is the name that the common tag gets before its links are erased.
const erasedTag = "over"

const isErasedSQL = `
	SELECT NOT EXISTS (SELECT FROM erasures WHERE is_pending)
		AND NOT EXISTS (SELECT FROM search_edits WHERE is_erased)
		AND NOT EXISTS (SELECT FROM unreclaimed WHERE due_since IS NOT NULL)`

// erasure is what it cost to retag, delete and erase the links with the common tag.
type erasure struct {
	cost
	links int
	// bytesBefore and bytesAfter are the database's size.
	bytesBefore float64
	bytesAfter  float64
	waits       neighbourWaits
}

// measureErasure retags, deletes and erases a third of a campaign's links, at both sizes.
func (b *benchmark) measureErasure(ctx context.Context) error {
	usual, err := b.erase(ctx, b.usualSize(campaignShape))
	if err != nil {
		return err
	}
	large, err := b.erase(ctx, b.largeSize(campaignShape))
	if err != nil {
		return err
	}

	sizes := count(large.links) + " links against " + count(usual.links)
	b.report.add(
		row{
			figure: "Retagging, deleting and erasing: time for " + sizes,
			values: samples{large.took.Seconds() / usual.took.Seconds()},
			unit:   "×",
			target: atMost(maxProportion),
			detail: number(large.took.Seconds()) + " s against " + number(usual.took.Seconds()) + " s",
		},
		row{
			figure: "The same: WAL",
			values: samples{large.walBytes / usual.walBytes},
			unit:   "×",
			target: atMost(maxProportion),
			detail: number(large.walBytes/1e6) + " MB against " + number(usual.walBytes/1e6) + " MB, with " +
				number(large.wholePages) + " and " + number(usual.wholePages) + " whole pages",
		},
		row{
			figure: "The database after the larger erasure, against before",
			values: samples{large.bytesAfter / large.bytesBefore},
			unit:   "×",
			target: atMost(1),
			detail: number(large.bytesAfter/1e6) + " MB against " + number(large.bytesBefore/1e6) + " MB",
		},
		large.waits.row("that erasure"),
	)
	return nil
}

func (b *benchmark) erase(ctx context.Context, set dataSet) (erasure, error) {
	server, err := b.freshInstance(ctx, set)
	if err != nil {
		return erasure{}, err
	}
	neighbour, err := b.newNeighbour(ctx, server)
	if err != nil {
		return erasure{}, err
	}

	result := erasure{links: (set.links + 2) / 3}
	result.bytesBefore, err = b.databaseBytes(ctx, server.name)
	if err != nil {
		return result, err
	}
	keptClicks, err := server.clicksOfOtherLinks(ctx)
	if err != nil {
		return result, err
	}

	b.progress("erasing " + count(result.links) + " links")
	result.waits, err = neighbour.waitsDuring(ctx, func() (err error) {
		result.cost, err = b.costOf(ctx, server, func() error { return server.eraseCommonTag(ctx) })
		return err
	})
	if err != nil {
		return result, err
	}

	left, err := server.api.countClicks(ctx)
	if err != nil {
		return result, err
	}
	if left != keptClicks {
		return result, fmt.Errorf("%d clicks are left, not %d", left, keptClicks)
	}
	if err := server.vacuum(ctx); err != nil {
		return result, err
	}
	result.bytesAfter, err = b.databaseBytes(ctx, server.name)
	return result, err
}

// clicksOfOtherLinks counts the clicks that the erasure must leave.
func (in *instance) clicksOfOtherLinks(ctx context.Context) (int64, error) {
	data, err := decode[struct{ All, Tagged dashboard }](ctx, in.api, `{
		all: stats(filter: {includeBots: true}) { clicks }
		tagged: stats(filter: {includeBots: true, tags: ["`+commonTag+`"]}) { clicks }
	}`)
	return data.All.Clicks - data.Tagged.Clicks, err
}

// eraseCommonTag returns when nothing is left of the links and their clicks, and their room is given back.
func (in *instance) eraseCommonTag(ctx context.Context) error {
	err := untilDone(ctx, func(ctx context.Context) (bool, error) {
		answer, err := in.api.graphQL(ctx, `mutation {
			renameTag(input: {name: "`+commonTag+`", newName: "`+erasedTag+`"}) { isComplete userErrors { message } }
		}`)
		return strings.Contains(string(answer), `"isComplete":false`), err
	})
	if err != nil {
		return err
	}
	if err := untilDone(ctx, in.deletePage); err != nil {
		return err
	}
	if _, err := in.api.graphQL(ctx, `mutation { emptyTrash { userErrors { message } } }`); err != nil {
		return err
	}

	// The server would begin this only within a minute.
	if err := untilDone(ctx, in.store.PurgeSearchIndex); err != nil {
		return err
	}
	return waitUntil(ctx, "the erasure's background work is done", func() (bool, error) {
		// The question is asked seldom, so that it takes little from that work.
		pause(ctx, 50*time.Millisecond)
		var isDone bool
		err := in.db.QueryRow(ctx, isErasedSQL).Scan(&isDone)
		return isDone, err
	})
}

// deletePage moves up to 1,000 of the renamed links to the trash.
func (in *instance) deletePage(ctx context.Context) (hasMore bool, err error) {
	answer, err := in.api.graphQL(ctx, `{ links(first: 1000, filter: {tagsAll: ["`+erasedTag+`"]}) { nodes { id } } }`)
	ids := stringsAfter(answer, `"id":"`)
	if err != nil || len(ids) == 0 {
		return false, err
	}
	return true, in.api.deleteLinks(ctx, ids)
}

func (c client) deleteLinks(ctx context.Context, ids []string) error {
	_, err := c.graphQL(ctx, `mutation {
		deleteLinks(input: {ids: `+listOf(ids)+`}) { userErrors { message } results { userErrors { message } } }
	}`)
	return err
}
