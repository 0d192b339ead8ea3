package main

import (
	"context"
	"fmt"
	"net"
)

// openConnections is just under the most that a server accepts.
const openConnections = 16_000

// measureConnections compares the memory that visitors take who leave their connections open.
func (b *benchmark) measureConnections(ctx context.Context) error {
	server, err := b.freshInstance(ctx, b.fewLinks())
	if err != nil {
		return err
	}
	rival, err := b.startRival(ctx, bareRival, server)
	if err != nil {
		return err
	}

	ours, err := b.growthWithOpenConnections(ctx, server.process, server.links)
	if err != nil {
		return err
	}
	bare, err := b.growthWithOpenConnections(ctx, rival, server.links)
	if err != nil {
		return err
	}

	visitors := count(b.scaled(openConnections))
	b.report.add(row{
		figure: "Memory for " + visitors + " visitors who leave their connections open, against the bare handler",
		values: samples{ours / bare},
		unit:   "×",
		target: atMost(1),
		detail: fmt.Sprintf("%s MB more than when idle, against %s MB", number(ours), number(bare)),
	})
	return nil
}

// growthWithOpenConnections visits a server once on each of many connections, and returns its added memory in MB.
func (b *benchmark) growthWithOpenConnections(ctx context.Context, server *process, links []linkName) (float64, error) {
	before, err := readMegabytes(server.pid(), residentMemory)
	if err != nil {
		return 0, err
	}

	buffer := make([]byte, 0, 4096)
	for i := range b.scaled(openConnections) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.address)
		if err != nil {
			return 0, err
		}
		defer conn.Close()
		if err := visitOnce(conn, buffer, links[i%len(links)].Code, b.visitors[i%len(b.visitors)]); err != nil {
			return 0, err
		}
	}

	pause(ctx, b.roundTime)
	after, err := readMegabytes(server.pid(), residentMemory)
	return after - before, err
}
