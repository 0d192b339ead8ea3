package api

import (
	"context"
	"errors"

	"github.com/waypost/waypost/internal/api/cursor"
	"github.com/waypost/waypost/internal/click/block"
	"github.com/waypost/waypost/internal/click/clickdata"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// LatestCursor returns the cursor of a log's present end.
func (db *Database) LatestCursor(ctx context.Context, log cursor.Log) (string, error) {
	head, err := db.readHead(ctx, log)
	if err != nil {
		return "", err
	}
	mark, err := db.readMark(ctx, log, head.Position)
	if err != nil {
		return "", err
	}
	return db.encodeEnd(log, head, mark), nil
}

// LiveCursor returns the cursor of the click log's end in a snapshot.
// A subscription from there gets exactly the clicks that the snapshot lacks.
func (db *Database) LiveCursor(ctx context.Context, snapshot *store.Snapshot) (string, error) {
	mark, err := readClickMark(ctx, snapshot, snapshot.Head.Position)
	if err != nil {
		return "", err
	}
	return db.encodeEnd(cursor.ClickLog, snapshot.Head, mark), nil
}

func (db *Database) encodeEnd(log cursor.Log, head store.Head, mark cursor.Mark) string {
	return db.Sealer.EncodeEnd(log, cursor.Place{Epoch: head.Epoch, Position: head.Position, Mark: mark})
}

// PlaceOf decodes the argument "after" as a place in a log that ends at head. It fails as Invalid for a text that is
// no cursor of this log, and as CursorExpired for a cursor from another database or from before a restore.
func (db *Database) PlaceOf(log cursor.Log, after string, head store.Head) (cursor.Place, error) {
	end := cursor.Place{Epoch: head.Epoch, Position: head.Position}
	place, err := db.Sealer.Decode(log, after, end)
	if errors.Is(err, cursor.ErrExpired) {
		return cursor.Place{}, cursorExpired()
	}
	if err != nil {
		return cursor.Place{}, Invalid("after", err)
	}
	return place, nil
}

// resumePosition decodes a subscriber's cursor, and checks that its entry is still the one in the log.
// If the database went back and used the position a second time, the subscriber would otherwise skip entries.
func (db *Database) resumePosition(ctx context.Context, log cursor.Log, after string, head store.Head) (int64, error) {
	place, err := db.PlaceOf(log, after, head)
	if err != nil {
		return 0, err
	}
	stored, err := db.readMark(ctx, log, place.Position)
	if err != nil {
		return 0, err
	}
	if stored.Contradicts(place.Mark) {
		return 0, cursorExpired()
	}
	return place.Position, nil
}

func cursorExpired() *models.Error {
	return models.Errorf(models.CursorExpired, "after", "after %s", cursor.ErrExpired)
}

// readHead asks the database where a log ends, since another replica can have written since this one's last poll.
func (db *Database) readHead(ctx context.Context, log cursor.Log) (store.Head, error) {
	heads, err := Query(ctx, db, db.Store.Heads)
	if err != nil {
		return store.Head{}, err
	}
	if log == cursor.LinkLog {
		return heads.Links, nil
	}
	return heads.Clicks, nil
}

// readMark returns the mark of a log's entry, whichever workspace it belongs to, or 0 if there is no such entry.
func (db *Database) readMark(ctx context.Context, log cursor.Log, position int64) (cursor.Mark, error) {
	return Query(ctx, db, func(ctx context.Context) (cursor.Mark, error) {
		if log == cursor.LinkLog {
			return readChangeMark(ctx, db.Store, position)
		}

		var mark cursor.Mark
		err := db.Store.ReadClicks(ctx, func(snapshot *store.Snapshot) error {
			var err error
			mark, err = readClickMark(ctx, snapshot, position)
			return err
		})
		return mark, err
	})
}

func readChangeMark(ctx context.Context, db *store.Store, position int64) (cursor.Mark, error) {
	const allWorkspaces = 0
	changes, err := db.LinkChanges(ctx, allWorkspaces, position-1, position, 1)
	if err != nil || len(changes) == 0 {
		return 0, err
	}
	return ChangeMark(changes[0]), nil
}

// readClickMark gives no mark for a click in a damaged block, which may be another workspace's. Its cursor still works.
func readClickMark(ctx context.Context, snapshot *store.Snapshot, position int64) (cursor.Mark, error) {
	click, err := snapshot.ClickAt(ctx, position)
	if _, isDamage := errors.AsType[*block.DamageError](err); isDamage {
		return 0, nil
	}
	if err != nil || click == nil {
		return 0, err
	}
	return ClickMark(click), nil
}

// ClickMark returns the mark that a click's cursor carries. It comes from the click's time.
func ClickMark(click *clickdata.Click) cursor.Mark {
	return cursor.MarkOf(click.UnixMicro)
}

// ChangeMark returns the mark that a link change's cursor carries. It comes from the link's id,
// because a change's time is corrected after a wrong clock.
func ChangeMark(change store.LinkChange) cursor.Mark {
	return cursor.MarkOf(change.LinkID)
}
