package transfer

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store/feed"
)

// turnRenewal is well below the time for which the store gives a turn.
const turnRenewal = 2 * time.Second

// awaitTurn waits until no other import has the workspace's turn, and takes it.
func (w *clickWriter) awaitTurn(ctx context.Context) error {
	for {
		hasTurn, err := w.takeTurn(ctx)
		if err != nil || hasTurn {
			return err
		}
		// A client gives up on a server that is silent.
		if err := w.report.rowProgress(); err != nil {
			return err
		}
		if !feed.Pause(ctx) {
			return ctx.Err()
		}
	}
}

func (w *clickWriter) takeTurn(ctx context.Context) (bool, error) {
	w.turnAt = time.Now()
	return api.Query(ctx, w.db, func(ctx context.Context) (bool, error) {
		return w.db.Store.TakeImportTurn(ctx, w.batch.Importer)
	})
}

// showProgress tells the caller how far the import is, and renews the turn if the writer has taken it.
// If the turn has passed to another import, the next batch is refused and waits for it.
func (w *clickWriter) showProgress(ctx context.Context) error {
	if !w.turnAt.IsZero() && time.Since(w.turnAt) > turnRenewal {
		if _, err := w.takeTurn(ctx); err != nil {
			return err
		}
	}
	return w.report.rowProgress()
}

// endTurn gives the turn back, also if the caller has gone. If that fails, the turn soon ends by itself.
func (w *clickWriter) endTurn(ctx context.Context) {
	if w.turnAt.IsZero() {
		return
	}
	_ = w.db.Run(context.WithoutCancel(ctx), func(ctx context.Context) error {
		return w.db.Store.EndImportTurn(ctx, w.batch.Importer)
	})
}
