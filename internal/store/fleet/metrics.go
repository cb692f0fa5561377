package fleet

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Metrics says what the fleet has done since some time, and how it stands now.
type Metrics struct {
	Since time.Time `json:"since"`
	// Decisions is by effect, and GatesOff counts those that were made with the gates switched off.
	Decisions map[string]int64 `json:"decisions"`
	GatesOff  int64            `json:"gatesOff"`
	// Findings counts decisions by rule, then by the finding's effect. A muted one is as in "observe:deny".
	Findings map[string]map[string]int64 `json:"findings"`
	// Waivers and WaiversInForce are by rule. One in force may have been given before Since.
	Waivers        map[string]int64 `json:"waivers"`
	WaiversInForce map[string]int64 `json:"waiversInForce"`
	// Switches is by "off" or "on", then by "machine" or "session".
	Switches map[string]map[string]int64 `json:"switches"`
	Machines []Machine                   `json:"machines"`
}

// Machine is a sender as it was at its last contact.
type Machine struct {
	Name    string `json:"machine"`
	User    string `json:"user"`
	Role    string `json:"role"`
	Version string `json:"version"`
	// SystemRevision and UserRevision are those of the bundles that its layers came from.
	SystemRevision string `json:"systemRevision"`
	UserRevision   string `json:"userRevision"`
	// LastContact is by the server's clock.
	LastContact time.Time `json:"lastContact"`
}

// Metrics counts from the rows themselves. One that this release cannot read counts only among the decisions.
func (c *Copy) Metrics(ctx context.Context, since, now time.Time) (*Metrics, error) {
	m := &Metrics{
		Since: since, Decisions: map[string]int64{}, Findings: map[string]map[string]int64{}, Machines: []Machine{},
		Waivers: map[string]int64{}, WaiversInForce: map[string]int64{}, Switches: map[string]map[string]int64{"off": {}, "on": {}},
	}
	// A series that is there at zero can be alerted on.
	for _, effect := range []event.Effect{event.Allow, event.Warn, event.Ask, event.Deny} {
		m.Decisions[string(effect)] = 0
	}
	for _, scopes := range m.Switches {
		scopes["machine"], scopes["session"] = 0, 0
	}
	err := c.backend.Read(ctx, func(q store.Querier) error {
		if err := m.countDecisions(ctx, q); err != nil {
			return err
		}
		return m.listMachines(ctx, q)
	})
	if err != nil {
		return nil, c.backend.Explain(err)
	}
	if err := c.Walk(ctx, store.Filter{Findings: true, Since: since.UnixMilli()}, m.countFindings); err != nil {
		return nil, err
	}
	return m, m.countControls(ctx, c.Store, now)
}

func (m *Metrics) countDecisions(ctx context.Context, q store.Querier) error {
	const query = `SELECT effect, count(*), count(*) FILTER (WHERE gates_off) FROM skillgate_copy.rows
		WHERE time >= $1 AND event NOT IN ('` + string(input.EventControl) + `', '` + ledger.EventPrune + `') GROUP BY effect`
	return store.Each(ctx, q, query, []any{m.Since.UnixMilli()}, func(rows *sql.Rows) error {
		var effect string
		var all, off int64
		err := rows.Scan(&effect, &all, &off)
		m.Decisions[effect] = all
		m.GatesOff += off
		return err
	})
}

func (m *Metrics) listMachines(ctx context.Context, q store.Querier) error {
	const query = `SELECT name, account, role, version, coalesce(revisions->>'system', ''), coalesce(revisions->>'user', ''), last_contact
		FROM skillgate_copy.senders ORDER BY name`
	return store.Each(ctx, q, query, nil, func(rows *sql.Rows) error {
		var machine Machine
		err := rows.Scan(&machine.Name, &machine.User, &machine.Role, &machine.Version, &machine.SystemRevision, &machine.UserRevision, &machine.LastContact)
		m.Machines = append(m.Machines, machine)
		return err
	})
}

// counted is the part of a row's body that the metrics read.
type counted struct {
	Input    struct{ Control *input.Control }
	Decision event.Decision
	Failure  *input.Failure
}

func readCounted(row *store.Row) (entry counted) {
	_ = json.Unmarshal(row.Body, &entry) // What fits is read, even if another member does not.
	return entry
}

func (m *Metrics) countFindings(row *store.Row) error {
	seen := map[[2]string]bool{}
	for _, finding := range readCounted(row).Decision.Findings {
		effect := string(finding.Effect)
		if finding.Muted != "" {
			effect = finding.Muted + ":" + string(finding.Would)
		}
		if m.Findings[finding.Rule] == nil {
			m.Findings[finding.Rule] = map[string]int64{}
		}
		if key := [2]string{finding.Rule, effect}; !seen[key] {
			seen[key] = true
			m.Findings[finding.Rule][effect]++
		}
	}
	return nil
}

func (m *Metrics) countControls(ctx context.Context, s *store.Store, now time.Time) error {
	type waiver struct{ sender, project, rule string }
	ends := map[waiver]int64{}
	err := s.Walk(ctx, store.Filter{Event: string(input.EventControl)}, func(row *store.Row) error {
		entry, isRecent := readCounted(row), row.Time >= m.Since.UnixMilli()
		control := entry.Input.Control
		switch {
		case control == nil || entry.Decision.Effect.Stops():
		case control.Action == "waive" && entry.Failure == nil:
			ends[waiver{row.Shipment.Sender, row.Project, control.Rule}] = control.Until
			// One for no time only ends an earlier one.
			if isRecent && control.Until > row.Time {
				m.Waivers[control.Rule]++
			}
		case m.Switches[control.Action] == nil || !isRecent:
		case control.Session:
			m.Switches[control.Action]["session"]++
		default:
			m.Switches[control.Action]["machine"]++
		}
		return nil
	})
	for given, end := range ends {
		if end > now.UnixMilli() {
			m.WaiversInForce[given.rule]++
		}
	}
	return err
}
