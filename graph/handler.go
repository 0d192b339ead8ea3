// Package graph serves /graphql: GraphQL over HTTP, and subscriptions over gorilla/websocket.
// The schema files beside it are the promised API; the Go package is not.
//
// A request passes from this package, or from internal/socket, to internal/operation, which checks its limits. gqlgen's
// code in internal/generated then runs it, and calls internal/resolver for each field that needs a service.
package graph

import (
	"log/slog"
	"net/http"

	"github.com/gorilla/websocket"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/waypost/waypost/graph/internal/operation"
	"github.com/waypost/waypost/graph/internal/socket"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// Handler serves /graphql. It stands in for gqlgen's transports,
// whose statuses and close codes depart from the protocols.
type Handler struct {
	gate    apihttp.Gate
	budget  *budget.Budget
	runner  *operation.Runner
	sockets *socket.Server
}

// NewHandler makes a Handler.
func NewHandler(gate apihttp.Gate, memory *budget.Budget, log *slog.Logger) *Handler {
	runner := operation.NewRunner(gate.Services, log)
	return &Handler{
		gate:    gate,
		budget:  memory,
		runner:  runner,
		sockets: socket.NewServer(gate, runner, memory, log),
	}
}

// CloseSockets tells every websocket client to reconnect, and waits until they are gone.
func (h *Handler) CloseSockets() {
	h.sockets.Close()
}

// Subscribers counts the open sockets, and the subscriptions that run on them.
func (h *Handler) Subscribers() (sockets, subscriptions int64) {
	return h.sockets.Subscribers()
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var err error
	// Any other Upgrade header is ignored, because Java's HttpClient offers h2c on every plain request.
	if websocket.IsWebSocketUpgrade(r) {
		err = h.sockets.Serve(w, r)
	} else {
		err = h.serveOperation(w, r)
	}
	if err != nil {
		WriteError(w, r, err)
	}
}

// serveOperation answers a query or a mutation. If it returns an error, it has written nothing.
func (h *Handler) serveOperation(w http.ResponseWriter, r *http.Request) error {
	caller, err := h.gate.Authenticate(r)
	if err != nil {
		return err
	}
	r = r.WithContext(fair.WithWorkspace(r.Context(), caller.WorkspaceID()))
	memory := h.budget.Lease()
	defer memory.Release()

	// A bad request is charged too, and a caller who is over its rate limit is told of that first.
	request, readErr := readRequest(w, r, memory)
	if readErr != nil {
		if err := h.gate.Charge(w.Header(), caller, 0); err != nil {
			return err
		}
		return readErr
	}
	op, errs := h.runner.Prepare(r.Context(), caller, request, memory)
	if err := h.gate.Charge(w.Header(), caller, op.Writes()); err != nil {
		return err
	}
	if errs != nil {
		writeRefusal(w, r, errs)
		return nil
	}

	if op.Kind() == ast.Subscription {
		return models.Errorf(models.BadRequest, "",
			"A subscription needs a websocket at this address, with the sub-protocol graphql-transport-ws.")
	}
	if op.Kind() == ast.Mutation && r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return models.Errorf(models.MethodNotAllowed, "", "Send a mutation by POST.")
	}

	response := op.Run(r.Context())
	write(w, r, statusUnlessUnavailable(w.Header(), http.StatusOK, response.Errors), response)
	return nil
}

// requestFailure is the answer to a request that never ran. It has no member "data", not even a null one.
type requestFailure struct {
	Errors gqlerror.List `json:"errors"`
}

// WriteError answers a request that could not be taken as GraphQL, with the HTTP status of the error.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	status := apihttp.Status(w.Header(), models.AsError(err))
	write(w, r, status, requestFailure{Errors: operation.Errors(err)})
}

// writeRefusal answers a well-formed request whose operation is not valid, or is over a limit.
func writeRefusal(w http.ResponseWriter, r *http.Request, errs gqlerror.List) {
	// GraphQL over HTTP gives any well-formed request a 200 under application/json.
	status := http.StatusOK
	if responseType(r) == graphQLJSON {
		status = http.StatusBadRequest
	}
	write(w, r, statusUnlessUnavailable(w.Header(), status, errs), requestFailure{Errors: errs})
}

// statusUnlessUnavailable returns 503 in place of status if an error is Unavailable, and then sets Retry-After.
// Common clients go by the status alone when they decide whether to retry.
func statusUnlessUnavailable(header http.Header, status int, errs gqlerror.List) int {
	if operation.HasCode(errs, models.Unavailable) {
		return apihttp.Status(header, &models.Error{Code: models.Unavailable})
	}
	return status
}

func write[T any](w http.ResponseWriter, r *http.Request, status int, answer T) {
	apihttp.WriteJSON(w, status, responseType(r)+"; charset=utf-8", answer)
}
