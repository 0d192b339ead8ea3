package store

import (
	"context"
	"database/sql"

	"github.com/uptrace/bun"
)

// Queries has the statements on keys, webhooks, accounts and workspaces.
// A Store runs each of them by itself, and an AuditedTx runs them in its transaction.
//
// A method that finds one row returns nil, and no error, if there is none.
type Queries struct {
	db bun.IDB
}

// AuditedTx is a transaction that changes keys, webhooks, accounts or workspaces.
//
// Only one runs at a time in the whole database. Such changes are rare, and with one at a time a rule such as
// "the last owner stays" or a limit on the number of keys needs no further lock.
type AuditedTx struct {
	Queries
	tx bun.Tx
}

// lockAuditedSQL takes the lock that all audited transactions share, and moves their counter so that other processes
// notice the change. The timeout keeps a frozen process from holding the lock for good.
const lockAuditedSQL = `
	SET LOCAL idle_in_transaction_session_timeout = '5s';
	UPDATE logs SET position = position + 1 WHERE name = '` + string(auditedLog) + `'`

// BeginAudited waits until no other AuditedTx is open, and begins one. Defer its Rollback.
func (s *Store) BeginAudited(ctx context.Context) (*AuditedTx, error) {
	// Each statement must see all that committed while this transaction waited for the lock.
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, failed("begin an audited transaction", err)
	}
	audited := &AuditedTx{Queries: Queries{db: tx}, tx: tx}

	if _, err := tx.ExecContext(ctx, lockAuditedSQL); err != nil {
		audited.Rollback()
		return nil, failed("wait for other audited transactions", err)
	}
	return audited, nil
}

// Commit makes the changes last, and frees the lock.
func (t *AuditedTx) Commit() error {
	return failed("commit an audited transaction", t.tx.Commit())
}

// Rollback undoes the changes, and frees the lock. After Commit it does nothing.
func (t *AuditedTx) Rollback() {
	// It fails only if the transaction has ended, or its connection is lost, which also rolls back.
	_ = t.tx.Rollback()
}
