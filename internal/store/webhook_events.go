package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waypost/waypost/models"
)

// Message is what a delivery posts.
type Message struct {
	ID   string
	Type string
	Body string
	// LinkIDs are the links that Body tells of, apart from those that were erased before it was written.
	LinkIDs []int64
}

// EnabledWebhooks reads the enabled webhooks of all workspaces, with only their ids and positions.
func (s *Store) EnabledWebhooks(ctx context.Context) ([]*Webhook, error) {
	query := s.selectWebhooks().
		Column("id", "workspace_id", "link_position", "click_position").
		Where("disabled_reason IS NULL")
	return all[Webhook](ctx, "list the enabled webhooks", query)
}

// WebhookWithRoom finds a webhook of any workspace, if it is enabled and has room for deliveries.
func (s *Store) WebhookWithRoom(ctx context.Context, id int64) (*Webhook, error) {
	// The order makes Postgres count along the index of pending deliveries.
	lastAllowed := s.selectPending().ColumnExpr("1").Order("next_attempt_at").Offset(maxPendingDeliveries - 1)
	query := s.selectWebhooks().
		Where("id = ?", id).
		Where("disabled_reason IS NULL").
		Where("NOT EXISTS (?)", lastAllowed)
	return one[Webhook](ctx, "check a webhook's backlog", query)
}

// WorkspacesWithLinkChanges lists the workspaces that have an entry in the positions (after, through] of the link log.
func (s *Store) WorkspacesWithLinkChanges(ctx context.Context, after, through int64) ([]models.WorkspaceID, error) {
	var ids []models.WorkspaceID
	err := s.db.NewSelect().
		Table("link_changes").
		Distinct().
		Column("workspace_id").
		Where("position > ? AND position <= ?", after, through).
		Scan(ctx, &ids)
	return ids, failed("find the workspaces with changed links", err)
}

// WebhookSkip says that a webhook's workspace has no entry in the positions (After, Through] of a log.
type WebhookSkip struct {
	WebhookID int64
	After     int64
	Through   int64
}

// SkipWebhooksAhead moves each webhook that stands within its skip to the end of that. It leaves out a webhook that is
// locked, so that it cannot deadlock with a transaction that locks several.
func (s *Store) SkipWebhooksAhead(ctx context.Context, log Log, skips []WebhookSkip) error {
	position := string(positionColumn(log))
	var batch statements
	batch.Queue(`
		WITH movable AS MATERIALIZED (
			SELECT id, through
			FROM webhooks JOIN unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS skips (id, after, through) USING (id)
			WHERE `+position+` >= after AND `+position+` < through
				AND through <= (SELECT position FROM logs WHERE name = '`+string(log)+`')
			FOR NO KEY UPDATE OF webhooks SKIP LOCKED
		)
		UPDATE webhooks SET `+position+` = through FROM movable WHERE webhooks.id = movable.id`,
		column(skips, func(skip WebhookSkip) int64 { return skip.WebhookID }),
		column(skips, func(skip WebhookSkip) int64 { return skip.After }),
		column(skips, func(skip WebhookSkip) int64 { return skip.Through }))
	return failed("move webhooks past other workspaces' events", s.sendBatch(ctx, &batch))
}

// QueueMessages adds the deliveries for the positions (after, through] of a log, and moves the webhook past them,
// in one statement. It does nothing and returns false in three cases, and the log must then be read again:
//
//   - The webhook no longer stands at after. Two processes therefore never queue an event twice.
//   - The log ends before through, as it can if its head was read before a restore.
//   - A message tells of a link that was erased since the message was written.
func (s *Store) QueueMessages(
	ctx context.Context,
	webhookID int64,
	log Log,
	after, through int64,
	messages []Message,
) (bool, error) {
	var linkIDs []int64
	for _, message := range messages {
		linkIDs = append(linkIDs, message.LinkIDs...)
	}

	var batch statements
	// An erasure takes this lock too. So the next statement sees the erasure, or the erasure sees these deliveries.
	batch.Queue(`SELECT FROM webhooks WHERE id = $1 FOR NO KEY UPDATE`, webhookID)

	position := string(positionColumn(log))
	queued := batch.Queue(`
		WITH moved AS (
			UPDATE webhooks SET `+position+` = $3
			WHERE id = $1 AND `+position+` = $2
				AND $3 <= (SELECT position FROM logs WHERE name = '`+string(log)+`')
				AND NOT EXISTS (SELECT FROM erasures WHERE link_id = ANY($8))
			RETURNING id
		), added AS (
			INSERT INTO webhook_deliveries (webhook_id, message_id, type, body, link_ids)
			SELECT id, unnest($4::text[]), unnest($5::text[]), unnest($6::text[]), unnest($7::text[])::bigint[]
			FROM moved
		)
		SELECT EXISTS (SELECT FROM moved)`,
		webhookID, after, through,
		column(messages, func(m Message) string { return m.ID }),
		column(messages, func(m Message) string { return m.Type }),
		column(messages, func(m Message) string { return m.Body }),
		column(messages, func(m Message) string { return arrayText(m.LinkIDs) }),
		linkIDs)

	var isMoved bool
	queued.QueryRow(func(row pgx.Row) error { return row.Scan(&isMoved) })
	err := s.sendBatch(ctx, &batch)
	return isMoved, failed("queue deliveries", err)
}

// ChangedLink is an entry of the link log, with its link as that change left it.
// If the link has been erased since, only its id and code are certain to be there.
type ChangedLink struct {
	Link
	Position int64
	At       time.Time
	Kind     ChangeKind
	// LoggedHealth is set if the change was one of health.
	LoggedHealth *models.LinkHealth
}

// ChangedLinks reads a workspace's first changes in the positions (after, through] of the link log.
func (s *Store) ChangedLinks(
	ctx context.Context,
	workspaceID models.WorkspaceID,
	after, through int64,
	limit int,
) ([]*ChangedLink, error) {
	// The version that a change made is the first that was replaced after it, or else the present one.
	// An erased link shows none of its versions, though some may still wait to be deleted.
	query := s.db.NewRaw(`
		SELECT l.position, l.at, l.kind, `+linkColumns+`,
			(SELECT health FROM health_changes WHERE link_id = l.id AND position = l.position) AS logged_health
		FROM (
			SELECT c.position, c.at, c.kind, c.link_id AS id, c.workspace_id, c.domain_id,
				coalesce(links.created_at, erased.created_at, c.at) AS created_at,
				coalesce(v.updated_at, c.at) AS updated_at,
				coalesce(v.code, c.folded_code) AS code,
				v.deleted_at, v.version, v.destination_url, v.title, v.tag_ids, v.behaviour, v.changed_by
			FROM (
				SELECT * FROM link_changes WHERE position > ? AND position <= ? AND workspace_id = ?
				ORDER BY position LIMIT ?
			) AS c
			LEFT JOIN links ON links.id = c.link_id
			LEFT JOIN erasures AS erased ON erased.link_id = c.link_id AND erased.code IS NOT NULL
			LEFT JOIN LATERAL (
				(
					SELECT replaced_by, `+versionColumns+` FROM link_versions
					WHERE link_id = links.id AND replaced_by > c.position ORDER BY replaced_by LIMIT 1
				)
				UNION ALL
				SELECT NULL, `+versionColumns+` FROM links WHERE id = c.link_id
				UNION ALL
				SELECT NULL, erased.updated_at, erased.deleted_at, erased.version, erased.code,
					NULL, NULL, NULL, NULL, NULL
				WHERE erased.link_id IS NOT NULL
				ORDER BY replaced_by LIMIT 1
			) AS v ON true
		) AS l
		ORDER BY l.position`, after, through, workspaceID, limit)
	changes, err := all[ChangedLink](ctx, "read the link log", query)
	if err != nil {
		return nil, err
	}

	for _, change := range changes {
		change.Health = cmp.Or(change.LoggedHealth, change.Health)
	}
	return changes, nil
}
