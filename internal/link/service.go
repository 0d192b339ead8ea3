// Package link creates, changes, lists and erases links, with their history and takedowns.
//
// Every write is a transaction of a store.LinkWriter, which holds the link log's lock. New links go from create.go
// through draft.go and create_queue.go to create_tx.go. Updates, reverts, tagging, takedowns and moves to and from the
// trash go through change.go.
//
// Tags and domains have services of their own, in packages tag and domain.
package link

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/api/subkey"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/link/domain"
	"github.com/waypost/waypost/internal/link/routing"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// Config is what a Service needs beside the other services.
type Config struct {
	// Base is the start of the short URLs on the default domain.
	Base destination.Base
	// Evict is told of the codes that a write may have changed, before the write returns.
	Evict func([]store.CodeKey)
	// JournalLag gives the age of this process's oldest click that is not stored, or 0.
	JournalLag func() time.Duration
	// Secret is the instance's secret, which never changes.
	Secret []byte
	// VisitorOf reads a visitor to a link as a redirect does.
	VisitorOf func(linkID int64, address netip.Addr, userAgent, acceptLanguage string) routing.Visitor
}

// Service runs the use cases of links. Each fails only with a *models.Error.
type Service struct {
	*Presenter

	db      *api.Database
	access  *access.Service
	domains *domain.Service
	config  Config
	creator *creator
	changes *changeFeed
	// erasing keeps the erasure of clicks to one connection.
	erasing *fair.Semaphore
	// drawing keeps the drawing of QR codes to one processor.
	drawing *fair.Semaphore
}

// NewService makes a Service.
func NewService(db *api.Database, access *access.Service, domains *domain.Service, config Config) *Service {
	presenter := &Presenter{db: db, base: config.Base, secret: config.Secret}
	return &Service{
		Presenter: presenter,
		db:        db,
		access:    access,
		domains:   domains,
		config:    config,
		creator:   &creator{db: db, domains: domains, presenter: presenter, config: config},
		changes:   newChangeFeed(db, presenter),
		erasing:   fair.NewSemaphore(fair.OneAtATime()),
		drawing:   fair.NewSemaphore(fair.OneAtATime()),
	}
}

// Outcome is the result of a write to one link: the link as it now is, or why nothing was done to it.
type Outcome struct {
	Link *models.Link
	// Replayed is true if an earlier call with the same idempotency key did the work.
	Replayed bool
	// UserError is what was wrong with this link's input. It does not fail the call, which may be for many links.
	UserError *models.Error
}

// refused returns the result of a call that found its input invalid.
func refused(userError *models.Error) (*Outcome, error) { return &Outcome{UserError: userError}, nil }

// onlyOutcome unwraps the result of a write to a list of one link.
func onlyOutcome(outcomes []*Outcome, err error) (*Outcome, error) {
	if err != nil {
		return nil, err
	}
	return outcomes[0], nil
}

// hashPassword returns the hash of a link's password, or the empty string for nil. The process makes one hash at a
// time.
//
// Under an idempotency key the salt comes from that key, so a retry has the same hash. A fingerprint can then hold the
// hash, and is no quicker to guess from than the link is.
func (s *Service) hashPassword(ctx context.Context, caller access.Caller, password, key *string) (string, error) {
	const saltBytes = 16
	if password == nil {
		return "", nil
	}
	var salt []byte
	if key != nil {
		purpose := fmt.Sprintf("password salt %d %s", caller.WorkspaceID(), *key)
		salt = subkey.Derive(s.config.Secret, purpose)[:saltBytes]
	}
	return s.access.HashPassword(ctx, *password, salt)
}
