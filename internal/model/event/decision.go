package event

import "slices"

// Effect is what a finding or a decision asks of the host.
type Effect string

// The effects, mildest first. Allow means no objection; it never approves past a host's own prompt.
const (
	Allow Effect = "allow"
	Warn  Effect = "warn"
	Ask   Effect = "ask"
	Deny  Effect = "deny"
)

var byStrictness = []Effect{Allow, Warn, Ask, Deny}

// Stops reports whether the call may not go ahead as it is.
func (e Effect) Stops() bool { return e != Allow && e != Warn }

// Strictness orders effects: a larger number is stricter.
func Strictness(e Effect) int { return slices.Index(byStrictness, e) }

// Decision is the engine's answer to one Event.
type Decision struct {
	// ID names the decision's ledger row.
	ID string `json:"id"`
	// Effect is that of the strictest finding.
	Effect   Effect    `json:"effect"`
	Findings []Finding `json:"findings"`
	// Context is text for the model.
	Context string `json:"context,omitempty"`
	// Skills is the router's shortlist.
	Skills []Suggestion `json:"skills,omitempty"`
}

// Finding is one rule's objection.
type Finding struct {
	Rule   string `json:"rule"`
	Effect Effect `json:"effect"`
	Reason string `json:"reason"`
	// Fix is what the agent can do about it.
	Fix string `json:"fix,omitempty"`
	// Layer is the policy layer that the rule belongs to; empty for a built-in gate.
	Layer string `json:"layer,omitempty"`
	// Muted says why a finding only allows: "observe" or "waived". Would is then its own effect.
	Muted string `json:"muted,omitempty"`
	Would Effect `json:"would,omitempty"`
}

// Suggestion is a skill that fits the user's prompt.
type Suggestion struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}
