package server

import (
	"context"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestABadSettingStopsTheStartAndIsNamed(t *testing.T) {
	folder := t.TempDir()
	notADatabase := filepath.Join(folder, "places.csv")
	if err := os.WriteFile(notADatabase, []byte("network,country\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const (
		anyPort   = "127.0.0.1:0"
		directory = "https://127.0.0.1:1/dir"
		secure    = "https://go.waypost.test"
	)
	// A server that wrongly starts then stops at once.
	ended, end := context.WithCancel(t.Context())
	end()
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{RetentionDays: -1}, "WAYPOST_RETENTION_DAYS must be from 1 to 36500"},
		{Config{RetentionDays: 36_501}, "WAYPOST_RETENTION_DAYS must be from 1 to 36500"},
		{Config{CountryHeaders: []string{"CF-IPCountry", "X Country"}}, `WAYPOST_COUNTRY_HEADERS: "X Country" is not the name of a header`},
		{Config{Proxy: "nginx"}, `WAYPOST_PROXY is "nginx"; it must be cloudflare, cloudfront or fastly`},
		{Config{GeoIPDB: filepath.Join(folder, "missing.mmdb")}, "WAYPOST_GEOIP_DB: "},
		{Config{GeoIPDB: notADatabase}, "WAYPOST_GEOIP_DB: "},
		{Config{GeoIPDB: folder}, "WAYPOST_GEOIP_DB: "},
		{Config{RateLimit: "100"}, "WAYPOST_RATE_LIMIT must be like 120000/1m"},
		{Config{OutboundAllow: []string{"localhost"}}, `WAYPOST_OUTBOUND_ALLOW: "localhost" is not a CIDR`},
		{Config{WebhookRetry: "5s,soon"}, `WAYPOST_WEBHOOK_RETRY: "soon" is not a wait`},
		{Config{LinkCheck: "daily"}, `WAYPOST_LINK_CHECK: "daily" is not off, or a time`},
		{Config{LinkCheck: "1ms"}, "from 100ms to 8760h"},
		{Config{OIDC: OIDCConfig{ClientID: "waypost"}}, "WAYPOST_OIDC_ISSUER is missing"},
		{Config{OIDC: OIDCConfig{Issuer: "accounts.example.com", ClientID: "waypost"}}, "WAYPOST_OIDC_ISSUER must be the provider's URL"},
		{Config{OIDC: OIDCConfig{Issuer: "http://127.0.0.1"}}, "WAYPOST_OIDC_CLIENT_ID is missing"},
		{Config{OIDC: OIDCConfig{Issuer: "http://127.0.0.1", ClientID: "waypost", Role: "owner"}}, "WAYPOST_OIDC_ROLE must be viewer, editor or none"},
		{Config{OIDC: OIDCConfig{Issuer: "http://127.0.0.1", ClientID: "waypost", Domains: []string{"a@b"}}}, `WAYPOST_OIDC_DOMAINS has "a@b"`},
		{Config{HTTPS: HTTPSConfig{ACMEEmail: "ops@example.com"}}, "WAYPOST_HTTPS_LISTEN is missing"},
		{Config{HTTPS: HTTPSConfig{HTTPSListen: anyPort}}, "WAYPOST_ACME_DIRECTORY is missing"},
		{Config{HTTPS: HTTPSConfig{anyPort, "http://127.0.0.1:1/dir", "", ""}}, "WAYPOST_ACME_DIRECTORY must be an https URL"},
		{Config{HTTPS: HTTPSConfig{anyPort, directory, "", ""}}, "needs a WAYPOST_BASE_URL that starts with https://"},
		{Config{HTTPS: HTTPSConfig{anyPort, directory, "", ""}, BaseURL: "https://127.0.0.1"}, "a certificate needs a name"},
		{Config{HTTPS: HTTPSConfig{anyPort, directory, "", ""}, BaseURL: "https://localhost"}, "a certificate needs a name"},
		{Config{HTTPS: HTTPSConfig{anyPort, directory, "ops", ""}, BaseURL: secure}, `WAYPOST_ACME_EMAIL is "ops"`},
		{Config{HTTPS: HTTPSConfig{anyPort, directory, "", notADatabase}, BaseURL: secure}, "holds no certificate in PEM"},
		{Config{HTTPS: HTTPSConfig{"443", directory, "", ""}, BaseURL: secure}, "WAYPOST_HTTPS_LISTEN: "},
		{Config{Role: "edge"}, `WAYPOST_ROLE is "edge"; it must be all or redirect`},
		{Config{Role: "redirect"}, "WAYPOST_ROLE=redirect needs WAYPOST_DATABASE_URL"},
		{Config{ReadDatabaseURL: "postgres://127.0.0.1/waypost"}, "WAYPOST_READ_DATABASE_URL needs WAYPOST_DATABASE_URL"},
		{Config{BootstrapKey: " short\n"}, "WAYPOST_BOOTSTRAP_KEY has 5 characters"},
		{Config{BootstrapKey: strings.Repeat("a\tb", 10)}, "WAYPOST_BOOTSTRAP_KEY has a control character"},
		{Config{StopDelay: -1}, "WAYPOST_STOP_DELAY must be from 0s to 1m"},
		{Config{WebhookRetry: "169h"}, "at most 168h"},
		{Config{WebhookRetry: strings.Repeat("1s,", 100) + "1s"}, "the limit is 100"},
	} {
		config := c.config
		config.Listen = anyPort
		config.DataDir = folder
		config.CacheMiB = minCacheMiB
		config.ReportCacheMiB = minCacheMiB
		config.JournalMiB = 1
		config.Output = io.Discard
		config.Log = slog.New(slog.DiscardHandler)
		err := Run(ended, config)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), config.GeoIPDB) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestWithoutABaseURLOneIsMadeFromTheAddress(t *testing.T) {
	for listen, want := range map[string]string{
		":0":          "http://localhost:8123",
		"0.0.0.0:0":   "http://localhost:8123",
		"[::]:0":      "http://localhost:8123",
		"127.0.0.1:0": "http://127.0.0.1:8123",
		"[::1]:0":     "http://[::1]:8123",
	} {
		s := &settings{Config: Config{Listen: listen}}
		if err := s.setDefaultBase(&net.TCPAddr{Port: 8123}); err != nil || s.base.String() != want {
			t.Errorf("%s gives %s (%v), want %s", listen, s.base, err, want)
		}
	}
}
