package store

import (
	"context"
	"errors"

	"github.com/uptrace/bun"
)

var (
	// ErrBehind means that a standby lacks a change or a click that the primary has.
	ErrBehind = errors.New("it is behind the primary")
	// ErrAhead means that a standby shows a click whose commit still waits for the synchronous standby.
	// The primary would refuse a cursor from there, and a failover could give its position to another click.
	ErrAhead = errors.New("it has clicks that the primary does not show yet")
)

// Reader has the reads that a standby can take over. Store and Replica implement it.
type Reader interface {
	ReadClicks(context.Context, func(*Snapshot) error) error
	ExportLinks(context.Context, LinkScan) (ExportPage, error)
}

// Replica reads from a standby that is level with the primary, and fails with ErrBehind or ErrAhead on any other.
// Each read checks that in its own transaction, since a pooler or a URL can lead to several standbys.
type Replica struct {
	// Store is the pool that leads to the standbys.
	Store   *Store
	Primary *Store
	// Needs is the primary's heads when the read was asked for.
	Needs Heads
}

// Check reports whether a standby is level with the primary now, without reading anything else from it.
func (r Replica) Check(ctx context.Context) error { return r.checkLevel(ctx, r.Store.db) }

// ReadClicks runs work on a snapshot of the standby.
func (r Replica) ReadClicks(ctx context.Context, work func(*Snapshot) error) error {
	return r.Store.inTransaction(ctx, func(conn bun.Conn) error {
		if err := r.begin(ctx, conn, beginSnapshotSQL); err != nil {
			return err
		}
		return r.Store.readSnapshot(ctx, conn, work)
	})
}

// ExportLinks reads from the standby the links that Store.ExportLinks would return.
func (r Replica) ExportLinks(ctx context.Context, scan LinkScan) (ExportPage, error) {
	var page ExportPage
	err := r.Store.inTransaction(ctx, func(conn bun.Conn) error {
		err := r.begin(ctx, conn, beginExportSQL)
		if err == nil {
			page, err = r.Store.readExportPage(ctx, conn, scan)
		}
		return err
	})
	return page, err
}

// begin opens a transaction with the given statement, and checks in it that the standby is level with the primary.
func (r Replica) begin(ctx context.Context, conn bun.Conn, statement string) error {
	if _, err := conn.ExecContext(ctx, statement); err != nil {
		return failed("begin to read", err)
	}
	return r.checkLevel(ctx, conn)
}

func (r Replica) checkLevel(ctx context.Context, db bun.IDB) error {
	standby, err := readHeads(ctx, db)
	if err != nil {
		return err
	}

	if standby.Clicks.Epoch != r.Needs.Clicks.Epoch {
		return errors.New("it is a copy of another database")
	}
	if !r.Needs.Links.Precedes(standby.Links) || !r.Needs.Clicks.Precedes(standby.Clicks) {
		return ErrBehind
	}
	if standby.Clicks == r.Needs.Clicks {
		return nil
	}

	// The standby has later clicks than were asked for, which is right only if the primary shows them by now.
	primary, err := r.Primary.Heads(ctx)
	if err != nil {
		return err
	}
	if !standby.Clicks.Precedes(primary.Clicks) {
		return ErrAhead
	}
	return nil
}
