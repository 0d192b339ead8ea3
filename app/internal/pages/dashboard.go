package pages

import (
	"context"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
	"github.com/waypost/waypost/app/internal/live"
	"github.com/waypost/waypost/app/internal/view"
	"github.com/waypost/waypost/models"
)

// feedPace is the least time between two renders of the feed, however fast clicks come.
const feedPace = 150 * time.Millisecond

// dashboard is the signed-in screen: the form, the list and the feed.
type dashboard struct {
	app.Compo
	Client    *api.Client
	View      view.View
	OnSignOut func()

	ctx     app.Context
	stop    context.CancelFunc
	feed    *live.Feed
	live    live.Snapshot
	list    linkList
	actions *components.RowActions

	created, editing api.Link
	edits            int
	toast            toast
}

// CompoID implements app.DismountEnforcer, so that nothing of one key's session reaches the next.
func (d *dashboard) CompoID() string { return d.Client.Key }

func (d *dashboard) OnInit() {
	d.feed, d.stop = live.NewFeed(), func() {}
	d.actions = &components.RowActions{
		Copy: d.copy, Delete: d.delete, Restore: d.restore, FilterByTag: d.filterByTag,
		Edit: func(link api.Link) { d.editing, d.edits = link, d.edits+1 },
	}
}

func (d *dashboard) OnMount(ctx app.Context) {
	ctx.Context, d.stop = context.WithCancel(ctx.Context)
	d.ctx = ctx
	browser.SetTitle(d.heading())

	follower := &live.Follower{
		Client: d.Client,
		Feed:   d.feed,
		Dial:   func() live.Socket { return browser.Dial(api.Path, live.Protocol) },
	}
	ctx.Async(func() {
		if api.HasCode(follower.Run(ctx), models.Unauthenticated) {
			follower.Client.OnRefused()
		}
	})
	ctx.Async(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-d.feed.Changed():
				ctx.Dispatch(d.onFeed)
				time.Sleep(feedPace)
			}
		}
	})
}

func (d *dashboard) OnDismount() { d.stop() }

func (d *dashboard) OnUpdate(app.Context) {
	if d.View.Address() != d.list.asked {
		browser.SetTitle(d.heading())
		d.load()
	}
}

func (d *dashboard) onFeed(app.Context) {
	before := d.live
	d.live = d.feed.Snapshot()
	recovered := d.live.Status == live.Connected && before.Status != live.Connected && d.list.problem != ""
	if d.live.Starts != before.Starts || recovered {
		d.load()
	}
	d.raiseCounts()
}

func (d *dashboard) heading() string {
	if d.View.Trash {
		return "Trash"
	}
	return "Links"
}

func (d *dashboard) Render() app.UI {
	return app.Div().Body(
		d.renderTopBar(),
		app.Main().Class("dashboard").DataSet("trash", d.View.Trash).Body(
			app.H1().Class("visually-hidden").Text("Waypost admin"),
			&components.CreateForm{Client: d.Client, Created: d.created, OnCreated: d.onCreated, OnCopy: d.copy},
			&components.ClickFeed{Feed: d.live},
			d.renderList(),
		),
		components.When(d.editing.Id != "", func() app.UI {
			return &components.EditDialog{
				Client: d.Client, Link: d.editing, Opening: d.edits,
				OnSaved: d.onSaved, OnClose: func() { d.editing = api.Link{} },
			}
		}),
		&components.Toast{Message: d.toast.message, Failed: d.toast.failed, Undo: d.toast.undo, OnDismiss: d.dismissToast},
	)
}

func (d *dashboard) renderTopBar() app.UI {
	tab := func(label, path string, current bool) app.UI {
		link := app.A().Href(path).Text(label)
		if current {
			link = link.Aria("current", "page")
		}
		return link
	}
	return app.Header().Class("top-bar").Body(
		components.Brand(),
		app.Nav().Body(tab("Links", view.LinksPath, !d.View.Trash), tab("Trash", view.TrashPath, d.View.Trash)),
		components.Button("quiet").ID("sign-out").Text("Sign out").OnClick(func(app.Context, app.Event) { d.OnSignOut() }),
	)
}
