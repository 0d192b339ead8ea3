package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/waypost/waypost/internal/access/ratelimit"
	"github.com/waypost/waypost/internal/click/geo"
	"github.com/waypost/waypost/internal/link/checker"
	"github.com/waypost/waypost/internal/link/destination"
	"github.com/waypost/waypost/internal/outbound"
	"github.com/waypost/waypost/internal/redirect/proxy"
	"github.com/waypost/waypost/server/internal/certs"
	"github.com/waypost/waypost/server/internal/signin"
)

const (
	minBootstrapKeyLength = 24
	minCacheMiB           = 32
	maxMiB                = 1 << 20
	maxRetentionDays      = 36_500
	maxStopDelay          = time.Minute
	maxRetries            = 100
	maxRetryWait          = 7 * 24 * time.Hour
)

const (
	defaultRateLimit = "120000/1m"
	// defaultWebhookRetry adds up to about three days.
	defaultWebhookRetry = "5s,30s,5m,30m,2h,5h,10h,14h,20h,24h"
)

// The values of WAYPOST_ROLE.
const (
	roleAll      = "all"
	roleRedirect = "redirect"
)

// Config holds the settings of `waypost serve`, as they were given. That command's help describes each of them.
type Config struct {
	Listen      string
	BaseURL     string
	DataDir     string
	DatabaseURL string
	// ReadDatabaseURL is empty without a read replica.
	ReadDatabaseURL string
	// NewInstance lets a used data folder serve an empty database, or another instance.
	NewInstance bool
	// Role is "all" if it is empty.
	Role string
	// StopDelay is how long to go on serving, but not ready, after the signal to stop.
	StopDelay    time.Duration
	BootstrapKey string
	// TrustedProxies means loopback if it is empty.
	TrustedProxies []string
	// Proxy names the CDN in front, if there is one.
	Proxy          string
	Schemes        []string
	CacheMiB       int64
	ReportCacheMiB int64
	JournalMiB     int64
	GeoIPDB        string
	CountryHeaders []string
	// RetentionDays is 0 to keep single clicks for good.
	RetentionDays int
	// RateLimit and WebhookRetry have their defaults when they are empty.
	RateLimit     string
	WebhookRetry  string
	OutboundAllow []string
	// LinkCheck is empty, "0" or "off" for no checks.
	LinkCheck string
	OIDC      OIDCConfig
	HTTPS     HTTPSConfig

	// AppSource is the admin app's source, for a binary that must compile it.
	AppSource fs.FS
	// Output gets the welcome for people, and Log the records for operators.
	Output io.Writer
	Log    *slog.Logger
	// IsTerminal is true if Output is a terminal, which may be shown secrets.
	IsTerminal bool
}

// settings is a Config, along with what check has parsed from it.
type settings struct {
	Config

	base         destination.Base
	destinations destination.Rules
	proxies      *proxy.Resolver
	outbound     outbound.Guard
	rateLimit    ratelimit.Limit
	// isEdge is true in the role that only redirects.
	isEdge         bool
	webhookRetries []time.Duration
	// linkCheckInterval is 0 for no checks.
	linkCheckInterval time.Duration
	// sso is nil without an OpenID provider.
	sso *signin.SSO
	// authority is nil without automatic HTTPS.
	authority *certs.Authority
	// places is nil without a GeoIP file, and until openPlaces.
	places *geo.Database
}

// check parses the Config. Its error names the first setting that is wrong.
func (s *settings) check() error {
	s.isEdge = s.Role == roleRedirect

	var err error
	if s.BaseURL != "" {
		s.base, err = destination.ParseBase(s.BaseURL)
		if err != nil {
			return fmt.Errorf("WAYPOST_BASE_URL %w", err)
		}
	}
	s.destinations, err = destination.NewRules(s.Schemes)
	if err != nil {
		return fmt.Errorf("WAYPOST_SCHEMES: %w", err)
	}
	s.proxies, err = parseProxies(s.Config)
	if err != nil {
		return err
	}
	s.outbound, err = parseNetworks(s.OutboundAllow)
	if err != nil {
		return fmt.Errorf("WAYPOST_OUTBOUND_ALLOW: %w", err)
	}
	s.rateLimit, err = ratelimit.Parse(cmp.Or(s.RateLimit, defaultRateLimit))
	if err != nil {
		return fmt.Errorf("WAYPOST_RATE_LIMIT %w", err)
	}
	s.webhookRetries, err = parseWaits(cmp.Or(s.WebhookRetry, defaultWebhookRetry))
	if err != nil {
		return fmt.Errorf("WAYPOST_WEBHOOK_RETRY: %w", err)
	}
	s.linkCheckInterval, err = checker.ParseInterval(s.LinkCheck)
	if err != nil {
		return fmt.Errorf("WAYPOST_LINK_CHECK: %w", err)
	}
	s.sso, err = parseSSO(s.OIDC, s.Log)
	if err != nil {
		return err
	}
	s.authority, err = parseAuthority(s.HTTPS, s.base)
	if err != nil {
		return err
	}
	s.proxies.IsExpected = s.expectsProxy()
	s.BootstrapKey, err = parseBootstrapKey(s.BootstrapKey)
	if err != nil {
		return err
	}

	if err := s.checkRoleAndDatabases(); err != nil {
		return err
	}
	return s.checkRanges()
}

func (c Config) checkRoleAndDatabases() error {
	switch {
	case c.Role != "" && c.Role != roleAll && c.Role != roleRedirect:
		return fmt.Errorf("WAYPOST_ROLE is %q; it must be %s or %s", c.Role, roleAll, roleRedirect)
	case c.DatabaseURL == "" && c.Role == roleRedirect:
		return errors.New("WAYPOST_ROLE=redirect needs WAYPOST_DATABASE_URL, " +
			"the database of the replicas that manage the links")
	case c.DatabaseURL == "" && c.ReadDatabaseURL != "":
		return errors.New("WAYPOST_READ_DATABASE_URL needs WAYPOST_DATABASE_URL, " +
			"since the managed database has no replica")
	}
	return nil
}

func (c Config) checkRanges() error {
	switch {
	case c.StopDelay < 0 || c.StopDelay > maxStopDelay:
		return errors.New("WAYPOST_STOP_DELAY must be from 0s to 1m")
	case c.CacheMiB < minCacheMiB || c.CacheMiB > maxMiB:
		return fmt.Errorf("WAYPOST_CACHE_MIB must be from %d to %d", minCacheMiB, maxMiB)
	case c.ReportCacheMiB < minCacheMiB || c.ReportCacheMiB > maxMiB:
		return fmt.Errorf("WAYPOST_REPORT_CACHE_MIB must be from %d to %d", minCacheMiB, maxMiB)
	case c.JournalMiB < 1 || c.JournalMiB > maxMiB:
		return fmt.Errorf("WAYPOST_JOURNAL_MIB must be from 1 to %d", maxMiB)
	case c.RetentionDays < 0 || c.RetentionDays > maxRetentionDays:
		return fmt.Errorf("WAYPOST_RETENTION_DAYS must be from 1 to %d, or 0 to keep clicks for good", maxRetentionDays)
	}
	return nil
}

func parseBootstrapKey(given string) (string, error) {
	if given == "" {
		return "", nil
	}
	// A key that is read from a file often ends in a line break, which no header can carry.
	key := strings.TrimSpace(given)
	if length := utf8.RuneCountInString(key); length < minBootstrapKeyLength {
		const message = "WAYPOST_BOOTSTRAP_KEY has %d characters; it needs %d or more"
		return "", fmt.Errorf(message, length, minBootstrapKeyLength)
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		return "", errors.New("WAYPOST_BOOTSTRAP_KEY has a control character, which no header can carry")
	}
	return key, nil
}

// parseWaits reads a comma-separated list of durations.
func parseWaits(list string) ([]time.Duration, error) {
	var waits []time.Duration
	for entry := range strings.SplitSeq(list, ",") {
		wait, err := time.ParseDuration(strings.TrimSpace(entry))
		if err != nil || wait < 0 || wait > maxRetryWait {
			return nil, fmt.Errorf("%q is not a wait such as 30s, 5m or 2h, of at most 168h", entry)
		}
		if len(waits) == maxRetries {
			return nil, fmt.Errorf("there are too many waits; the limit is %d", maxRetries)
		}
		waits = append(waits, wait)
	}
	return waits, nil
}

// setDefaultBase does nothing if a base URL was given. Otherwise it makes one from the host in WAYPOST_LISTEN and the
// port of the bound address, which differs from the given one if that was 0.
func (s *settings) setDefaultBase(bound net.Addr) error {
	if s.BaseURL != "" {
		return nil
	}
	host, _, _ := net.SplitHostPort(s.Listen)
	_, port, _ := net.SplitHostPort(bound.String())
	address, _ := netip.ParseAddr(host)
	if host == "" || address.IsUnspecified() {
		host = "localhost"
	}

	base, err := destination.ParseBase("http://" + net.JoinHostPort(host, port))
	if err != nil {
		return fmt.Errorf("set WAYPOST_BASE_URL, since the one made from WAYPOST_LISTEN %w", err)
	}
	s.base = base
	return nil
}

// openPlaces opens the GeoIP file, if one is named. s.places can be closed afterwards in either case.
func (s *settings) openPlaces() error {
	if s.GeoIPDB == "" {
		return nil
	}
	places, err := geo.Open(s.GeoIPDB, s.Log)
	if err != nil {
		return fmt.Errorf("WAYPOST_GEOIP_DB: %w", err)
	}
	s.places = places
	return nil
}
