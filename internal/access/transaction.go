package access

import (
	"context"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// Tx is the audited transaction, in which keys, webhooks, accounts and workspaces are changed.
// It has the store's queries, and gathers the entries that the change leaves in the audit logs.
//
// Only one such transaction runs at a time in the whole database, so what it reads of those tables stays true
// until it commits. Slow work, such as hashing a password, therefore belongs before it.
type Tx struct {
	store.Queries

	// actor is who the audit entries name.
	actor  Caller
	events []store.AuditEvent
}

// Record adds an entry to the audit log of the caller's workspace. It is written if the transaction commits.
func (tx *Tx) Record(action models.AuditAction, subject, detail string) {
	tx.RecordIn(tx.actor.workspaceID, action, subject, detail)
}

// RecordIn adds an entry to the audit log of any workspace, or with store.InstanceLog to that of the instance.
func (tx *Tx) RecordIn(workspaceID models.WorkspaceID, action models.AuditAction, subject, detail string) {
	tx.events = append(tx.events, tx.actor.AuditEvent(workspaceID, action, subject, detail))
}

// RecordAs makes an account the actor of all later entries. It is for a person who is only now signing in,
// and so began the transaction as nobody.
func (tx *Tx) RecordAs(account *store.Account) {
	tx.actor = Caller{
		name:  account.Name,
		grant: grant{session: store.SessionRights{AccountID: account.ID}},
	}
}

// Transact runs work in an audited transaction, and commits if work returns nil.
// It is TransactWithAnswer for a change that has nothing to show.
func (s *Service) Transact(
	ctx context.Context,
	caller Caller,
	request Request,
	work func(context.Context, *Tx) error,
) error {
	_, err := TransactWithAnswer(ctx, s, caller, request, func(ctx context.Context, tx *Tx) (struct{}, error) {
		return struct{}{}, work(ctx, tx)
	})
	return err
}

// TransactWithAnswer runs work in an audited transaction, commits if work succeeds, and returns work's answer.
// After a failure the answer is zero, and the error is a *models.Error.
//
// The use case must have checked the caller's scope. This function checks only that the caller's key or session
// is still as it was. If the request has an idempotency key, the answer is stored in a receipt, and a retry gets
// that answer without running work. Receipts hold JSON, so the field names of an Answer are a stored format.
func TransactWithAnswer[Answer any](
	ctx context.Context,
	s *Service,
	caller Caller,
	request Request,
	work func(context.Context, *Tx) (Answer, error),
) (Answer, error) {
	var none Answer
	receipt, err := s.ReceiptFor(caller, request)
	if err != nil {
		return none, err
	}

	// The change may take a right away, and may have committed even if it reports a failure.
	defer s.cache.invalidate()

	var answer Answer
	err = s.db.RunAudited(ctx, func(ctx context.Context) error {
		audited, err := s.db.Store.BeginAudited(ctx)
		if err != nil {
			return err
		}
		defer audited.Rollback()

		tx := &Tx{Queries: audited.Queries, actor: caller}
		if err := caller.grant.check(ctx, tx.Queries); err != nil {
			return err
		}

		isRetry, err := receipt.Load(ctx, tx, &answer)
		if err != nil {
			return err
		}
		if !isRetry {
			answer, err = work(ctx, tx)
			if err != nil {
				return err
			}
			if err := receipt.Save(ctx, tx, answer); err != nil {
				return err
			}
		}

		if err := tx.AddAuditEvents(ctx, tx.events...); err != nil {
			return err
		}
		return audited.Commit()
	})
	if err != nil {
		return none, err
	}
	return answer, nil
}
