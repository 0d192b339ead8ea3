package transfer

import (
	"context"
	"fmt"
	"runtime/debug"
)

// readAhead runs produce in a goroutine of its own, and calls consume with each value that it sends, in order.
// Produce works on the next value while consume has this one. Its send fails once the values are no longer wanted.
//
// Both have ended when readAhead returns. An error of produce comes after the values that it sent before.
func readAhead[Value any](
	ctx context.Context,
	produce func(ctx context.Context, send func(Value) error) error,
	consume func(Value) error,
) error {
	ctx, stop := context.WithCancel(ctx)
	values := make(chan Value)
	send := func(value Value) error {
		select {
		case values <- value:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}

	var produceErr error
	go func() {
		defer close(values)
		// A panic outside the request's own goroutine would end the process.
		defer func() {
			if cause := recover(); cause != nil {
				produceErr = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		produceErr = produce(ctx, send)
	}()
	defer func() {
		stop()
		for range values {
		}
	}()

	for value := range values {
		if err := consume(value); err != nil {
			return err
		}
	}
	return produceErr
}
