package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// ErrInUse means that a restore was refused because a server is running on the database.
var ErrInUse = errors.New("the database is in use; stop every Waypost that serves it, and then restore")

// replacedInstance is what a restore remembers of the instance that it overwrites. The rows that it remembers are in
// the temporary tables that replacedTables lists.
type replacedInstance struct {
	id       int64
	counters replacedCounters
	// damagedTables are those of replacedTables that could not be read, so that their copies are empty.
	damagedTables []string
}

// dropInstance drops the instance that the database holds, and returns what it remembers of it.
// It returns nil for an empty database.
func dropInstance(ctx context.Context, conn bun.Conn, mayOverwrite bool) (*replacedInstance, error) {
	const advice = "restore into an empty database or data folder"

	format, err := readFormat(ctx, conn)
	if err != nil || format == 0 {
		return nil, err
	}
	if err := checkFormat("the database has format", format, NewestFormat()); err != nil {
		return nil, fmt.Errorf("%w, or %s", err, advice)
	}

	var replaced replacedInstance
	var links int64
	err = conn.NewRaw(`SELECT id, (SELECT sum(link_count) FROM workspaces) FROM instance`).
		Scan(ctx, &replaced.id, &links)
	if err != nil {
		return nil, fmt.Errorf("read the instance that is there: %w; %s", err, advice)
	}
	if !mayOverwrite {
		return nil, fmt.Errorf(
			"the database already holds an instance (links: %d); %s, or add --overwrite to replace it for good",
			links, advice)
	}

	isInUse, err := hasRunningServer(ctx, conn)
	if isInUse || isContention(err) {
		return nil, ErrInUse
	}
	if err != nil {
		return nil, failed("look for running servers", err)
	}

	tables := tablesOf(format)
	replaced.counters, err = readReplacedCounters(ctx, conn, tables)
	if err != nil {
		return nil, failed("read the counters", err)
	}
	replaced.damagedTables, err = copyReplacedTables(ctx, conn, tables)
	if err != nil {
		return nil, err
	}

	if _, err := conn.ExecContext(ctx, `DROP TABLE IF EXISTS waypost_migrations, `+identifiers(tables...)); err != nil {
		return nil, failed("drop the instance that is there", err)
	}
	return &replaced, nil
}

// carryOver applies to a restored backup of the same instance what a restore must not undo.
func (r *replacedInstance) carryOver(ctx context.Context, conn bun.Conn, result *RestoreResult) error {
	result.addNote("Tables that were damaged, so that what they had withdrawn is back", r.damagedTables)

	if err := r.keepAccessWithdrawn(ctx, conn, result); err != nil {
		return err
	}
	if err := keepLinksProtected(ctx, conn, result); err != nil {
		return err
	}
	return r.counters.keepAhead(ctx, conn)
}

func (r *replacedInstance) isDamaged(table string) bool {
	return slices.Contains(r.damagedTables, table)
}

// hasRunningServer locks the logs' counters, and watches whether anybody comes to wait for them. The list of
// connections alone would not tell: a pooler keeps some when the servers are gone, and a URL can rename them.
func hasRunningServer(ctx context.Context, conn bun.Conn) (bool, error) {
	var hasWaypostConnections bool
	err := conn.NewRaw(`
		SELECT EXISTS (
			SELECT FROM pg_stat_activity
			WHERE datname = current_database() AND application_name = 'waypost' AND pid <> pg_backend_pid()
		)`).Scan(ctx, &hasWaypostConnections)
	if err != nil {
		return false, err
	}

	// Even an idle server reads the counters within a second. Where one is likely, it may be busy, and gets longer.
	watchFor := 2 * time.Second
	if hasWaypostConnections {
		watchFor = 5 * time.Second
	}

	_, err = conn.ExecContext(ctx, `
		SET LOCAL lock_timeout = '2s';
		LOCK TABLE logs IN ACCESS EXCLUSIVE MODE;
		SET LOCAL lock_timeout = 0`)
	if err != nil {
		return false, err
	}

	deadline := time.Now().Add(watchFor)
	for time.Now().Before(deadline) {
		var isAwaited bool
		err := conn.NewRaw(`
			SELECT EXISTS (
				SELECT FROM pg_locks JOIN pg_database ON oid = database
				WHERE datname = current_database() AND relation = 'logs'::regclass AND NOT granted
			)`).Scan(ctx, &isAwaited)
		if err != nil || isAwaited {
			return isAwaited, err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return false, nil
}

// replacedTable says what a restore remembers of one table of the instance that it drops.
type replacedTable struct {
	// name is that of the real table. The copy is the temporary table replaced_<name>.
	name string
	// columns defines the columns of the copy.
	columns string
	// query reads the rows. It must work in every format since the first release's, so it reads a column that a later
	// format added through to_jsonb, which gives null where the column is missing.
	query string
	// olderQuery takes the place of query in the formats that lack the table newerTable.
	olderQuery string
	newerTable string
}

var replacedTables = []replacedTable{
	{
		name:    "domains",
		columns: `id bigint, workspace_id bigint, host text, is_removed boolean`,
		query:   `SELECT id, workspace_id, host, is_removed FROM domains WHERE host IS NOT NULL`,
	},
	{
		name:    "workspaces",
		columns: `id bigint`,
		query:   `SELECT id FROM workspaces WHERE deleted_at IS NOT NULL`,
	},
	{
		name: "api_keys",
		columns: `id bigint, workspace_id bigint, name text, secret_sha256 bytea, scopes text[],
			last_characters text, created_at timestamptz, revoked_at timestamptz`,
		query: `SELECT id, workspace_id, name, secret_sha256, scopes, last_characters, created_at, revoked_at
			FROM api_keys WHERE revoked_at IS NOT NULL`,
	},
	{
		name: "accounts",
		columns: `id bigint, email_key text COLLATE "C", password_hash text, password_changed_at timestamptz,
			sso_identity text COLLATE "C", is_vouched_for boolean, is_instance_owner boolean`,
		query: `SELECT id, email_key, password_hash, (to_jsonb(accounts) ->> 'password_changed_at')::timestamptz,
			sso_identity, is_vouched_for, is_instance_owner FROM accounts`,
	},
	{
		name:    "memberships",
		columns: `workspace_id bigint, account_id bigint, role text`,
		query:   `SELECT workspace_id, account_id, role FROM memberships`,
	},
	{
		name: "audit_events",
		columns: `id bigint, at timestamptz, workspace_id bigint, actor_id bigint, actor_name text,
			action text, subject text, detail text`,
		query: `SELECT id, at, workspace_id, actor_id, actor_name, action, subject, detail FROM audit_events`,
	},
	{
		name: "webhooks",
		columns: `id bigint, url text, secret bytea, old_secret bytea, old_secret_until timestamptz,
			disabled_reason text`,
		query: `SELECT id, url, secret, old_secret, old_secret_until, disabled_reason FROM webhooks`,
	},
	{
		name:    "blocked_hosts",
		columns: `host text COLLATE "C", reason text, created_at timestamptz`,
		query:   `SELECT host, reason, created_at FROM blocked_hosts`,
	},
	{
		name:    "links",
		columns: `id bigint PRIMARY KEY, updated_at timestamptz, behaviour text`,
		query:   `SELECT id, updated_at, behaviour FROM links WHERE behaviour IS NOT NULL`,
	},
	{
		name:    "erasures",
		columns: `link_id bigint`,
		query:   `SELECT link_id FROM erasures`,
	},
	{
		name:    "click_limits",
		columns: `link_id bigint PRIMARY KEY, max_clicks bigint, used bigint`,
		query:   `SELECT link_id, max_clicks, ` + usedClicksSQL + ` FROM click_limits`,
		olderQuery: `SELECT link_id, max_clicks, CASE WHEN to_jsonb(l) ->> 'added_at' IS NULL THEN used
			ELSE greatest(used, (SELECT clicks FROM click_counts WHERE link_id = l.link_id)) END FROM click_limits l`,
		newerTable: "click_count_ranges",
	},
}

// copyReplacedTables makes the copies that replacedTables describes, and returns the names of the damaged tables.
// The copy of a damaged table stays empty and is no error, since the damage may be the reason for the restore.
func copyReplacedTables(ctx context.Context, conn bun.Conn, existing []string) ([]string, error) {
	var damaged []string
	for _, table := range replacedTables {
		copyName := "replaced_" + table.name
		_, err := conn.ExecContext(ctx, `CREATE TEMPORARY TABLE `+copyName+` (`+table.columns+`) ON COMMIT DROP`)
		if err != nil {
			return nil, failed("remember the instance that is there", err)
		}

		query := table.query
		if table.newerTable != "" && !slices.Contains(existing, table.newerTable) {
			query = table.olderQuery
		}
		_, err = conn.ExecContext(ctx, `
			SAVEPOINT before_copy;
			INSERT INTO `+copyName+` `+query+`;
			ANALYZE `+copyName)
		if isDamage(err) {
			damaged = append(damaged, table.name)
			_, err = conn.ExecContext(ctx, `ROLLBACK TO SAVEPOINT before_copy`)
		}
		if err != nil {
			return nil, failed("read the table "+table.name+" of the instance that is there", err)
		}
	}
	return damaged, nil
}

// replacedCounters is how far the replaced instance had come with its ids and its sequential codes.
type replacedCounters struct {
	sequences []sequenceValue
	// nextCodes has the next sequential code of each of domainIDs.
	domainIDs []int64
	nextCodes []int64
}

type sequenceValue struct {
	Sequence string
	LastID   int64
}

// readReplacedCounters passes over a table that is gone, since that may be the reason for the restore.
func readReplacedCounters(ctx context.Context, conn bun.Conn, tables []string) (replacedCounters, error) {
	var counters replacedCounters
	err := conn.NewRaw(`
		SELECT sequence, last_id
		FROM unnest(?::text[]) AS name
			JOIN pg_attribute ON attrelid = to_regclass(name) AND attidentity <> '',
			pg_get_serial_sequence(attrelid::regclass::text, attname) AS sequence,
			pg_sequence_last_value(sequence::regclass) AS last_id
		WHERE last_id IS NOT NULL`, pgdialect.Array(tables)).Scan(ctx, &counters.sequences)
	if err != nil {
		return counters, err
	}

	var hasDomains bool
	err = conn.NewRaw(`SELECT to_regclass('domains') IS NOT NULL`).Scan(ctx, &hasDomains)
	if err != nil || !hasDomains {
		return counters, err
	}

	err = conn.NewRaw(`SELECT id, next_sequential FROM domains`).Scan(ctx, &counters.domainIDs, &counters.nextCodes)
	return counters, err
}

// keepAhead moves up each restored counter that is behind. Otherwise a second restore of one backup would issue
// again the ids and codes that followed the first.
func (c replacedCounters) keepAhead(ctx context.Context, conn bun.Conn) error {
	for _, value := range c.sequences {
		_, err := conn.ExecContext(ctx,
			`SELECT setval(to_regclass(?0), greatest(?1, pg_sequence_last_value(to_regclass(?0))))`,
			value.Sequence, value.LastID)
		if err != nil {
			return failed("move the counter "+value.Sequence, err)
		}
	}

	_, err := conn.ExecContext(ctx, `
		UPDATE domains SET next_sequential = greatest(next_sequential, next_code)
		FROM unnest(?::bigint[], ?::bigint[]) AS replaced (domain_id, next_code)
		WHERE id = domain_id`, pgdialect.Array(c.domainIDs), pgdialect.Array(c.nextCodes))
	return failed("move the counters of codes", err)
}
