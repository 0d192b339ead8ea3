package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
)

const (
	subscribers = 1000
	feedRate    = 100
	feedSeconds = 10
	feedQuery   = `subscription { clicks { cursor node { id at isBot referrer link { id shortUrl clickCount } } } }`
	// The stalled subscriber opens this many subscriptions and reads none, so its buffers fill within seconds.
	stalledSubscriptions = 100
)

func measureFeed(ctx context.Context, r *rig, results *report) error {
	sockets := make([]*websocket.Conn, 0, subscribers+1)
	defer func() {
		for _, socket := range sockets {
			_ = socket.Close() // The measurement is over.
		}
	}()
	for i := range subscribers + 1 {
		count := 1
		if i == subscribers {
			count = stalledSubscriptions
		}
		socket, err := r.small.subscribe(ctx, count)
		if err != nil {
			return err
		}
		sockets = append(sockets, socket)
	}

	delays, digests := make([]samples, subscribers), make([]uint32, subscribers)
	group, ctx := errgroup.WithContext(ctx)
	for i, socket := range sockets[:subscribers] {
		group.Go(func() (err error) {
			delays[i], digests[i], err = receive(socket, feedRate*feedSeconds)
			return err
		})
	}
	group.Go(func() error {
		_, err := r.pace(ctx, r.small.address, 1, feedRate, feedSeconds*time.Second)
		return err
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("a subscriber missed clicks: %w", err)
	}
	if len(slices.Compact(digests)) > 1 {
		return errors.New("subscribers got different clicks")
	}
	all := slices.Concat(delays...)
	results.add("Click to subscriber, p99: 1,000 subscribers and a stalled one, 100 clicks/s", samples{all.quantile(0.99)}, " ms", atMost(250),
		fmt.Sprintf("median %s ms; all %s messages came", number(all.median()), number(float64(len(all)))))
	return r.small.measurePeak("Memory with those subscribers", target{}, results)
}

// subscribe returns when the subscriptions are in place, which the answer to a ping shows.
func (in *instance) subscribe(ctx context.Context, count int) (*websocket.Conn, error) {
	dialer := websocket.Dialer{Subprotocols: []string{"graphql-transport-ws"}}
	socket, response, err := dialer.DialContext(ctx, "ws://"+in.address+"/graphql", http.Header{"Authorization": {"Bearer " + in.key}})
	if err != nil {
		return nil, err
	}
	messages := []string{`{"type":"connection_init"}`}
	for id := range count {
		messages = append(messages, fmt.Sprintf(`{"type":"subscribe","id":"%d","payload":{"query":%q}}`, id, feedQuery))
	}
	err = errors.Join(response.Body.Close(), socket.SetReadDeadline(time.Now().Add(time.Minute)))
	for _, message := range append(messages, `{"type":"ping"}`) {
		err = errors.Join(err, socket.WriteMessage(websocket.TextMessage, []byte(message)))
	}
	for _, want := range []string{"connection_ack", "pong"} {
		if _, message, readErr := socket.ReadMessage(); !bytes.Contains(message, []byte(want)) {
			return nil, errors.Join(fmt.Errorf("got %q, not %s", message, want), readErr, socket.Close())
		}
	}
	return socket, err
}

// receive returns each click's delay in milliseconds, and a digest of the ids in order. It fails on a repeat.
func receive(socket *websocket.Conn, clicks int) (delays samples, digest uint32, err error) {
	var message bytes.Buffer
	var lastID []byte
	for len(delays) < clicks {
		_, reader, err := socket.NextReader()
		if err == nil {
			message.Reset()
			_, err = message.ReadFrom(reader)
		}
		if err != nil {
			return nil, 0, err
		}
		// Decoding all the JSON would take more of the machine than the server does.
		id := valueAfter(message.Bytes(), `"node":{"id":"`)
		at, err := time.Parse(time.RFC3339Nano, string(valueAfter(message.Bytes(), `"at":"`)))
		if err != nil || bytes.Equal(id, lastID) {
			return nil, 0, fmt.Errorf("%s is no new click", message.Bytes())
		}
		delays, digest, lastID = append(delays, time.Since(at).Seconds()*1000), crc32.Update(digest, crc32.IEEETable, id), append(lastID[:0], id...)
	}
	return delays, digest, nil
}

func valueAfter(message []byte, prefix string) []byte {
	_, rest, _ := bytes.Cut(message, []byte(prefix))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return value
}
