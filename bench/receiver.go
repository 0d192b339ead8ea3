package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
)

// These are the paths of a receiver.
const (
	livePath = "/live"
	deadPath = "/dead"
)

// receiver takes webhook deliveries on loopback. It accepts those to livePath, and fails those to deadPath.
type receiver struct {
	server *httptest.Server
}

func startReceiver() *receiver {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == deadPath {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	return &receiver{server: server}
}

func (r *receiver) close() error {
	r.server.Close()
	return nil
}

// addWebhooks gives a workspace so many webhooks for its clicks and new links, which go to a path of the receiver.
func (r *receiver) addWebhooks(ctx context.Context, workspace client, path string, webhooks int) error {
	document := fmt.Sprintf(`mutation {
		createWebhook(input: {url: %q, events: [LINK_CLICKED, LINK_CREATED]}) { userErrors { message } }
	}`, r.server.URL+path)
	return workspace.caller(ctx, "createWebhook", document, webhooks).runRound()
}
