package pages

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
	"github.com/waypost/waypost/app/internal/view"
)

const listHeadingID = "list-heading"

// linkList is the page of links on screen. It stays there while the next one loads.
type linkList struct {
	page api.LinkPage
	// shown is the view that page belongs to, and asked is the address of the latest request.
	shown           view.View
	asked           string
	requests        int
	loaded, loading bool
	problem         string
}

// load waits for the feed to have its cursor, or a click in between would be in no count.
func (d *dashboard) load() {
	list, wanted := &d.list, d.View
	list.asked = wanted.Address()
	if d.live.Starts == 0 {
		return
	}
	list.requests++
	list.loading = true
	turn := list.requests
	components.Request(d.ctx, func() (api.LinkPage, error) { return d.Client.Links(d.ctx, wanted) }, func(page api.LinkPage, err error) {
		switch {
		case turn != list.requests:
		case err != nil:
			list.loading, list.problem = false, err.Error()
		case len(page.Nodes) == 0 && wanted.Paged():
			// The page's last link is gone.
			browser.ReplaceAddress(wanted.FirstPage().Address())
		default:
			list.page, list.shown = page, wanted
			list.loaded, list.loading, list.problem = true, false, ""
			d.raiseCounts()
		}
	})
}

// raiseCounts takes the higher count, since either the list or the feed may be the more recent.
func (d *dashboard) raiseCounts() {
	for i := range d.list.page.Nodes {
		link := &d.list.page.Nodes[i]
		link.ClickCount = max(link.ClickCount, d.feed.Count(link.Id))
	}
}

func (d *dashboard) renderList() app.UI {
	list := d.list
	total := components.When(list.loaded && list.problem == "", func() app.UI {
		return components.Tally(list.page.TotalCount, "link")
	})
	return app.Section().ID("list").Class("card list").Aria("labelledby", listHeadingID).Aria("busy", list.loading || !list.loaded).Body(
		app.Header().Body(
			app.H2().ID(listHeadingID).TabIndex(-1).Text(d.heading()),
			app.Span().ID("total").Role("status").Body(total),
		),
		&components.Filters{Client: d.Client, View: d.View},
		d.renderRows(),
		components.When(list.problem == "" && (list.page.PageInfo.HasPreviousPage || list.page.PageInfo.HasNextPage), d.renderPager),
	)
}

func (d *dashboard) renderRows() app.UI {
	list, links := d.list, d.list.page.Nodes
	switch {
	case list.problem != "":
		return components.Empty(components.IconWarning, "The links could not be loaded", list.problem,
			components.Button("").ID("retry").Text("Try again").OnClick(d.retry))
	case d.live.Starts == 0 && d.live.Problem != "":
		return components.Empty(components.IconWarning, "Waiting for the server", d.live.Problem)
	case !list.loaded:
		return app.P().Class("empty").Text("Loading links…")
	case len(links) > 0:
		return app.Ul().Body(app.Range(links).Slice(func(i int) app.UI {
			return &components.LinkRow{Link: links[i], Actions: d.actions}
		}))
	case list.shown.Filtered():
		unfiltered := view.View{Trash: list.shown.Trash, Order: list.shown.Order}
		return components.Empty(components.IconSearch, "No links match", "Try another search, or fewer tags.",
			app.A().ID("clear-filters").Class("button").Href(unfiltered.Address()).Text("Clear filters"))
	case list.shown.Trash:
		return components.Empty(components.IconTrash, "The trash is empty", "A deleted link waits here, with its code and clicks, until you restore it.")
	default:
		return components.Empty(components.IconLink, "No links yet", "Paste a long address above to make the first.")
	}
}

// retry starts from the first page, since a cursor in the address may be what failed.
func (d *dashboard) retry(app.Context, app.Event) {
	if d.View.Paged() {
		browser.ReplaceAddress(d.View.FirstPage().Address())
	} else {
		d.load()
	}
}

func (d *dashboard) renderPager() app.UI {
	info := d.list.page.PageInfo
	return app.Nav().Class("pager").Aria("label", "Pages").Body(
		components.Button("").ID("previous-page").Text("Previous").Disabled(!info.HasPreviousPage).
			OnClick(func(app.Context, app.Event) { d.turnPage("", d.list.page.PageInfo.StartCursor) }),
		components.Button("").ID("next-page").Text("Next").Disabled(!info.HasNextPage).
			OnClick(func(app.Context, app.Event) { d.turnPage(d.list.page.PageInfo.EndCursor, "") }),
	)
}

func (d *dashboard) turnPage(after, before string) {
	next := d.list.shown
	next.After, next.Before = after, before
	d.ctx.Navigate(next.Address())
	browser.FocusInPlace(listHeadingID)
	app.Window().ScrollToID("list")
}
