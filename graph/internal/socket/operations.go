package socket

import (
	"context"
	"encoding/json"
	"runtime/debug"

	"github.com/gorilla/websocket"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/waypost/waypost/graph/internal/operation"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// start begins the operation in a message, and leaves its results to a worker.
// It returns once a subscription is in place, so the answer to a later ping proves to the client that it is.
func (s *session) start(ctx context.Context, received message) {
	id := received.ID
	if s.protocol == legacy {
		// In the legacy protocol, an id that is used again replaces its operation.
		s.stop(id)
	}
	request, isAccepted := s.accept(received)
	if !isAccepted {
		return
	}

	memory := s.server.budget.Lease()
	ctx, cancel := context.WithCancel(fair.WithWorkspace(ctx, s.caller.WorkspaceID()))
	sendResults, errs := s.prepare(ctx, received, request, memory)
	if errs != nil {
		cancel()
		memory.Release()
		s.refuseOperation(id, errs)
		return
	}

	s.mu.Lock()
	s.running[string(id)] = cancel
	s.mu.Unlock()

	s.workers.Go(func() {
		defer s.recoverPanic(ctx)
		defer memory.Release()

		err := sendResults()
		s.end(ctx, id, err)
	})
}

// accept decodes the request in a message. If the socket may not start it, accept tells the client and returns false.
func (s *session) accept(received message) (operation.Request, bool) {
	var request operation.Request
	if s.caller == nil {
		s.conn.close(closeUnauthorized, "Unauthorized")
		return request, false
	}
	if !received.hasID() || operation.Decode(received.Payload, &request) != nil || request.Query == "" {
		s.conn.close(closeBadRequest, "An operation needs an id, and a payload with a query")
		return request, false
	}

	s.mu.Lock()
	_, isDuplicate := s.running[string(received.ID)]
	isFull := len(s.running) >= maxOperations
	s.mu.Unlock()

	if isDuplicate {
		s.conn.close(closeDuplicateID, "A subscriber for this id already exists")
		return request, false
	}
	if isFull {
		err := models.Errorf(models.Invalid, "",
			"Too many subscriptions are open on this socket; the limit is %d.", maxOperations)
		s.sendErrors(received.ID, operation.Errors(err))
		return request, false
	}
	return request, true
}

// prepare checks a request, charges it, and subscribes if it is a subscription.
// It returns the function that runs the operation and sends its results.
func (s *session) prepare(
	ctx context.Context,
	received message,
	request operation.Request,
	memory *budget.Lease,
) (func() error, gqlerror.List) {
	if err := apihttp.CheckJSON(ctx, received.Payload, memory); err != nil {
		return nil, operation.Errors(err)
	}

	// A bad operation is charged too, and a caller who is over its rate limit is told of that first.
	op, errs := s.server.runner.Prepare(ctx, *s.caller, request, memory)
	if _, err := s.server.gate.Access.Charge(*s.caller, op.Writes()); err != nil {
		return nil, operation.Errors(err)
	}
	if errs != nil {
		return nil, errs
	}

	if op.Kind() != ast.Subscription {
		return func() error { return s.sendResponse(ctx, received.ID, op) }, nil
	}
	subscription, errs := op.Subscribe(ctx, len(received.Payload)+len(received.ID))
	if errs != nil {
		return nil, errs
	}
	return func() error { return s.sendEvents(ctx, received.ID, subscription) }, nil
}

// refuseOperation sends an operation's errors. In an outage it closes the socket instead,
// because clients retry after a close, but never after an error.
func (s *session) refuseOperation(id []byte, errs gqlerror.List) {
	if operation.HasCode(errs, models.Unavailable) {
		s.conn.close(websocket.CloseTryAgainLater, unavailableReason)
		return
	}
	s.sendErrors(id, errs)
}

// sendResponse runs a query or a mutation, and sends its one response unless it has been stopped.
func (s *session) sendResponse(ctx context.Context, id []byte, op *operation.Operation) error {
	text, err := json.Marshal(op.Run(ctx))
	if err != nil {
		return err
	}
	return s.conn.sendBatch(ctx, s.protocol.next, id, func(send func([]byte)) error {
		send(text)
		return nil
	})
}

// sendEvents sends a subscription's events, a page at a time, until it fails or is stopped.
func (s *session) sendEvents(ctx context.Context, id []byte, subscription *operation.Subscription) error {
	s.server.subscriptions.Add(1)
	defer s.server.subscriptions.Add(-1)

	deliver := func(send func([]byte)) error { return subscription.Deliver(ctx, send) }
	for {
		if err := subscription.Wait(ctx); err != nil {
			return err
		}
		if err := s.conn.sendBatch(ctx, s.protocol.next, id, deliver); err != nil {
			return err
		}
	}
}

// end tells the client that an operation has completed or failed. It says nothing of one that was stopped.
func (s *session) end(ctx context.Context, id []byte, err error) {
	// The id is freed first, because the client may use it again as soon as it is told.
	s.mu.Lock()
	// The id of an operation that was stopped can already belong to another.
	wasRunning := ctx.Err() == nil && s.stopLocked(id)
	s.mu.Unlock()

	if !wasRunning {
		return
	}
	if err != nil {
		s.sendErrors(id, operation.Errors(err))
		return
	}
	s.conn.send(typeComplete, id, nil)
}

// stop cancels an operation and frees its id. It reports whether the operation was running.
func (s *session) stop(id []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stopLocked(id)
}

func (s *session) stopLocked(id []byte) bool {
	cancel, isRunning := s.running[string(id)]
	if !isRunning {
		return false
	}
	cancel()
	delete(s.running, string(id))
	return true
}

func (s *session) sendErrors(id []byte, errs gqlerror.List) {
	payload, err := json.Marshal(errs)
	if err != nil {
		s.conn.close(websocket.CloseInternalServerErr, "Internal error")
		return
	}
	s.conn.send(typeError, id, payload)
}

// recoverPanic keeps a panic in an operation's goroutine from ending the process, as net/http does for a request's.
func (s *session) recoverPanic(ctx context.Context) {
	if cause := recover(); cause != nil {
		s.server.log.ErrorContext(ctx, "a websocket operation panicked", "cause", cause, "stack", string(debug.Stack()))
		s.conn.close(websocket.CloseInternalServerErr, "Internal error")
	}
}
