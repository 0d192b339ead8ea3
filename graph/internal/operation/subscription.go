package operation

import (
	"context"
	"encoding/json"
	"unique"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/waypost/waypost/graph/internal/resolver"
	"github.com/waypost/waypost/internal/memo"
	"github.com/waypost/waypost/models"
)

// Subscription is a running subscription. Its transport calls Wait and Deliver in turn.
type Subscription struct {
	source resolver.Source
	// render has gqlgen execute the query for the event that the source was last offered.
	render func() *graphql.Response
	// selection is equal for all subscriptions that render an event to the same JSON.
	selection unique.Handle[string]
	rendered  renderCache
}

// Subscribe starts a subscription. Once it returns, no later event can be missed.
// requestBytes is the size of the client's message, by which the subscription's memory is estimated.
func (o *Operation) Subscribe(ctx context.Context, requestBytes int) (*Subscription, gqlerror.List) {
	// This runs the subscription's resolver, which sets the call's Source unless it fails or is skipped.
	respond, ctx := o.dispatch(ctx)
	if o.call.Source == nil {
		response := respond(ctx)
		if response != nil && len(response.Errors) > 0 {
			return nil, response.Errors
		}
		return nil, Errors(models.Errorf(models.Invalid, "", "The subscription selects nothing."))
	}

	if err := o.call.Memory.Keep(ctx, subscriptionBytes+requestBytes*bytesPerQueryByte); err != nil {
		return nil, Errors(err)
	}
	return &Subscription{
		source:    o.call.Source,
		render:    func() *graphql.Response { return respond(ctx) },
		selection: unique.Make(o.selection()),
		rendered:  o.runner.rendered,
	}, nil
}

// Wait returns when Deliver may have something to do.
func (s *Subscription) Wait(ctx context.Context) error {
	return s.source.Wait(ctx)
}

// Deliver reads the next events, and calls send with each one's response as JSON. send must not change the text.
func (s *Subscription) Deliver(ctx context.Context, send func([]byte)) error {
	return s.source.Read(ctx, func(event resolver.Event) error {
		text, err := s.response(event)
		if err != nil {
			return err
		}
		send(text)
		return nil
	})
}

// response returns an event's JSON, and renders it only if no subscription with the same selection has done so.
func (s *Subscription) response(event resolver.Event) ([]byte, error) {
	key := renderKey{event: event, selection: s.selection}
	if text, isRendered := s.rendered.Get(key); isRendered {
		return text, nil
	}

	s.source.Offer(event)
	response := s.render()
	if response == nil {
		// gqlgen gives no response once the subscription's context has ended.
		return nil, context.Canceled
	}
	text, err := json.Marshal(response)
	if err != nil {
		return nil, err
	}
	s.rendered.Set(key, text)
	return text, nil
}

// selection returns the query, with those of its variables that could switch a field on or off and are true.
// Filters and cursors are left out, so that subscribers who differ only in them share their work.
func (o *Operation) selection() string {
	text := o.context.OperationName + " " + o.context.RawQuery
	for _, variable := range o.context.Operation.VariableDefinitions {
		if isSwitch(variable.Type) && o.context.Variables[variable.Variable] == true {
			text += "\x00" + variable.Variable
		}
	}
	return text
}

// isSwitch reports whether a variable could be the argument of @skip or @include. No other variable can change an
// event's JSON, as long as no field under a subscription takes an argument. A test checks that none does.
func isSwitch(variableType *ast.Type) bool {
	return variableType.NamedType == "Boolean"
}

const (
	renderCacheBytes = 4 << 20
	// renderEntryBytes is the estimated memory of an entry and its event, without their long texts.
	renderEntryBytes = 1024
)

// renderCache lets a thousand subscribers with one query cost one execution for each event.
type renderCache = memo.Cache[renderKey, []byte]

type renderKey struct {
	event     resolver.Event
	selection unique.Handle[string]
}

func newRenderCache() renderCache {
	return memo.NewWeighed(renderCacheBytes, weighRendered)
}

// weighRendered counts the key too, because it keeps its event and its query in memory.
func weighRendered(key renderKey, text []byte) int {
	size := renderEntryBytes + len(text) + len(key.selection.Value())
	if link := key.event.Subject(); link != nil {
		size += len(link.DestinationURL)
	}
	return size
}
