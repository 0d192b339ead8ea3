package components

import (
	"slices"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/app/internal/browser"
	"github.com/waypost/waypost/app/internal/view"
	"github.com/waypost/waypost/models"
)

// Filters searches, filters and orders a list, by changing the page's address.
type Filters struct {
	app.Compo
	Client *api.Client
	View   view.View

	ctx app.Context
	// A search moves from typed, after a pause, to requested, and then to applied in the address.
	typed, requested, applied string
	typedTag                  string
	keystrokes                int
}

// OnMount implements app.Mounter.
func (f *Filters) OnMount(ctx app.Context) {
	f.ctx = ctx
	f.OnUpdate(ctx)
}

// OnUpdate implements app.Updater. It follows an address that changed by other means, such as Back.
func (f *Filters) OnUpdate(app.Context) {
	if f.View.Search == f.applied {
		return
	}
	f.applied = f.View.Search
	if f.applied != f.requested {
		f.typed, f.requested = f.applied, f.applied
	}
}

// Render implements app.Composer.
func (f *Filters) Render() app.UI {
	return app.Div().Class("filters").Role("search").Body(
		&Field{
			ID: "search", Type: "search", Label: "Search", HideLabel: true,
			Placeholder: "Search code, title or destination", Value: f.typed, OnInput: f.onSearch,
		},
		&TagField{
			ID: "tag-filter", Label: "Filter by tag", HideLabel: true, Placeholder: "Filter by tag",
			Client: f.Client, Tags: f.View.Tags, Typed: f.typedTag, OnChange: f.onTags,
		},
		&Select{
			ID: "order", Label: "Order", HideLabel: true, Value: string(f.View.Order), OnChange: f.onOrder,
			Choices: []Choice{
				{string(models.OrderNewest), "Newest"},
				{string(models.OrderOldest), "Oldest"},
				{string(models.OrderMostClicked), "Most clicked"},
			},
		},
	)
}

func (f *Filters) onSearch(typed string) {
	f.typed = typed
	f.keystrokes++
	turn := f.keystrokes
	f.ctx.After(typingPause, func(app.Context) {
		next := f.View.FirstPage()
		next.Search = strings.TrimSpace(f.typed)
		if turn != f.keystrokes || next.Search == f.applied {
			return
		}
		// One search is one step of the history, however often it is refined.
		if f.applied == "" {
			f.ctx.Navigate(next.Address())
		} else {
			browser.ReplaceAddress(next.Address())
		}
		f.requested = next.Search
	})
}

func (f *Filters) onTags(tags []string, typed string) {
	f.typedTag = typed
	if !slices.Equal(tags, f.View.Tags) {
		f.View.Tags = tags
		f.ctx.Navigate(f.View.FirstPage().Address())
	}
}

func (f *Filters) onOrder(order string) {
	f.View.Order = models.LinkOrder(order)
	f.ctx.Navigate(f.View.FirstPage().Address())
}
