package fleet

import (
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"
)

// WritePrometheus writes the metrics in Prometheus' text format. All are gauges, since the period moves on.
func (m *Metrics) WritePrometheus(to io.Writer) error {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{Name: "skillgate_fleet_" + name, Help: help}, labels)
	}
	fill := func(series *prometheus.GaugeVec, counts map[string]int64, first ...string) {
		for label, count := range counts {
			series.WithLabelValues(append(first, label)...).Set(float64(count))
		}
	}
	fill(gauge("decisions", "Decisions in the period, by effect.", "effect"), m.Decisions)
	gauge("decisions_with_gates_off", "Decisions in the period that were made with the gates switched off.").WithLabelValues().Set(float64(m.GatesOff))
	findings := gauge("findings", "Decisions in the period in which a rule had a finding, by rule and effect.", "rule", "effect")
	for rule, effects := range m.Findings {
		fill(findings, effects, rule)
	}
	fill(gauge("waivers", "Waivers given in the period, by rule.", "rule"), m.Waivers)
	fill(gauge("waivers_in_force", "Waivers that have not ended, by rule.", "rule"), m.WaiversInForce)
	switches := gauge("switches", "Uses of skillgate off and skillgate on in the period.", "to", "scope")
	for state, scopes := range m.Switches {
		fill(switches, scopes, state)
	}
	machines := gauge("machines", "Machines, by skillgate's version and the revisions of their bundles.", "version", "system_revision", "user_revision")
	contacts := gauge("last_contact_timestamp_seconds", "When a machine last reached the copy.", "machine", "user", "version", "system_revision", "user_revision")
	for _, machine := range m.Machines {
		machines.WithLabelValues(machine.Version, machine.SystemRevision, machine.UserRevision).Inc()
		contacts.WithLabelValues(machine.Name, machine.User, machine.Version, machine.SystemRevision, machine.UserRevision).Set(float64(machine.LastContact.Unix()))
	}
	families, err := registry.Gather()
	for i := 0; i < len(families) && err == nil; i++ {
		_, err = expfmt.MetricFamilyToText(to, families[i])
	}
	return err
}
