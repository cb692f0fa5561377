package input

import (
	"encoding/json"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Managed is the part of a layer's actions that an event is about. It does not grow with their number.
type Managed struct {
	// Registered is what the call's whole command is, or for a result what the gate noted before it.
	Registered
	// Handed are the registered commands that the line gives to `skillgate run`.
	Handed []Handed `json:"handed,omitempty"`
	// Inner are the first few actions among the line's other calls, and Checks the checks.
	Inner  []string `json:"inner,omitempty"`
	Checks []string `json:"checks,omitempty"`
	// Outputs are the paths of the call's writes that some action has as an output.
	Outputs []string `json:"outputs,omitempty"`
}

// Registered is what a command is to the policy. It may be both.
type Registered struct {
	Action *policy.Action `json:"action,omitempty"`
	Check  *policy.Check  `json:"check,omitempty"`
}

// Handed is a registered command that a call of `skillgate run` is given.
type Handed struct {
	Registered
	Seq int `json:"seq"`
}

// ManagedBy looks the event up among a layer's actions; nil if it is about none.
func (in *Input) ManagedBy(layer string, p *policy.Policy) *Managed {
	if p.ActionCount == 0 || in.Tool == nil {
		return nil
	}
	register := p.Register
	find := func(key string) Registered { return Registered{register.Action(key), register.Check(key)} }
	m := Managed{Registered: find(in.commandKey(layer))}
	for _, file := range in.Writes {
		if slices.ContainsFunc([]string{file.Rel, file.RealRel, file.Path}, func(name string) bool { return name != "" && register.IsOutput(name) }) {
			m.Outputs = append(m.Outputs, file.Path)
		}
	}
	if in.Shell != nil {
		m.readCalls(in, register, find)
	}
	if m.Registered == (Registered{}) && len(m.Handed)+len(m.Inner)+len(m.Checks)+len(m.Outputs) == 0 {
		return nil
	}
	return &m
}

func (m *Managed) readCalls(in *Input, register *policy.Register, find func(key string) Registered) {
	calls := slices.Concat(in.Shell.Calls, in.Shell.Wrappers)
	if in.Followed != nil {
		calls = append(calls, in.Followed.Calls...)
	}
	for _, call := range calls {
		if call.Hands == nil || call.Hands.Dynamic {
			continue
		}
		if command := register.CommandOf(call.Hands.Words); command != "" {
			m.Handed = append(m.Handed, Handed{find(policy.KeyOf(command)), call.Seq})
		}
	}
	const innerShown = 8
	for _, call := range in.Shell.Calls {
		if call.Handed {
			continue
		}
		found := find(policy.KeyOf(call.Text))
		if found.Action != nil && len(m.Inner) < innerShown {
			m.Inner = append(m.Inner, call.Text)
		}
		if found.Check != nil && call.Script == "" {
			m.Checks = append(m.Checks, call.Text)
		}
	}
}

// commandKey goes by the gate's note for a result, which need not repeat its command.
func (in *Input) commandKey(layer string) string {
	if in.Event == event.ToolBefore {
		return policy.KeyOf(in.Tool.Command)
	}
	var note struct{ Command string }
	if encoded := in.Evidence.Call["actions"][layer]; encoded != nil {
		_ = json.Unmarshal(encoded, &note) // A note of another form names no command.
	}
	return note.Command
}
