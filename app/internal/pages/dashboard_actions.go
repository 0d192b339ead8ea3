package pages

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/components"
	"github.com/waypost/waypost/app/internal/view"
)

const (
	toastTime = 4 * time.Second
	undoTime  = 12 * time.Second
)

type toast struct {
	serial  int
	message string
	failed  bool
	undo    func()
}

// show leaves a failure up until it is dismissed.
func (d *dashboard) show(next toast) {
	next.serial = d.toast.serial + 1
	d.toast = next
	if next.failed {
		return
	}
	wait := toastTime
	if next.undo != nil {
		wait = undoTime
	}
	d.ctx.After(wait, func(app.Context) {
		if d.toast.serial == next.serial {
			d.dismissToast()
		}
	})
}

func (d *dashboard) dismissToast() { d.toast = toast{serial: d.toast.serial} }

func (d *dashboard) copy(link api.Link) {
	d.ctx.Async(func() {
		result := toast{message: "Copied " + link.Label()}
		if !browser.Copy(link.ShortUrl) {
			result = toast{message: "The browser would not copy. The link is " + link.ShortUrl, failed: true}
		}
		d.ctx.Dispatch(func(app.Context) { d.show(result) })
	})
}

func (d *dashboard) onCreated(link api.Link) {
	d.created = link
	d.load()
}

// onSaved is called off the UI's goroutine.
func (d *dashboard) onSaved(link api.Link) {
	d.ctx.Dispatch(func(app.Context) {
		d.show(toast{message: "Saved /" + link.Code})
		d.load()
	})
}

func (d *dashboard) delete(link api.Link) {
	d.move(func() (api.Link, error) { return d.Client.Delete(d.ctx, link.Id) },
		toast{message: "Moved /" + link.Code + " to the trash", undo: func() { d.restore(link) }})
}

func (d *dashboard) restore(link api.Link) {
	d.move(func() (api.Link, error) { return d.Client.Restore(d.ctx, link.Id) }, toast{message: "Restored /" + link.Code})
}

// move takes a link into or out of the trash.
func (d *dashboard) move(call func() (api.Link, error), success toast) {
	// Left on the button, the focus would pass to the next link's.
	browser.FocusInPlace(listHeadingID)
	components.Request(d.ctx, call, func(link api.Link, err error) {
		if err != nil {
			d.show(toast{message: err.Error(), failed: true})
			return
		}
		if link.Id == d.created.Id {
			d.created = api.Link{}
		}
		d.show(success)
		d.load()
	})
}

func (d *dashboard) filterByTag(tag string) {
	next := d.View.FirstPage()
	next.Tags = view.AddTag(next.Tags, tag)
	d.ctx.Navigate(next.Address())
}
