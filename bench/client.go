package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// client calls an instance's API. It decodes an answer only on request, since that would add to the time measured.
type client struct {
	address string
	key     string
	// cookies is set for a person who signs in, and who has no key.
	cookies http.CookieJar
}

// transport keeps a connection for each of the callers that run at once.
var transport = &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}

// send makes a request, and copies the answer. It fails for a status from 400 on, and follows no redirect.
func (c client) send(ctx context.Context, method, path string, body []byte, answer io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.address+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if c.cookies == nil {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	request.Header.Set("Origin", "http://"+c.address)
	if bytes.HasPrefix(body, []byte("{")) {
		request.Header.Set("Content-Type", "application/json")
	}

	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	sender := http.Client{Transport: transport, Jar: c.cookies, CheckRedirect: stay, Timeout: timeout}
	response, err := sender.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	if response.StatusCode >= http.StatusBadRequest {
		problem, _ := io.ReadAll(io.LimitReader(response.Body, 300)) // The status says enough without it.
		return fmt.Errorf("%s %.80s answered %d %s", method, path, response.StatusCode, problem)
	}
	_, err = io.Copy(answer, response.Body)
	return err
}

// operation encodes a GraphQL request.
func operation[V any](document string, variables V) []byte {
	type request struct {
		Query     string `json:"query"`
		Variables V      `json:"variables"`
	}
	body, err := json.Marshal(request{Query: document, Variables: variables})
	if err != nil {
		panic(err)
	}
	return body
}

// post sends a GraphQL request and returns the answer's body. It fails if that has an error or a user error.
func (c client) post(ctx context.Context, body []byte) ([]byte, error) {
	var buffer bytes.Buffer
	if err := c.send(ctx, http.MethodPost, "/graphql", body, &buffer); err != nil {
		return nil, err
	}

	// The server writes errors before data.
	answer := buffer.Bytes()
	if !bytes.HasPrefix(answer, []byte(`{"data"`)) {
		return nil, fmt.Errorf("/graphql answered %.300s", answer)
	}
	if _, userErrors, found := bytes.Cut(answer, []byte(`"userErrors":[{`)); found {
		return nil, fmt.Errorf("/graphql refused with {%.300s", userErrors)
	}
	return answer, nil
}

// graphQL posts a document that has no variables.
func (c client) graphQL(ctx context.Context, document string) ([]byte, error) {
	return c.post(ctx, operation(document, struct{}{}))
}

// decode posts a document, and returns the data of its answer.
func decode[Data any](ctx context.Context, c client, document string) (Data, error) {
	var response struct{ Data Data }
	answer, err := c.graphQL(ctx, document)
	if err != nil {
		return response.Data, err
	}
	err = json.Unmarshal(answer, &response)
	return response.Data, err
}

// caller returns a contender that posts a document so many times in each round.
func (c client) caller(ctx context.Context, label, document string, calls int) *contender {
	return repeat(label, calls, func() error {
		_, err := c.graphQL(ctx, document)
		return err
	})
}

// newWorkspace makes a workspace, and returns a client with its key.
func (c client) newWorkspace(ctx context.Context) (client, error) {
	const document = `mutation { createWorkspace(input: {name: "Neighbour"}) { apiKeySecret userErrors { message } } }`
	answer, err := c.graphQL(ctx, document)
	return client{address: c.address, key: string(stringAfter(answer, `"apiKeySecret":"`))}, err
}

// openSocket opens a websocket, and sends it some messages.
func (c client) openSocket(ctx context.Context, messages []string) (*websocket.Conn, error) {
	dialer := websocket.Dialer{Subprotocols: []string{"graphql-transport-ws"}}
	header := http.Header{"Authorization": {"Bearer " + c.key}}
	socket, response, err := dialer.DialContext(ctx, "ws://"+c.address+"/graphql", header)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	if err := greet(socket, messages); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

func greet(socket *websocket.Conn, messages []string) error {
	if err := socket.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		return err
	}
	for _, message := range append([]string{`{"type":"connection_init"}`}, messages...) {
		if err := socket.WriteMessage(websocket.TextMessage, []byte(message)); err != nil {
			return err
		}
	}
	return expectMessages(socket, "connection_ack", 1)
}

// subscribeMessages returns the messages that start a subscription so many times.
func subscribeMessages(document string, subscriptions int) []string {
	var messages []string
	for id := range subscriptions {
		payload := operation(document, struct{}{})
		messages = append(messages, fmt.Sprintf(`{"type":"subscribe","id":"%d","payload":%s}`, id, payload))
	}
	return messages
}

// expectMessages reads so many messages, and fails unless all have a type.
func expectMessages(socket *websocket.Conn, kind string, messages int) error {
	for range messages {
		_, message, err := socket.ReadMessage()
		if err != nil {
			return err
		}
		if !strings.Contains(string(message), `"type":"`+kind+`"`) {
			return fmt.Errorf("got %.300s, not %s", message, kind)
		}
	}
	return nil
}

// stringAfter returns the text between a prefix and the next quotation mark.
func stringAfter(answer []byte, prefix string) []byte {
	_, rest, _ := bytes.Cut(answer, []byte(prefix))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return value
}

// stringsAfter is like stringAfter, but for every place at which the prefix stands.
func stringsAfter(answer []byte, prefix string) []string {
	var values []string
	for _, rest := range strings.Split(string(answer), prefix)[1:] {
		value, _, _ := strings.Cut(rest, `"`)
		values = append(values, value)
	}
	return values
}

// listOf writes texts that need no escaping as a list, for both GraphQL and JSON.
func listOf(values []string) string { return `["` + strings.Join(values, `","`) + `"]` }
