package browser

import "github.com/maxence-charriere/go-app/v10/pkg/app"

const openDialog = "dialog[open]"

// Address returns the page's path and query.
func Address() string { return app.Window().URL().RequestURI() }

// Origin returns the scheme and host of the page.
func Origin() string { return app.Window().Get("location").Get("origin").String() }

// ReplaceAddress goes to an address without adding to the history.
func ReplaceAddress(address string) {
	window := app.Window()
	window.Get("history").Call("replaceState", nil, "", address)
	// go-app's router remembers the last address, and learns of another only by this event.
	window.Call("dispatchEvent", window.Get("PopStateEvent").New("popstate"))
}

// Reload loads the page again.
func Reload() { app.Window().Get("location").Call("reload") }

// SetTitle names the tab after a page of the app.
func SetTitle(page string) {
	document().Set("title", page+" · Waypost")
}

// Hidden reports whether the tab is out of sight.
func Hidden() bool { return document().Get("hidden").Bool() }

// Find returns the first element that matches a CSS selector, or null.
func Find(selector string) app.Value { return document().Call("querySelector", selector) }

// Matches reports whether any element matches a CSS selector.
func Matches(selector string) bool { return Find(selector).Truthy() }

// HasOpenDialog reports whether a dialog is on screen.
func HasOpenDialog() bool { return Matches(openDialog) }

// ClickAll clicks every element that matches a CSS selector.
func ClickAll(selector string) {
	elements := document().Call("querySelectorAll", selector)
	for i := range elements.Length() {
		elements.Index(i).Call("click")
	}
}

// Focused returns the element that has the keyboard's focus.
func Focused() app.Value { return document().Get("activeElement") }

// Focus moves the keyboard's focus to an element, if it exists.
func Focus(id string) {
	if element := app.Window().GetElementByID(id); element.Truthy() {
		element.Call("focus")
	}
}

// FocusInPlace moves the keyboard's focus to an element, if it exists, without scrolling to it.
func FocusInPlace(id string) {
	if element := app.Window().GetElementByID(id); element.Truthy() {
		options := newObject()
		options.Set("preventScroll", true)
		element.Call("focus", options)
	}
}

// AfterRender runs action once the page shows the component's present state. ctx.Defer alone can run it a frame too
// early, because ctx.Update only joins a queue, which a frame may overtake.
func AfterRender(ctx app.Context, action func(app.Context)) {
	ctx.Dispatch(func(ctx app.Context) { ctx.Defer(action) })
}

// FocusAfterRender moves the keyboard's focus to an element once the next render has put it on the page.
func FocusAfterRender(ctx app.Context, id string) {
	AfterRender(ctx, func(app.Context) { Focus(id) })
}

// FocusInPlaceAfterRender moves the keyboard's focus to an element after the next render, without scrolling to it.
func FocusInPlaceAfterRender(ctx app.Context, id string) {
	AfterRender(ctx, func(app.Context) { FocusInPlace(id) })
}

// Typing reports whether the focus is in a field that takes letters.
func Typing() bool {
	const textFields = "input:not([type=checkbox], [type=radio]), textarea, select"
	focused := Focused()
	return focused.Truthy() && focused.Call("matches", textFields).Truthy()
}

// RepeatedClick reports whether a click is the second or later of a quick series.
func RepeatedClick(click app.Event) bool { return click.Get("detail").Int() > 1 }

// PointerAcross returns where in an element's width an event happened, from 0 to 1.
func PointerAcross(element app.Value, event app.Event) float64 {
	box := element.Call("getBoundingClientRect")
	offset := event.Get("clientX").Float() - box.Get("left").Float()
	width := max(1, box.Get("width").Float())
	return max(0, min(1, offset/width))
}

// CanFullscreen reports whether the page may fill the screen. On an iPhone only videos may.
func CanFullscreen() bool { return document().Get("fullscreenEnabled").Truthy() }

// IsFullscreen reports whether the page fills the screen.
func IsFullscreen() bool { return document().Get("fullscreenElement").Truthy() }

// SetFullscreen enters or leaves full screen. Call it off the UI goroutine, and to enter, in answer to a click.
func SetFullscreen(on bool) {
	// A refusal leaves the page as it is, which the user can see.
	if on {
		_, _ = await(document().Get("documentElement").Call("requestFullscreen"))
	} else if IsFullscreen() {
		_, _ = await(document().Call("exitFullscreen"))
	}
}
