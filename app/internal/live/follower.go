package live

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/waypost/waypost/app/internal/api"
	"github.com/waypost/waypost/models"
)

const (
	firstRetry   = 250 * time.Millisecond
	slowestRetry = 5 * time.Second
)

// Follower fills a Feed.
type Follower struct {
	Client *api.Client
	Dial   func() Socket
	Feed   *Feed

	cursor string
	retry  time.Duration
}

// Run follows clicks until ctx ends or the server refuses the key, and says which.
func (f *Follower) Run(ctx context.Context) error {
	f.retry = firstRetry
	for {
		err := f.attempt(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case api.HasCode(err, models.Unauthenticated):
			return err
		case api.HasCode(err, models.CursorExpired):
			f.cursor = ""
		}
		f.Feed.setStatus(Reconnecting, err.Error())

		// The jitter keeps every open tab from returning at once after a restart.
		select {
		case <-time.After(f.retry/2 + rand.N(f.retry/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
		f.retry = min(2*f.retry, slowestRetry)
	}
}

// attempt lasts as long as one connection, and always ends in an error.
func (f *Follower) attempt(ctx context.Context) error {
	if f.cursor == "" {
		cursor, err := f.Client.LatestClickCursor(ctx)
		if err != nil {
			return err
		}
		f.cursor = cursor
		f.Feed.start()
	}
	c := connection{follower: f, socket: f.Dial()}
	defer c.socket.Close()
	return c.run(ctx)
}
