package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
)

const (
	subscribers = 1000
	feedRate    = 100
	feedQuery   = `subscription { clicks { cursor node { id at isBot referrer link { id shortUrl clickCount } } } }`
	// The stalled subscriber opens this many subscriptions and reads none, so its buffers fill within seconds.
	stalledSubscriptions = 100
)

// subscriber is a socket, and what it has received.
type subscriber struct {
	socket *websocket.Conn
	// delays has the time from each click to its arrival, in milliseconds.
	delays samples
	// digest is a checksum of the clicks' ids, in their order.
	digest uint32
}

// measureFeed times the way from a click to each of many subscribers, beside one subscriber that reads nothing.
func (b *benchmark) measureFeed(ctx context.Context) error {
	server, err := b.freshInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}

	var readers []*subscriber
	for range b.scaled(subscribers) {
		socket, err := server.api.subscribe(ctx, feedQuery, 1)
		if err != nil {
			return err
		}
		defer socket.Close()
		readers = append(readers, &subscriber{socket: socket})
	}
	stalled, err := server.api.subscribe(ctx, feedQuery, stalledSubscriptions)
	if err != nil {
		return err
	}
	defer stalled.Close()

	length := time.Duration(b.rounds) * b.roundTime
	load := pacedLoad{links: server.links, connections: 1, rate: feedRate, length: length}
	group, ctx := errgroup.WithContext(ctx)
	for _, reader := range readers {
		group.Go(func() error { return reader.receive(int(load.length / load.interval())) })
	}
	group.Go(func() error {
		_, err := b.visitAtRate(ctx, server.address, load)
		return err
	})
	if err := group.Wait(); err != nil {
		return fmt.Errorf("a subscriber missed clicks: %w", err)
	}

	var delays samples
	for _, reader := range readers {
		if reader.digest != readers[0].digest {
			return errors.New("subscribers got different clicks")
		}
		delays = append(delays, reader.delays...)
	}

	b.report.add(row{
		figure: "Click to subscriber, p99: " + count(len(readers)) + " subscribers and a stalled one, 100 clicks/s",
		values: samples{delays.quantile(0.99)},
		unit:   " ms",
		target: atMost(250),
		detail: fmt.Sprintf("median %s ms; all %s messages came", number(delays.median()), count(len(delays))),
	})
	return b.measurePeakMemory(server, "Memory with those subscribers", target{})
}

// subscribe opens a socket with so many subscriptions, and returns when they are in place.
func (c client) subscribe(ctx context.Context, document string, subscriptions int) (*websocket.Conn, error) {
	// The answer to the ping shows that the server has dealt with all messages before it.
	messages := append(subscribeMessages(document, subscriptions), `{"type":"ping"}`)
	socket, err := c.openSocket(ctx, messages)
	if err != nil {
		return nil, err
	}
	if err := expectMessages(socket, "pong", 1); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

// receive reads so many clicks. It fails if one comes twice in a row.
func (s *subscriber) receive(clicks int) error {
	var message bytes.Buffer
	var lastID []byte
	for range clicks {
		_, reader, err := s.socket.NextReader()
		if err != nil {
			return err
		}
		message.Reset()
		if _, err := message.ReadFrom(reader); err != nil {
			return err
		}

		// Decoding all the JSON would take more of the machine than the server does.
		id := stringAfter(message.Bytes(), `"node":{"id":"`)
		at, err := time.Parse(time.RFC3339Nano, string(stringAfter(message.Bytes(), `"at":"`)))
		if err != nil || bytes.Equal(id, lastID) {
			return fmt.Errorf("%s is no new click", message.Bytes())
		}

		s.delays = append(s.delays, time.Since(at).Seconds()*1000)
		s.digest = crc32.Update(s.digest, crc32.IEEETable, id)
		lastID = append(lastID[:0], id...)
	}
	return nil
}
