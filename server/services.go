package server

import (
	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/account"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/api/apihttp"
	"github.com/waypost/waypost/internal/click"
	"github.com/waypost/waypost/internal/click/agent"
	"github.com/waypost/waypost/internal/job"
	"github.com/waypost/waypost/internal/link"
	"github.com/waypost/waypost/internal/link/domain"
	"github.com/waypost/waypost/internal/link/tag"
	"github.com/waypost/waypost/internal/transfer"
	"github.com/waypost/waypost/internal/webhook"
)

// buildServices builds each subject's service on those below it.
func (c *core) buildServices() {
	s := c.settings
	db := api.NewDatabase(api.DatabaseConfig{
		Store:      c.database.api,
		Background: c.database.background,
		Reads:      c.database.reads,
		Monitor:    c.monitor,
		Sealer:     c.database.instance.Sealer(),
		Log:        s.Log,
	})
	callers := access.NewService(db, access.Config{
		BootstrapKey:  s.BootstrapKey,
		RateLimit:     s.rateLimit,
		ProxyWarnings: s.proxies.Warnings.List,
	})
	accounts := account.NewService(db, callers, account.Config{
		Base:         s.base,
		BootstrapKey: s.BootstrapKey,
		Evict:        c.redirect.Refresh,
	})
	domains := domain.NewService(db, callers, domain.Config{Base: s.base, Destinations: s.destinations})
	links := link.NewService(db, callers, domains, link.Config{
		Base:       s.base,
		Evict:      c.redirect.Refresh,
		JournalLag: c.ingester.Lag,
		Secret:     c.database.instance.Secret,
		VisitorOf:  c.redirect.VisitorOf,
	})
	clicks := click.NewService(db, links)
	files := transfer.NewService(db, links, domains, clicks, transfer.Config{
		Base:       s.base,
		ReadAgent:  func(header string) transfer.Agent { return transfer.Agent(agent.Parse(header)) },
		ScratchDir: s.DataDir,
	})
	c.jobs = job.NewRunner(db, tag.NewRetagTask, link.NewErasureTask, account.NewPurgeTask)
	c.services = apihttp.Services{
		Access:   callers,
		Accounts: accounts,
		Links:    links,
		Domains:  domains,
		Tags:     tag.NewService(db),
		Clicks:   clicks,
		Webhooks: webhook.NewService(db, callers, links, clicks),
		Transfer: files,
	}
}
