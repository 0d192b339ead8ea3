// Package rest serves /v1, as openapi.yaml describes it. Its field names are the GraphQL ones in snake case.
//
// routes.go gives each route a handler. Every rule lives in a service, and a handler only translates, in four steps:
//
//  1. It reads the request into the service's input, with readQuery or readWrite.
//  2. It calls one method of a service.
//  3. It takes memory for an answer that can be large, with take.
//  4. It writes the result with answer. An error that it returns instead is written as a problem.
package rest

import (
	"net/http"
	"strings"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// Estimates of memory, on the generous side.
const (
	// linkBytes is taken for each link that a call can read or write, before it does.
	linkBytes = 4 << 10
	// answerCopies counts what was read, the buffers that its answer passes through, and their spare room.
	answerCopies = 5
)

// Handler serves the routes under /v1 that need a key.
type Handler struct {
	apihttp.Gate
	Budget *budget.Budget
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h.serve(w, r); err != nil {
		WriteProblem(w, err)
	}
}

// serve answers a request. If it returns an error, it has written nothing.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request) error {
	pattern, id := matchPath(r.URL.Path)
	if pattern == "" {
		return models.Errorf(models.NotFound, "", "There is no such route. The reference is at /v1/docs.")
	}
	caller, err := h.Authenticate(r)
	if err != nil {
		return err
	}

	c := &call{
		Gate:   h.Gate,
		w:      w,
		r:      r.WithContext(fair.WithWorkspace(r.Context(), caller.WorkspaceID())),
		caller: caller,
		memory: h.Budget.Lease(),
		id:     id,
	}
	defer c.memory.Release()
	runErr := c.run(pattern)

	// A call that failed before it was charged pays too, and a caller who is over its rate limit is told of that first.
	if err := c.charge(1); err != nil {
		return err
	}
	return runErr
}

// call is one request whose caller is known.
type call struct {
	apihttp.Gate
	w      http.ResponseWriter
	r      *http.Request
	caller access.Caller
	memory *budget.Lease
	// id is the path's {id}.
	id string
	// isCharged is true once the call owes nothing more to its caller's rate limit.
	isCharged bool
}

// run checks the method, the scope and the rate limit, and then calls the route's handler.
func (c *call) run(pattern string) error {
	route := findRoute(pattern, c.r.Method)
	if route == nil {
		return RefuseMethod(c.w.Header(), methodsOf(pattern)...)
	}
	if route.scope != scopeOfQuery {
		if err := c.caller.Needs(route.scope); err != nil {
			return err
		}
	}

	switch route.price {
	case oneUnit:
		if err := c.charge(1); err != nil {
			return err
		}
	case free:
		c.isCharged = true
	case perLink:
		// The handler charges when it has read the body.
	}

	if err := c.take(linkBytes); err != nil {
		return err
	}
	return route.handle(c)
}

// charge takes the call's units from its caller's rate limit. It does nothing the second time.
func (c *call) charge(links int) error {
	if c.isCharged {
		return nil
	}
	c.isCharged = true
	return c.Charge(c.w.Header(), c.caller, links)
}

// take takes memory from the budget until the call ends.
func (c *call) take(bytes int) error {
	return c.memory.Take(c.r.Context(), bytes)
}

// answer writes a JSON body. It always returns nil, so that a handler can end with it.
func answer[T any](c *call, status int, body T) error {
	apihttp.WriteJSON(c.w, status, "application/json", body)
	return nil
}

// RefuseMethod sets the Allow header, and returns the error that goes with it.
func RefuseMethod(header http.Header, allowed ...string) error {
	list := strings.Join(allowed, ", ")
	header.Set("Allow", list)
	return models.Errorf(models.MethodNotAllowed, "", "This route answers only %s.", list)
}
