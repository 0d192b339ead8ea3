// Package access finds out who is calling and what they may do.
//
// A transport passes a request's Credentials to Service.Authenticate, and gets a Caller. Every use case begins by
// checking that Caller with one of its Needs methods. A change to keys, webhooks, accounts or workspaces then runs
// in the audited transaction, TransactWithAnswer, which also writes the audit log and makes retries safe.
package access

import (
	"context"
	"time"

	"github.com/waypost/waypost/internal/access/password"
	"github.com/waypost/waypost/internal/access/ratelimit"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/models"
)

// Config is what a Service needs beside the database.
type Config struct {
	// BootstrapKey, unless empty, is an instance owner's key in the default workspace.
	BootstrapKey string
	// RateLimit applies to each key and to each account.
	RateLimit ratelimit.Limit
	// ProxyWarnings lists what this process has seen wrong with a proxy's set-up.
	ProxyWarnings func() []*models.ProxyWarning
}

// Service authenticates callers, limits their rate and keeps the audit log.
type Service struct {
	db     *api.Database
	config Config

	cache    *credentialCache
	guard    *keyGuard
	scrapers scrapers
	watchers watchers
	rates    *ratelimit.Limiter[models.ActorID]
	// stretchedBootstrapKey returns what the bootstrap key's receipts are encrypted under.
	stretchedBootstrapKey func() string

	// hashing keeps the slow hashes of passwords to one processor.
	hashing *fair.Semaphore
}

// NewService makes a Service.
func NewService(db *api.Database, config Config) *Service {
	cache := newCredentialCache()
	return &Service{
		db:                    db,
		config:                config,
		cache:                 cache,
		guard:                 newKeyGuard(config.BootstrapKey, cache),
		scrapers:              newScrapers(),
		watchers:              watchers{all: map[*watcher]struct{}{}},
		rates:                 ratelimit.New[models.ActorID](config.RateLimit),
		stretchedBootstrapKey: stretchOnce(config.BootstrapKey),
		hashing:               fair.NewSemaphore(fair.OneAtATime()),
	}
}

// Charge takes a request's units from its caller's rate limit: one, or one for each link that it is to write.
// If it fails it has taken nothing, and the request must do nothing.
func (s *Service) Charge(caller Caller, links int) (ratelimit.Verdict, error) {
	verdict := s.rates.Take(caller.Actor(), max(links, 1), time.Now())
	if verdict.RetryAfter > 0 {
		return verdict, api.RateLimited(verdict.RetryAfter,
			"This key is over its rate of %d units in %s.", verdict.Quota, verdict.Period)
	}
	return verdict, nil
}

// HashPassword hashes the password of an account or a link, under a random salt if salt is nil.
// A process makes one hash at a time. The call fails as unavailable if ctx ends while it waits.
func (s *Service) HashPassword(ctx context.Context, text string, salt []byte) (string, error) {
	slot, err := s.hashing.Acquire(ctx)
	if err != nil {
		return "", api.Unavailable()
	}
	defer slot.Release()
	return password.Hash(text, salt), nil
}
