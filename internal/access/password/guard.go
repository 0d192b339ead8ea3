package password

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"net/netip"
	"time"

	"github.com/waypost/waypost/internal/access/ratelimit"
	"github.com/waypost/waypost/internal/api/fair"
	"github.com/waypost/waypost/internal/memo"
)

// The limits on wrong guesses, each for one guessPeriod.
const (
	guessPeriod = 10 * time.Minute
	// guessesPerGuesser is for one address at one subject.
	guessesPerGuesser = 10
	// guessesPerNetwork is for one address at all subjects together.
	guessesPerNetwork = 100
	// guessesPerSubject is for all addresses together at one subject. Beyond it, each address has one guess in a
	// period. To refuse all guesses instead would let anybody lock out those who know the password.
	guessesPerSubject = 200
)

const (
	// queueTimeout is how long a check waits for those before it.
	queueTimeout = 10 * time.Second
	// maxKnownRight bounds the right passwords that a Guard remembers.
	maxKnownRight = 10_000
)

// Guard checks the passwords of many subjects, such as links or email addresses, and limits wrong guesses.
// It checks one password at a time, so guessing takes no more than one processor. Workspaces take turns.
type Guard[Subject comparable] struct {
	semaphore *fair.Semaphore
	byGuesser *ratelimit.Limiter[guesser[Subject]]
	byNetwork *ratelimit.Limiter[netip.Prefix]
	bySubject *ratelimit.Limiter[Subject]

	// knownRight holds digests of passwords that have matched, so that a crowd with the same password does not need
	// a slow hash each. The digests are under digestKey, which only this process has.
	knownRight memo.Cache[string, struct{}]
	digestKey  []byte
}

type guesser[Subject comparable] struct {
	subject Subject
	network netip.Prefix
}

// NewGuard makes a Guard.
func NewGuard[Subject comparable]() *Guard[Subject] {
	return &Guard[Subject]{
		semaphore:  fair.NewSemaphore(fair.OneAtATime()),
		byGuesser:  ratelimit.New[guesser[Subject]](ratelimit.Limit{Quota: guessesPerGuesser, Period: guessPeriod}),
		byNetwork:  ratelimit.New[netip.Prefix](ratelimit.Limit{Quota: guessesPerNetwork, Period: guessPeriod}),
		bySubject:  ratelimit.New[Subject](ratelimit.Limit{Quota: guessesPerSubject, Period: guessPeriod}),
		knownRight: memo.New[string, struct{}](maxKnownRight),
		digestKey:  []byte(rand.Text()),
	}
}

// Check reports whether a typed password matches a subject's hash. An empty hash matches nothing, and takes as long
// to say so as any other.
//
// If the address has used up its guesses, Check does not look at the password, and retryAfter is the seconds to wait.
// It fails only if ctx ends, or queueTimeout passes, while it waits for other checks.
func (g *Guard[Subject]) Check(
	ctx context.Context,
	subject Subject,
	from netip.Addr,
	typed, hash string,
) (isRight bool, retryAfter int, err error) {
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	slot, err := g.semaphore.Acquire(ctx)
	if err != nil {
		return false, 0, err
	}
	defer slot.Release()

	now := time.Now()
	who := guesser[Subject]{subject: subject, network: ratelimit.NetworkOf(from)}
	cost := 1
	if g.bySubject.Wait(subject, 1, now) > 0 {
		cost = guessesPerGuesser
	}
	if wait := max(g.byGuesser.Wait(who, cost, now), g.byNetwork.Wait(who.network, 1, now)); wait > 0 {
		return false, wait, nil
	}

	if g.matches(typed, hash) {
		return true, 0, nil
	}
	g.byGuesser.Take(who, cost, now)
	g.byNetwork.Take(who.network, 1, now)
	g.bySubject.Take(subject, 1, now)
	return false, 0, nil
}

// matches is Matches with a memory of the passwords that were right.
func (g *Guard[Subject]) matches(typed, hash string) bool {
	mac := hmac.New(sha256.New, g.digestKey)
	mac.Write([]byte(hash + " " + typed))
	digest := string(mac.Sum(nil))
	if _, isKnown := g.knownRight.Get(digest); isKnown {
		return true
	}

	if !Matches(typed, hash) {
		return false
	}
	g.knownRight.Set(digest, struct{}{})
	return true
}
