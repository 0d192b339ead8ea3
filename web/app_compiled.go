//go:build !embedapp

package web

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"time"

	"github.com/waypost/waypost/web/internal/wasmbuild"
)

// provideApp publishes a site before it returns, and another when a compilation ends.
func provideApp(ctx context.Context, source fs.FS, log *slog.Logger, publish func(*site)) {
	if source == nil {
		publish(newSite(stateAbsent, wasmbuild.App{}))
		return
	}
	fail := func(err error) {
		log.Error("the admin app is not available; links and the API still work", "error", err)
		reason := stateFailed
		if errors.Is(err, wasmbuild.ErrNoToolchain) {
			reason = stateNoToolchain
		}
		publish(newSite(reason, wasmbuild.App{}))
	}

	entry, err := wasmbuild.CacheEntryFor(source)
	if err != nil {
		fail(err)
		return
	}
	if app, err := entry.Load(); err == nil {
		publish(newSite(stateReady, app))
		return
	}

	publish(newSite(stateCompiling, wasmbuild.App{}))
	go func() {
		log.Info("compiling the admin app, once for this version")
		started := time.Now()
		app, err := wasmbuild.Compile(ctx, source, entry.Folder())
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			fail(err)
			return
		}
		if err := entry.Store(app); err != nil {
			log.Warn("the admin app could not be cached, and will be compiled again at the next start", "error", err)
		}
		publish(newSite(stateReady, app))
		log.Info("the admin app is ready", "took", time.Since(started).Round(100*time.Millisecond))
	}()
}
