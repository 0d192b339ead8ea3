package store

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/schema"

	"github.com/waypost/waypost/models"
)

// Webhook is a stored webhook. The model lacks the columns of its secrets, so that only ClaimDeliveries reads them.
type Webhook struct {
	bun.BaseModel `bun:"table:webhooks,alias:webhook"`

	ID          int64 `bun:",pk,autoincrement"`
	WorkspaceID models.WorkspaceID
	URL         string
	Events      []models.WebhookEvent `bun:",array"`
	IncludeBots bool
	// DisabledReason is nil while the webhook is enabled.
	DisabledReason *string
	CreatedAt      time.Time `bun:",nullzero"`

	// LinkPosition and ClickPosition say how far each log has been turned into deliveries.
	// A position is nil if the webhook wants no event of that log.
	LinkPosition  *int64
	ClickPosition *int64
}

// PositionIn returns the webhook's position in a log, or nil.
func (w *Webhook) PositionIn(log Log) *int64 {
	if log == ClickLog {
		return w.ClickPosition
	}
	return w.LinkPosition
}

// WebhookChange describes a change to a webhook. A field that is nil stays as it is.
type WebhookChange struct {
	URL         *string
	Events      []models.WebhookEvent
	IncludeBots *bool
	// DisabledReason disables the webhook, or enables it if the text is empty.
	DisabledReason *string
}

func (q Queries) selectWebhooks() *bun.SelectQuery {
	return q.db.NewSelect().Model((*Webhook)(nil))
}

// updateWebhook begins a statement that changes one of a workspace's webhooks and returns it.
func (q Queries) updateWebhook(workspaceID models.WorkspaceID, id int64) *bun.UpdateQuery {
	return q.db.NewUpdate().
		Model((*Webhook)(nil)).
		Where("workspace_id = ?", workspaceID).
		Where("id = ?", id).
		Returning("?Columns")
}

// Webhooks reads all of a workspace's webhooks, newest first.
func (q Queries) Webhooks(ctx context.Context, workspaceID models.WorkspaceID) ([]*Webhook, error) {
	query := q.selectWebhooks().Where("workspace_id = ?", workspaceID).Order("id DESC")
	return all[Webhook](ctx, "list webhooks", query)
}

// Webhook finds one of a workspace's webhooks.
func (q Queries) Webhook(ctx context.Context, workspaceID models.WorkspaceID, id int64) (*Webhook, error) {
	query := q.selectWebhooks().Where("workspace_id = ?", workspaceID).Where("id = ?", id)
	return one[Webhook](ctx, "read a webhook", query)
}

// CountWebhooks counts a workspace's webhooks, enabled or not.
func (q Queries) CountWebhooks(ctx context.Context, workspaceID models.WorkspaceID) (int64, error) {
	count, err := q.selectWebhooks().Where("workspace_id = ?", workspaceID).Count(ctx)
	return count, failed("count webhooks", err)
}

// AddWebhook stores a webhook with its signing key, and returns it as stored.
// It starts at the present end of its logs, so it hears of nothing that happened before.
func (q Queries) AddWebhook(ctx context.Context, hook Webhook, secret []byte) (*Webhook, error) {
	query := q.db.NewInsert().Model(&hook).Value("secret", "?", secret).Returning("?Columns")
	for _, log := range []Log{LinkLog, ClickLog} {
		if wantsEventsOf(log, hook.Events) {
			query.Value(string(positionColumn(log)), "?", endOf(log))
		}
	}
	return one[Webhook](ctx, "add a webhook", query)
}

// UpdateWebhook changes one of a workspace's webhooks, and returns it. With new events it keeps its position
// in a log that it was reading already, and starts at the present end of a log that is new to it.
func (q Queries) UpdateWebhook(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	id int64,
	change WebhookChange,
) (*Webhook, error) {
	query := q.updateWebhook(workspaceID, id).
		Set("url = coalesce(?, url)", change.URL).
		Set("include_bots = coalesce(?, include_bots)", change.IncludeBots).
		Set("disabled_reason = nullif(coalesce(?, disabled_reason), '')", change.DisabledReason)

	if change.Events != nil {
		query.Set("events = ?", pgdialect.Array(change.Events))
		for _, log := range []Log{LinkLog, ClickLog} {
			if wantsEventsOf(log, change.Events) {
				query.Set("?0 = coalesce(?0, ?1)", positionColumn(log), endOf(log))
			} else {
				query.Set("? = NULL", positionColumn(log))
			}
		}
	}
	return one[Webhook](ctx, "change a webhook", query)
}

// RotateWebhookSecret replaces the signing key of one of a workspace's webhooks, and returns the webhook.
// The old key signs too until the overlap has passed.
func (q Queries) RotateWebhookSecret(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	id int64,
	secret []byte,
	overlap time.Duration,
) (*Webhook, error) {
	query := q.updateWebhook(workspaceID, id).
		Set("old_secret = secret").
		Set("old_secret_until = now() + ? * interval '1 second'", overlap.Seconds()).
		Set("secret = ?", secret)
	return one[Webhook](ctx, "replace a webhook's secret", query)
}

// DeleteWebhook removes one of a workspace's webhooks with its deliveries, and returns the webhook.
func (q Queries) DeleteWebhook(ctx context.Context, workspaceID models.WorkspaceID, id int64) (*Webhook, error) {
	query := q.db.NewDelete().
		Model((*Webhook)(nil)).
		Where("workspace_id = ?", workspaceID).
		Where("id = ?", id).
		Returning("?Columns")
	return one[Webhook](ctx, "delete a webhook", query)
}

// wantsEventsOf reports whether any of the events comes from a log. All but clicks come from the link log.
func wantsEventsOf(log Log, events []models.WebhookEvent) bool {
	if log == ClickLog {
		return slices.Contains(events, models.EventLinkClicked)
	}
	return slices.ContainsFunc(events, func(event models.WebhookEvent) bool { return event != models.EventLinkClicked })
}

// positionColumn names the column of webhooks that holds a webhook's position in a log.
func positionColumn(log Log) bun.Ident {
	if log == ClickLog {
		return "click_position"
	}
	return "link_position"
}

// endOf is the SQL for a log's last position.
func endOf(log Log) schema.QueryWithArgs {
	return bun.SafeQuery("(SELECT position FROM logs WHERE name = ?)", log)
}
