package server

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"runtime"
	runtimemetrics "runtime/metrics"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/version"
	"github.com/waypost/waypost/server/internal/connections"
	"github.com/waypost/waypost/server/internal/rest"
)

// serveMetrics answers GET /metrics. Until the database has been reached, core is nil:
// it then accepts only the bootstrap key, and serves only the metrics of the process.
func (rt *router) serveMetrics(w http.ResponseWriter, r *http.Request, core *core) error {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return rest.RefuseMethod(w.Header(), http.MethodGet, http.MethodHead)
	}

	key := r.Header.Get("Authorization")
	address := rt.proxies.AddressOf(r)
	sources := prometheus.Gatherers{rt.metrics, prometheus.GathererFunc(gatherProcessMetrics)}
	if core == nil {
		if !rt.bootstrap.Admits(key, address) {
			return errStarting()
		}
		return writeMetrics(w, sources)
	}

	caller, err := core.services.Access.AdmitScraper(r.Context(), key, address)
	if err != nil {
		return err
	}
	if err := core.rest.Charge(w.Header(), caller, 1); err != nil {
		return err
	}
	sources = append(sources, core.metrics, core.backlogMetrics(r.Context(), caller))
	return writeMetrics(w, sources)
}

// writeMetrics always answers in Prometheus's text format, whatever the scraper would accept.
func writeMetrics(w http.ResponseWriter, source prometheus.Gatherer) error {
	families, err := source.Gather()
	if err != nil {
		return fmt.Errorf("gather the metrics: %w", err)
	}
	var page bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&page, family); err != nil {
			return fmt.Errorf("write the metrics: %w", err)
		}
	}

	w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	w.Header().Set("Cache-Control", "private, no-store")
	_, _ = page.WriteTo(w) // It fails only when the scraper has left.
	return nil
}

// registerMetrics adds the metrics that need no database.
func (rt *router) registerMetrics() {
	metrics := promauto.With(rt.metrics)

	build := version.Current()
	role := roleAll
	if rt.isEdge {
		role = roleRedirect
	}
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_build_info",
		Help: "Always 1. The labels name the build and the role.",
		ConstLabels: prometheus.Labels{
			"version":   build.Release,
			"commit":    build.Commit,
			"goversion": build.Go,
			"role":      role,
		},
	}).Set(1)

	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_ready",
		Help: "1 if /readyz answers 200.",
	}, func() float64 {
		core := rt.core.Load()
		return oneIf(core != nil && core.redirect.IsWarm() && !rt.isStopping.Load())
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_database_up",
		Help: "1 if the last poll reached the primary database.",
	}, func() float64 {
		core := rt.core.Load()
		return oneIf(core != nil && !core.monitor.IsDown())
	})

	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_connections_limit",
		Help: "How many may be open for each scheme.",
	}).Set(maxConnections)
	registerConnections(metrics, "http", rt.connections)
	if rt.https != nil {
		registerConnections(metrics, "https", rt.https.connections)
		rt.https.certificates.RegisterMetrics(rt.metrics)
	}

	registerRuntimeMetrics(metrics)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func registerConnections(metrics promauto.Factory, scheme string, listener *connections.Listener) {
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name:        "waypost_connections",
		Help:        "Open connections of clients.",
		ConstLabels: prometheus.Labels{"scheme": scheme},
	}, func() float64 { return float64(listener.Open()) })
}

// registerMetrics adds the metrics of the parts that need the database.
func (c *core) registerMetrics() {
	c.metrics = prometheus.NewRegistry()
	c.redirect.RegisterMetrics(c.metrics)
	c.ingester.RegisterMetrics(c.metrics)
	if c.webhooks == nil {
		return
	}

	c.webhooks.RegisterMetrics(c.metrics)
	metrics := promauto.With(c.metrics)
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_websockets",
		Help: "Open websockets.",
	}, func() float64 {
		sockets, _ := c.graph.Subscribers()
		return float64(sockets)
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_subscriptions",
		Help: "Running subscriptions on them.",
	}, func() float64 {
		_, subscriptions := c.graph.Subscribers()
		return float64(subscriptions)
	})
}

// backlogMetrics asks the database how much work waits in the whole instance. The result is for one scrape.
// It is empty if the database does not answer, since a zero would say that nothing waits.
func (c *core) backlogMetrics(ctx context.Context, caller access.Caller) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	if c.webhooks == nil {
		return registry
	}
	backlog, err := c.services.Access.Backlog(ctx, caller)
	if err != nil {
		return registry
	}

	metrics := promauto.With(registry)
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_rollup_lag_clicks",
		Help: "Stored clicks that sealing has not passed yet, in the whole instance.",
	}).Set(float64(backlog.UnsealedClicks))
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_damaged_click_blocks",
		Help: "Stored blocks of clicks that this process has found damaged.",
	}).Set(float64(backlog.DamagedBlocks))
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_webhook_pending_deliveries",
		Help: "Deliveries that wait for an attempt, in the whole instance.",
	}).Set(float64(backlog.PendingDeliveries))
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_webhook_lag_seconds",
		Help: "How far the most overdue of them is past its time.",
	}).Set(backlog.OverdueSeconds)
	metrics.NewGauge(prometheus.GaugeOpts{
		Name: "waypost_webhooks_disabled",
		Help: "Webhooks that are switched off, in the whole instance.",
	}).Set(float64(backlog.DisabledWebhooks))
	return registry
}

// gatherProcessMetrics returns those metrics of the library's process collector that the manual lists.
// A metric that the operating system does not report is left out.
func gatherProcessMetrics() ([]*dto.MetricFamily, error) {
	helpOf := map[string]string{
		"process_start_time_seconds":    "When the process started, in Unix time.",
		"process_cpu_seconds_total":     "Processor time.",
		"process_resident_memory_bytes": "Memory in use, with the redirect cache.",
		"process_open_fds":              "Open files and connections.",
		"process_max_fds":               "The limit on open files and connections.",
	}

	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	all, err := registry.Gather()
	if err != nil {
		return nil, err
	}

	var listed []*dto.MetricFamily
	for _, family := range all {
		if help, isListed := helpOf[family.GetName()]; isListed {
			family.Help = &help
			listed = append(listed, family)
		}
	}
	return listed, nil
}

// registerRuntimeMetrics stands in for the library's Go collector, which lacks go_gc_cycles_total.
func registerRuntimeMetrics(metrics promauto.Factory) {
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "go_goroutines",
		Help: "Goroutines.",
	}, func() float64 { return float64(runtime.NumGoroutine()) })
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "go_memstats_heap_alloc_bytes",
		Help: "Objects on Go's heap.",
	}, func() float64 { return readRuntimeMetric("/memory/classes/heap/objects:bytes") })
	metrics.NewCounterFunc(prometheus.CounterOpts{
		Name: "go_gc_cycles_total",
		Help: "Garbage collections.",
	}, func() float64 { return readRuntimeMetric("/gc/cycles/total:gc-cycles") })
}

func readRuntimeMetric(name string) float64 {
	samples := []runtimemetrics.Sample{{Name: name}}
	runtimemetrics.Read(samples)
	return float64(samples[0].Value.Uint64())
}
