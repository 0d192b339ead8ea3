package cli

import (
	"cmp"
	"log/slog"
	"os"
	"time"

	"github.com/waypost/waypost/cli/internal/terminal"
	"github.com/waypost/waypost/server"
)

const defaultListen = "127.0.0.1:8080"

type serveCommand struct {
	Listen  string `env:"WAYPOST_LISTEN" placeholder:"ADDRESS" help:"Where to listen. Default: 127.0.0.1:8080."`
	BaseURL string `env:"WAYPOST_BASE_URL" name:"base-url" placeholder:"URL" help:"The start of short URLs, such as https://go.example.com. Default: from the address."`
	storageFlags
	NewInstance     bool          `env:"WAYPOST_NEW_INSTANCE" help:"Serve the database even if it is empty, or holds another instance than the data folder has served. Give it for one start."`
	ReadDatabaseURL string        `env:"WAYPOST_READ_DATABASE_URL" name:"read-database-url" placeholder:"URL" help:"A read replica for statistics and exports. While it is behind or down, they read the primary."`
	Role            string        `env:"WAYPOST_ROLE" placeholder:"ROLE" help:"all (the default), or redirect for a node that only redirects and counts."`
	StopDelay       time.Duration `env:"WAYPOST_STOP_DELAY" placeholder:"TIME" help:"After SIGTERM, go on serving for this long while /readyz says 503, so that a balancer loses no request. Default: 0s."`
	BootstrapKey    string        `env:"WAYPOST_BOOTSTRAP_KEY" placeholder:"KEY" help:"While set, this text of 24 characters or more is an owner's API key."`
	TrustedProxies  []string      `env:"WAYPOST_TRUSTED_PROXIES" placeholder:"CIDR" help:"The peers whose forwarded headers count, or none. Default: 127.0.0.1,::1."`
	Proxy           string        `env:"WAYPOST_PROXY" placeholder:"NAME" help:"The CDN in front, whose headers give the address and country of a visitor: cloudflare, cloudfront or fastly."`
	Schemes         []string      `env:"WAYPOST_SCHEMES" default:"mailto,tel,sms,market,itms-apps" help:"The schemes that a destination may have besides http and https."`
	CacheMiB        int64         `env:"WAYPOST_CACHE_MIB" name:"cache-mib" default:"256" help:"The size of the redirect cache."`
	ReportCacheMiB  int64         `env:"WAYPOST_REPORT_CACHE_MIB" name:"report-cache-mib" default:"128" help:"The size of the cache of clicks that reports read."`
	JournalMiB      int64         `env:"WAYPOST_JOURNAL_MIB" name:"journal-mib" default:"1024" help:"How much disk the clicks may take while the database is down."`
	GeoIPDB         string        `env:"WAYPOST_GEOIP_DB" name:"geoip-db" placeholder:"FILE" help:"A MaxMind-format file that gives clicks their country and city. A replaced file is read again."`
	CountryHeaders  []string      `env:"WAYPOST_COUNTRY_HEADERS" placeholder:"HEADER" help:"Without a GeoIP file, the first of these headers that a trusted proxy sends gives the country. Default: that of --proxy, or none."`
	RetentionDays   int           `env:"WAYPOST_RETENTION_DAYS" placeholder:"DAYS" help:"Remove single clicks after this many days, and keep their sums. Default: keep them for good."`
	RateLimit       string        `env:"WAYPOST_RATE_LIMIT" placeholder:"UNITS/PERIOD" help:"For each key. A request costs one unit, or one for each link that it writes. 0 is no limit. Default: 120000/1m."`
	OutboundAllow   []string      `env:"WAYPOST_OUTBOUND_ALLOW" placeholder:"CIDR" help:"The private networks that webhooks and link checks may reach."`
	WebhookRetry    string        `env:"WAYPOST_WEBHOOK_RETRY" placeholder:"WAIT,..." help:"The waits between attempts at a delivery, such as 5s,5m,30m. Default: ten, over about three days."`
	LinkCheck       string        `env:"WAYPOST_LINK_CHECK" placeholder:"TIME" help:"Check that links' destinations still work, with this time between two checks, such as 24h. Default: off."`
	OIDC            oidcFlags     `embed:"" prefix:"oidc-" envprefix:"WAYPOST_OIDC_"`
	httpsFlags
	logFlags
}

// httpsFlags has the same fields as server.HTTPSConfig, so that it converts to one.
type httpsFlags struct {
	HTTPSListen   string `env:"WAYPOST_HTTPS_LISTEN" name:"https-listen" placeholder:"ADDRESS" help:"Serve HTTPS here, such as :443, with automatic certificates. Port 80 must lead to --listen. Default: off."`
	ACMEDirectory string `env:"WAYPOST_ACME_DIRECTORY" name:"acme-directory" placeholder:"URL" help:"The authority that issues them. To name one is to accept its terms."`
	ACMEEmail     string `env:"WAYPOST_ACME_EMAIL" name:"acme-email" placeholder:"ADDRESS" help:"A contact for the account there."`
	ACMECAFile    string `env:"WAYPOST_ACME_CA_FILE" name:"acme-ca-file" placeholder:"FILE" help:"The roots, in PEM, that vouch for a private authority's directory."`
}

// oidcFlags has the same fields as server.OIDCConfig, so that it converts to one.
type oidcFlags struct {
	Issuer       string   `env:"ISSUER" placeholder:"URL" help:"An OpenID Connect provider for single sign-on. Its redirect URI is the base URL and /v1/auth/sso/callback."`
	ClientID     string   `env:"CLIENT_ID" name:"client-id" placeholder:"ID" help:"Waypost's id at that provider."`
	ClientSecret string   `env:"CLIENT_SECRET" placeholder:"SECRET" help:"Waypost's secret at that provider."`
	Name         string   `env:"NAME" placeholder:"TEXT" help:"What the sign-in button calls the provider. Default: its host."`
	Role         string   `env:"ROLE" placeholder:"ROLE" help:"What a new person on an allowed domain is in the default workspace: viewer (the default), editor or none."`
	Domains      []string `env:"DOMAINS" placeholder:"DOMAIN" help:"The email domains that may sign on, with no invitation. Default: any, for those who have an account or an invitation."`
}

func (c *serveCommand) Run(env *environment) error {
	log, err := c.logger()
	if err != nil {
		return err
	}
	config, err := c.config(env, log)
	if err != nil {
		return c.logFatalError(log, err)
	}

	go tuneGarbageCollector(env.ctx)
	if err := server.Run(env.ctx, config); err != nil {
		return c.logFatalError(log, err)
	}
	return nil
}

func (c *serveCommand) config(env *environment, log *slog.Logger) (server.Config, error) {
	dataDir, err := c.dataDir()
	if err != nil {
		return server.Config{}, err
	}

	return server.Config{
		// The default is not in the flag's tag, because a variable that is set but empty would override it,
		// and an empty address means every interface.
		Listen:          cmp.Or(c.Listen, defaultListen),
		BaseURL:         c.BaseURL,
		DataDir:         dataDir,
		DatabaseURL:     c.DatabaseURL,
		ReadDatabaseURL: c.ReadDatabaseURL,
		NewInstance:     c.NewInstance,
		Role:            c.Role,
		StopDelay:       c.StopDelay,
		BootstrapKey:    c.BootstrapKey,
		TrustedProxies:  c.TrustedProxies,
		Proxy:           c.Proxy,
		Schemes:         c.Schemes,
		CacheMiB:        c.CacheMiB,
		ReportCacheMiB:  c.ReportCacheMiB,
		JournalMiB:      c.JournalMiB,
		GeoIPDB:         c.GeoIPDB,
		CountryHeaders:  c.CountryHeaders,
		RetentionDays:   c.RetentionDays,
		RateLimit:       c.RateLimit,
		OutboundAllow:   c.OutboundAllow,
		WebhookRetry:    c.WebhookRetry,
		LinkCheck:       c.LinkCheck,
		OIDC:            server.OIDCConfig(c.OIDC),
		HTTPS:           server.HTTPSConfig(c.httpsFlags),
		AppSource:       env.appSource,
		Output:          os.Stdout,
		IsTerminal:      terminal.IsTerminal(os.Stdout),
		Log:             log,
	}, nil
}
