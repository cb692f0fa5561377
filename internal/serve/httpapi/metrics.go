package httpapi

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// A project's own Rego can make up a rule id for each decision, and each id is a series that is kept for good.
const (
	maxRuleLabels     = 500
	maxRuleLabelBytes = 200
	otherRules        = "(other)"
)

type metrics struct {
	handler                       http.Handler
	decisions, findings, rejected *prometheus.CounterVec
	latency                       prometheus.Histogram

	mutex sync.Mutex
	rules map[string]bool
}

func newMetrics(store Store) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	with.NewCounterFunc(prometheus.CounterOpts{Name: "skillgate_store_errors_total", Help: "Store operations that failed."},
		func() float64 { return float64(store.Failures()) })
	m := &metrics{
		handler:   promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		decisions: counter("skillgate_decisions_total", "Decisions, by effect.", "effect"),
		findings:  counter("skillgate_findings_total", "Decisions in which a rule had a finding, by rule and effect.", "rule", "effect"),
		rejected:  counter("skillgate_rejected_requests_total", "Requests that were turned away, by HTTP status.", "code"),
		latency: with.NewHistogram(prometheus.HistogramOpts{
			Name: "skillgate_decision_duration_seconds", Help: "Time from a request's headers to its decision.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 2, 16),
		}),
		rules: map[string]bool{},
	}
	// A series that starts at zero shows its first event as a rise.
	for _, effect := range []event.Effect{event.Allow, event.Warn, event.Ask, event.Deny} {
		m.decisions.WithLabelValues(string(effect))
	}
	return m
}

func (m *metrics) observe(decision event.Decision, took time.Duration) {
	m.latency.Observe(took.Seconds())
	m.decisions.WithLabelValues(string(decision.Effect)).Inc()
	counted := map[[2]string]bool{}
	for _, finding := range decision.Findings {
		if labels := [2]string{m.ruleLabel(finding.Rule), string(finding.Effect)}; !counted[labels] {
			counted[labels] = true
			m.findings.WithLabelValues(labels[:]...).Inc()
		}
	}
}

func (m *metrics) ruleLabel(rule string) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(rule) > maxRuleLabelBytes || (!m.rules[rule] && len(m.rules) == maxRuleLabels) {
		return otherRules
	}
	m.rules[rule] = true
	return strings.ToValidUTF8(rule, "?")
}
