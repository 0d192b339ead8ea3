package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// measureLatency compares the p99 of redirects with the bare handler's, at half of Waypost's highest rate.
func (b *benchmark) measureLatency(ctx context.Context) error {
	server, err := b.sharedInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}
	rival, err := b.startRival(ctx, bareRival, server)
	if err != nil {
		return err
	}

	if b.topRate == 0 {
		result, err := b.waypostContender(ctx, server).run()
		if err != nil {
			return err
		}
		b.topRate = result.rate()
	}

	load := pacedLoad{links: server.links, connections: visitorConnections, rate: b.topRate / 2, length: b.roundTime}
	visitBare := func() (roundResult, error) { return b.visitAtRate(ctx, rival.address, load) }
	visitWaypost := func() (roundResult, error) { return b.visitAtRate(ctx, server.address, load) }
	bare := &contender{label: "bare", run: visitBare}
	waypost := &contender{
		label: "Waypost",
		run:   func() (roundResult, error) { return server.runUntilDone(ctx, visitWaypost) },
	}
	if err := interleave(b.rounds, bare, waypost); err != nil {
		return err
	}

	p99 := func(result roundResult) float64 { return result.p99 }
	bareP99 := bare.each(p99)
	waypostP99 := waypost.each(p99)
	b.report.add(row{
		figure: "Redirect p99 at half our top rate, against the bare handler",
		values: waypostP99.over(bareP99),
		unit:   "×",
		target: atMost(2),
		detail: fmt.Sprintf("%s ms against %s ms, at %s/s",
			number(waypostP99.median()), number(bareP99.median()), number(load.rate)),
	})
	return nil
}

// pacedLoad is a load at a fixed rate, which wrk cannot make.
type pacedLoad struct {
	links       []linkName
	connections int
	// rate is the requests a second of all connections together.
	rate   float64
	length time.Duration
}

// interval is the time between two requests of one connection.
func (l pacedLoad) interval() time.Duration {
	return time.Duration(float64(l.connections) / l.rate * float64(time.Second))
}

// visitAtRate asks a server for random links, and measures the p99 of the waits.
func (b *benchmark) visitAtRate(ctx context.Context, address string, load pacedLoad) (roundResult, error) {
	start := time.Now().Add(50 * time.Millisecond)
	waitsByConnection := make([]samples, load.connections)

	group, ctx := errgroup.WithContext(ctx)
	for i := range load.connections {
		// The connections' requests are spread evenly over each interval.
		firstDue := start.Add(load.interval() * time.Duration(i) / time.Duration(load.connections))
		group.Go(func() error {
			waits, err := b.visitOnSchedule(ctx, address, load, firstDue)
			waitsByConnection[i] = waits
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return roundResult{}, err
	}

	waits := slices.Concat(waitsByConnection...)
	visits := int64(len(waits))
	return roundResult{sent: visits, answered: visits, took: load.length, p99: waits.quantile(0.99)}, nil
}

// visitOnSchedule makes one connection's share of a load, and returns each wait in milliseconds.
func (b *benchmark) visitOnSchedule(
	ctx context.Context, address string, load pacedLoad, firstDue time.Time,
) (samples, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(firstDue.Add(load.length + timeout)); err != nil {
		return nil, err
	}

	interval := load.interval()
	waits := make(samples, load.length/interval)
	buffer := make([]byte, 0, 4096)
	for i := range waits {
		// A request that is overdue because the last answer was late has been waiting since it was due.
		began := firstDue.Add(time.Duration(i) * interval)
		if early := time.Until(began); early > 0 {
			time.Sleep(early)
			began = time.Now()
		}

		code := load.links[rand.IntN(len(load.links))].Code
		headers := b.visitors[rand.IntN(len(b.visitors))]
		if err := visitOnce(conn, buffer, code, headers); err != nil {
			return nil, err
		}
		waits[i] = time.Since(began).Seconds() * 1000
	}
	return waits, nil
}

// visitOnce sends one request and reads its redirect. It allocates nothing, so that it takes little from the server.
func visitOnce(conn net.Conn, buffer []byte, code, headers string) error {
	request := buffer[:0]
	for _, part := range []string{"GET /", code, " HTTP/1.1\r\nHost: localhost\r\n", headers, "\r\n"} {
		request = append(request, part...)
	}
	if _, err := conn.Write(request); err != nil {
		return err
	}

	const statusLine = "HTTP/1.1 302"
	answer := buffer[:0]
	for !bytes.HasSuffix(answer, []byte("\r\n\r\n")) {
		count, err := conn.Read(answer[len(answer):cap(answer)])
		if err != nil {
			return err
		}
		answer = answer[:len(answer)+count]
		if len(answer) >= len(statusLine) && !bytes.HasPrefix(answer, []byte(statusLine)) {
			return fmt.Errorf("/%s answered %q", code, answer)
		}
	}
	return nil
}
