package transfer

import (
	"context"
	"fmt"
	"iter"
	"runtime/debug"
)

// readAhead yields the values of a sequence, and makes the next one on another goroutine while the caller works on
// the last. That goroutine has ended by the time the caller's loop does. A panic in it goes on in the caller.
func readAhead[Value any](
	ctx context.Context, values func(context.Context) iter.Seq2[Value, error],
) iter.Seq2[Value, error] {
	type result struct {
		value Value
		err   error
	}
	return func(yield func(Value, error) bool) {
		readCtx, stopReading := context.WithCancel(ctx)
		isAbandoned := make(chan struct{})
		results := make(chan result)
		var panicText string

		go func() {
			defer close(results)
			defer func() {
				if cause := recover(); cause != nil {
					panicText = fmt.Sprintf("%v\n%s", cause, debug.Stack())
				}
			}()
			for value, err := range values(readCtx) {
				select {
				case results <- result{value: value, err: err}:
				case <-isAbandoned:
					return
				}
			}
		}()

		defer func() {
			close(isAbandoned)
			stopReading()
			for range results {
				// The loop only waits for the goroutine to close the channel.
			}
			if panicText != "" {
				panic(panicText)
			}
		}()
		for next := range results {
			if !yield(next.value, next.err) {
				return
			}
		}
	}
}
