// Package yourls serves /yourls-api.php, for the extensions and scripts that were written for YOURLS.
// It only translates between YOURLS's API and the link service.
package yourls

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/models"
)

// These are generous estimates of the memory that a call takes from the budget.
const (
	// linkBytes is taken for each link that a call can read or write, before it does.
	linkBytes = 4 << 10
	// responseFactor covers the links that were read and their response, where an escaped character takes six bytes.
	responseFactor = 10
)

// Serves reports whether a path is the API's. It allows a doubled slash, as from a client whose setting ends in one.
func Serves(path string) bool {
	return strings.TrimLeft(path, "/") == "yourls-api.php"
}

// Handler serves the API.
type Handler struct {
	apihttp.Gate
	Budget *budget.Budget
}

// call is one request with a valid key.
type call struct {
	params params
	links  *link.Service
	caller access.Caller
	memory *budget.Lease
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	memory := h.Budget.Lease()
	defer memory.Release()

	req := newRequest(r)
	result, err := h.serve(r.Context(), w, req, memory)
	if err != nil {
		result = errorResponse(w.Header(), err)
	}
	writeResponse(w, &req.params, result)
}

// WriteError refuses a request in the format that it asks for.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	req := newRequest(r)
	_ = req.readStartOfBody() // The body is read only for the format, which has a default.
	writeResponse(w, &req.params, errorResponse(w.Header(), err))
}

func (h *Handler) serve(
	ctx context.Context, w http.ResponseWriter, req *request, memory *budget.Lease,
) (*response, error) {
	// HEAD is refused too, since it must not make a link.
	if req.http.Method != http.MethodGet && req.http.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		return nil, models.Errorf(models.MethodNotAllowed, "", "This route answers only GET and POST.")
	}
	if err := req.readStartOfBody(); err != nil {
		return nil, err
	}

	caller, err := h.authenticate(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := h.Charge(w.Header(), caller, 1); err != nil {
		return nil, err
	}

	ctx = fair.WithWorkspace(ctx, caller.WorkspaceID())
	req.http = req.http.WithContext(ctx)
	if err := req.readRestOfBody(w, memory); err != nil {
		return nil, err
	}
	if !req.params.hasSafeCallback() {
		const cause = "may have only ASCII letters, digits and _ $ . and up to %d of them"
		return nil, invalidParameter("callback", cause, maxCallbackLength)
	}
	if err := memory.Take(ctx, linkBytes); err != nil {
		return nil, err
	}

	c := &call{params: req.params, links: h.Links, caller: caller, memory: memory}
	return c.run(ctx)
}

// authenticate goes only by the parameters. A cookie must not count, since any page can make a browser send this GET.
func (h *Handler) authenticate(ctx context.Context, req *request) (access.Caller, error) {
	key := strings.TrimSpace(cmp.Or(req.params.signature, req.params.password))
	if key == "" && req.hasMoreBody {
		const message = "The body is too large; the limit is 8 MiB, with the signature in its first %d KiB."
		return access.Caller{}, models.Errorf(models.TooLarge, "", message, maxAnonymousBodyBytes>>10)
	}
	if key == "" {
		const message = "Please log in: send a Waypost API key as signature, in the query or a form."
		return access.Caller{}, models.Errorf(models.Unauthenticated, "", message)
	}

	credentials := access.Credentials{Authorization: "Bearer " + key, Address: h.AddressOf(req.http)}
	caller, err := h.Access.Authenticate(ctx, credentials)
	if err != nil {
		return access.Caller{}, withLoginAdvice(err, &req.params)
	}
	return caller, nil
}

// withLoginAdvice adds a hint to the refusal of a key, if the client has used another of YOURLS's ways to log in.
func withLoginAdvice(err error, params *params) error {
	apiErr := models.AsError(err)
	if apiErr.Code != models.Unauthenticated {
		return err
	}

	var advice string
	switch {
	case params.signature == "":
		advice = " The password must be a Waypost API key, with any user name."
	case params.timestamp != "":
		advice = " A time-limited signature cannot be checked, since Waypost keeps only hashes of its keys: " +
			"send the key itself as signature."
	}
	return models.Errorf(models.Unauthenticated, "", "%s%s", apiErr.Message, advice)
}

// invalidParameter returns a validation error whose message is the parameter's name, followed by the cause.
func invalidParameter(name, cause string, args ...any) error {
	return models.Errorf(models.Invalid, name, name+" "+cause, args...)
}
