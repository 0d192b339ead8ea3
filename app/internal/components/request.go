package components

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// Request runs call off the UI's goroutine, then done on it, then renders.
// It drops the result if the element that ctx belongs to has left the page.
func Request[T any](ctx app.Context, call func() (T, error), done func(T, error)) {
	ctx.Async(func() {
		result, err := call()
		ctx.Dispatch(func(app.Context) { done(result, err) })
	})
}
