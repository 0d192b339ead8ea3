package service

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync"
	"time"

	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// keyMemory is how long a key is believed without asking the database again.
const keyMemory = 500 * time.Millisecond

// Caller is who a call is made for. It sees and changes only its workspace.
type Caller struct {
	workspaceID int64
}

// Authenticate finds the caller behind the value of an Authorization header.
func (s *Service) Authenticate(ctx context.Context, authorization string) (Caller, error) {
	scheme, secret, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return Caller{}, models.Errorf(models.Unauthenticated, "", `Send an API key as "Authorization: Bearer KEY".`)
	}
	hash := sha256.Sum256([]byte(secret))
	if caller, known := s.keys.recall(hash); known {
		return caller, nil
	}
	var caller Caller
	err := s.withDatabase(ctx, func(ctx context.Context) error {
		asked := time.Now()
		key, found, err := s.config.Store.APIKeyByHash(ctx, hash[:])
		if err != nil {
			return err
		}
		if !found {
			return models.Errorf(models.Unauthenticated, "", "The API key is not valid.")
		}
		caller = Caller{workspaceID: key.WorkspaceID}
		s.keys.remember(hash, caller, asked)
		return nil
	})
	return caller, err
}

// IssueFirstKey makes an owner's key if there is no way in yet. Otherwise the secret is empty.
func (s *Service) IssueFirstKey(ctx context.Context) (secret string, err error) {
	if s.config.BootstrapKey != "" {
		return "", nil
	}
	// With 130 random bits, a plain hash is as hard to reverse as a slow one.
	secret = "wp_" + strings.ToLower(rand.Text())
	hash := sha256.Sum256([]byte(secret))
	added, err := s.config.Store.AddFirstAPIKey(ctx, "First key", hash[:])
	if !added || err != nil {
		return "", err
	}
	return secret, nil
}

type keyHash = [sha256.Size]byte

// keyring holds the bootstrap key and, briefly, the stored keys in use. Wrong keys never enter it.
type keyring struct {
	bootstrap []byte

	mu     sync.RWMutex
	recent map[keyHash]recentKey
}

type recentKey struct {
	caller    Caller
	checkedAt time.Time
}

func newKeyring(bootstrapKey string) *keyring {
	ring := &keyring{recent: map[keyHash]recentKey{}}
	if bootstrapKey != "" {
		hash := sha256.Sum256([]byte(bootstrapKey))
		ring.bootstrap = hash[:]
	}
	return ring
}

func (r *keyring) recall(hash keyHash) (Caller, bool) {
	if subtle.ConstantTimeCompare(hash[:], r.bootstrap) == 1 {
		return Caller{workspaceID: store.DefaultWorkspace}, true
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	key := r.recent[hash]
	return key.caller, time.Since(key.checkedAt) < keyMemory
}

func (r *keyring) remember(hash keyHash, caller Caller, checkedAt time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent[hash] = recentKey{caller, checkedAt}
}
