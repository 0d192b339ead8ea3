package server

import (
	"context"
	"fmt"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/waypost/waypost/graph"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/api/budget"
	"github.com/waypost/waypost/internal/click/ingest"
	"github.com/waypost/waypost/internal/click/journal"
	"github.com/waypost/waypost/internal/click/maintenance"
	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/link/checker"
	"github.com/waypost/waypost/internal/redirect"
	"github.com/waypost/waypost/internal/store/feed"
	"github.com/waypost/waypost/internal/webhook"
	"github.com/waypost/waypost/server/internal/doctor"
	"github.com/waypost/waypost/server/internal/rest"
	"github.com/waypost/waypost/server/internal/signin"
	"github.com/waypost/waypost/server/internal/yourls"
	"github.com/waypost/waypost/web"
)

// core is every part of Waypost that needs the database. Its fields are in the order in which start builds them.
type core struct {
	settings *settings

	database database
	// monitor polls the logs of clicks and link changes, and so also knows whether the database is up.
	monitor *feed.Monitor

	// A click travels from the redirect through the journal to the ingester.
	journal  *journal.Journal
	ingester *ingest.Ingester
	redirect *redirect.Handler

	// The services hold the use cases, and the transports offer them over HTTP.
	services apihttp.Services
	graph    *graph.Handler
	rest     *rest.Handler
	signIn   *signin.Handler
	yourls   *yourls.Handler
	probe    *doctor.Probe

	// welcome is what to tell people once the server runs.
	welcome string

	workers sync.WaitGroup
	// stopWorkers is nil until the workers have been started.
	stopWorkers context.CancelFunc
	// webhooks is nil on a replica that only redirects.
	webhooks *webhook.Sender
	jobs     *job.Runner
	metrics  *prometheus.Registry
}

// start builds the parts and starts their workers. The core must be stopped afterwards, also after an error.
// If the database lacks the instance's data, start tells explainWait why, and waits.
func (c *core) start(ctx context.Context, explainWait func(cause string)) error {
	if err := c.openDatabase(ctx, explainWait); err != nil {
		return err
	}
	if err := c.buildClickPath(); err != nil {
		return err
	}
	c.buildServices()
	if err := c.buildTransports(); err != nil {
		return err
	}
	if err := c.prepareInstance(ctx); err != nil {
		return err
	}

	// The workers outlive the signal to stop, since the requests that are still running need them.
	workerCtx, stopWorkers := context.WithCancel(context.WithoutCancel(ctx))
	c.stopWorkers = stopWorkers
	c.startClickWorkers(workerCtx)
	if !c.settings.isEdge {
		c.startOtherWorkers(workerCtx)
	}
	c.registerMetrics()
	return nil
}

func (c *core) openDatabase(ctx context.Context, explainWait func(cause string)) error {
	s := c.settings
	if err := c.database.openOwnInstance(ctx, s, explainWait); err != nil {
		return err
	}
	return retryWhileDown(ctx, s.Log, func() (err error) {
		c.monitor, err = c.database.newMonitor(ctx, s.Log)
		return err
	})
}

func (c *core) buildClickPath() error {
	s := c.settings
	var err error
	c.journal, err = journal.Open(journal.Options{
		Dir:        journalDir(s.DataDir),
		InstanceID: c.database.instance.ID,
		MaxBytes:   s.JournalMiB << 20,
		Log:        s.Log,
	})
	if err != nil {
		return fmt.Errorf("open the click journal: %w", err)
	}

	c.ingester = ingest.New(c.journal, c.database.visits, s.places, c.monitor, s.Log)

	c.redirect, err = redirect.New(redirect.Config{
		Store:      c.database.visits,
		Monitor:    c.monitor,
		Log:        s.Log,
		Journal:    c.journal,
		JournalLag: c.ingester.Lag,
		Base:       s.base,
		Proxies:    s.proxies,
		Places:     s.places,
		Secret:     c.database.instance.Secret,
		CacheBytes: s.CacheMiB << 20,
		Icon:       web.File("image/svg+xml", web.Icon()),
		IsEdge:     s.isEdge,
	})
	return err
}

func (c *core) buildTransports() error {
	s := c.settings
	gate := apihttp.Gate{
		Services:  c.services,
		Base:      s.base,
		AddressOf: s.proxies.AddressOf,
		HostsOf:   s.proxies.HostsOf,
	}
	// All API calls share one budget of memory.
	memory := budget.New()

	c.graph = graph.NewHandler(gate, memory, s.Log)
	c.rest = &rest.Handler{Gate: gate, Budget: memory}
	c.signIn = &signin.Handler{Gate: gate, Budget: memory, SSO: s.sso}
	c.yourls = &yourls.Handler{Gate: gate, Budget: memory}

	var err error
	c.probe, err = doctor.NewProbe(c.database.instance.Secret, s.proxies, s.isEdge)
	return err
}

// prepareInstance checks the base URL against the domains, and gives a new instance its first ways in.
func (c *core) prepareInstance(ctx context.Context) error {
	// firstKey stays empty unless this start makes it, and setupURL if an account already owns the instance.
	var firstKey, setupURL string
	err := retryWhileDown(ctx, c.settings.Log, func() (err error) {
		if err := c.services.Domains.CheckBaseURL(ctx); err != nil {
			return err
		}
		if c.settings.isEdge {
			return nil
		}
		setupURL, err = c.services.Accounts.OfferSetup(ctx)
		if err != nil {
			return err
		}
		firstKey, err = c.services.Accounts.IssueFirstKey(ctx)
		return err
	})
	if err != nil {
		return err
	}

	c.welcome = c.settings.welcome(firstKey, setupURL)
	return nil
}

// startClickWorkers starts what every replica needs to redirect and to count.
func (c *core) startClickWorkers(ctx context.Context) {
	c.workers.Go(func() { c.monitor.Run(ctx) })
	c.workers.Go(func() { c.redirect.Run(ctx) })
	c.workers.Go(func() { c.journal.Run(ctx) })
	c.workers.Go(func() { c.ingester.Run(ctx) })
	c.workers.Go(func() { c.ingester.ShareLag(ctx) })
	if places := c.settings.places; places != nil {
		c.workers.Go(func() { places.Run(ctx) })
	}
}

// startOtherWorkers starts the background work that no redirect needs.
func (c *core) startOtherWorkers(ctx context.Context) {
	s := c.settings
	c.workers.Go(func() {
		maintenance.Run(ctx, c.database.background, s.RetentionDays, c.monitor, c.ingester.ShouldRest)
	})
	c.workers.Go(func() { c.services.Access.WatchRights(ctx) })
	c.workers.Go(func() { c.services.Accounts.PurgeWorkspaces(ctx) })
	c.workers.Go(func() { c.jobs.Run(ctx) })
	c.workers.Go(func() { c.jobs.Reclaim(ctx) })
	c.workers.Go(func() { c.prune(ctx) })
	c.workers.Go(func() { c.maintainSearchIndex(ctx) })

	c.webhooks = &webhook.Sender{
		Service: c.services.Webhooks,
		Store:   c.database.background,
		Monitor: c.monitor,
		Guard:   s.outbound,
		Retries: s.webhookRetries,
	}
	c.workers.Go(func() { c.webhooks.Run(ctx) })

	if s.linkCheckInterval > 0 {
		linkChecker := &checker.Checker{
			Store:    c.database.background,
			Monitor:  c.monitor,
			Guard:    s.outbound,
			Base:     s.base,
			Interval: s.linkCheckInterval,
		}
		c.workers.Go(func() { linkChecker.Run(ctx) })
	}
}

// stop ends the workers, stores the last clicks and closes the database. It must be called after the last request.
func (c *core) stop() error {
	if c.stopWorkers == nil {
		return c.database.close()
	}

	c.graph.CloseSockets()
	c.stopWorkers()
	c.workers.Wait()

	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if err := c.ingester.Drain(ctx); err != nil {
		c.settings.Log.Warn("some clicks stay in the journal until the next start with this data folder", "error", err)
	}
	return c.database.close()
}
