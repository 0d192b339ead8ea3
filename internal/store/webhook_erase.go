package store

import (
	"context"
	"slices"
	"strconv"

	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/waypost/waypost/internal/api/wire"
	"github.com/waypost/waypost/models"
)

// These bound the bodies that one step of an erasure holds in memory.
const (
	deliveriesPerErasureStep    = 1000
	deliveryBytesPerErasureStep = 4 << 20
)

// ErasedAmong returns the set of those links that have been erased.
func (q Queries) ErasedAmong(ctx context.Context, linkIDs []int64) (map[int64]bool, error) {
	erased := map[int64]bool{}
	if len(linkIDs) == 0 {
		return erased, nil
	}

	var found []int64
	err := q.db.NewSelect().
		Table("erasures").
		Column("link_id").
		Where("link_id = ANY(?)", pgdialect.Array(linkIDs)).
		Scan(ctx, &found)
	if err != nil {
		return nil, failed("look for erased links", err)
	}

	for _, id := range found {
		erased[id] = true
	}
	return erased, nil
}

// eraseFromDeliveries takes erased links out of some of their workspace's webhook deliveries.
// It reports whether it found any to work on, in which case there may be more.
func (w *logWriter) eraseFromDeliveries(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	erased []int64,
) (bool, error) {
	// This waits for a QueueMessages that began before the links were erased. A later one refuses them.
	// The savepoint gives the locks back at once.
	_, err := w.conn.ExecContext(ctx, `
		SAVEPOINT queued;
		SELECT FROM webhooks WHERE workspace_id = ? FOR SHARE;
		ROLLBACK TO queued`, workspaceID)
	if err != nil {
		return false, failed("wait for the webhooks", err)
	}

	// Every step reads all of the index's unmerged entries once for each link, so its writes must leave few.
	if _, err := w.conn.ExecContext(ctx, `SET LOCAL gin_pending_list_limit = '64kB'`); err != nil {
		return false, failed("keep the index of deliveries merged", err)
	}

	queries := Queries{db: w.conn}
	deliveries, err := queries.deliveriesToErase(ctx, workspaceID, erased)
	if err != nil || len(deliveries) == 0 {
		return false, err
	}

	named := make([][]int64, len(deliveries))
	for i, delivery := range deliveries {
		named[i], err = linksNamedIn(delivery)
		if err != nil {
			return false, failed("read a delivery", err)
		}
	}
	// A delivery loses all its erased links at once, and not only the given ones, so that it is rewritten only once.
	isErased, err := queries.ErasedAmong(ctx, slices.Compact(slices.Sorted(slices.Values(slices.Concat(named...)))))
	if err != nil {
		return false, err
	}

	for i, delivery := range deliveries {
		if err := w.queueErasure(delivery, named[i], isErased); err != nil {
			return false, failed("erase links from a delivery", err)
		}
	}
	return true, nil
}

// deliveriesToErase reads the ids, types and bodies of some deliveries that may tell of erased links.
// Those that the first release queued have no list of their links, so each of them has to be read once.
func (q Queries) deliveriesToErase(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	erased []int64,
) ([]*Delivery, error) {
	listed := q.db.NewSelect().
		Model((*Delivery)(nil)).
		Column("id", "type", "body").
		Limit(deliveriesPerErasureStep)
	unlisted := listed.Clone()

	listed.Where("link_ids && ?::bigint[]", pgdialect.Array(erased))
	unlisted.Where("link_ids IS NULL").Where("webhook_id = ANY(ARRAY(?))", q.selectWebhookIDs(workspaceID))
	query := q.db.NewRaw(`
		SELECT id, type, body FROM (
			SELECT *, sum(octet_length(body)) OVER (ROWS UNBOUNDED PRECEDING) - octet_length(body) AS bytes_before
			FROM (?) AS found) AS weighed
		WHERE bytes_before < ?`,
		listed.UnionAll(unlisted), deliveryBytesPerErasureStep)
	return all[Delivery](ctx, "find the deliveries of erased links", query)
}

// linksNamedIn returns the ids of the links that a delivery's body tells of.
func linksNamedIn(delivery *Delivery) ([]int64, error) {
	texts, err := wire.LinkIDs(delivery.Type, delivery.Body)
	if err != nil {
		return nil, err
	}
	return column(texts, func(text string) int64 {
		id, _ := strconv.ParseInt(text, 10, 64) // Waypost wrote the body, so each id is a number.
		return id
	}), nil
}

// queueErasure queues the writes that take erased links out of one delivery, and bring its list of links up to date.
// A delivery that tells of nothing else is deleted.
func (w *logWriter) queueErasure(delivery *Delivery, named []int64, isErased map[int64]bool) error {
	keptIDs := []int64{}
	var erasedIDs []string
	for _, id := range named {
		if isErased[id] {
			erasedIDs = append(erasedIDs, strconv.FormatInt(id, 10))
		} else {
			keptIDs = append(keptIDs, id)
		}
	}
	if len(erasedIDs) == 0 {
		w.writes.Queue(`UPDATE webhook_deliveries SET link_ids = $2 WHERE id = $1`, delivery.ID, keptIDs)
		return nil
	}

	body, err := wire.WithoutLinks(delivery.Type, delivery.Body, erasedIDs)
	if err != nil {
		return err
	}
	if body == "" {
		w.writes.Queue(`DELETE FROM webhook_deliveries WHERE id = $1`, delivery.ID)
		return nil
	}

	w.writes.Queue(`UPDATE webhook_deliveries SET link_ids = $2, body = $3 WHERE id = $1`, delivery.ID, keptIDs, body)
	// A receiver may have answered with the body that it got.
	w.writes.Queue(`UPDATE webhook_attempts SET response = NULL WHERE delivery_id = $1`, delivery.ID)
	return nil
}
