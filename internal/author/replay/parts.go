package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

const (
	rulesGate   = "rules"
	answersGate = "answers"
	rulePrefix  = "rule."
	customPart  = "custom Rego"
)

// parts tells which part of a policy asks for a fact, so that one unknown fact does not make every verdict unknown.
// A part is one rule of a policy ("rule.tested"), one gate that can object ("action.*"), or the layers' own Rego.
type parts struct {
	// gates holds a bundle for each such gate alone, judges has them all, and bare has none.
	gates        map[string]*evaluator.Bundle
	judges, bare *evaluator.Bundle
	// forgetful are those of the gates that keep no evidence.
	forgetful map[string]bool
}

var builtInParts = sync.OnceValues(func() (p *parts, err error) {
	whole, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	judging, err := whole.Judges()
	if err != nil {
		return nil, err
	}
	keeping, err := whole.Keepers()
	if err != nil {
		return nil, err
	}
	p = &parts{gates: map[string]*evaluator.Bundle{}, judges: whole.Only(judging...), bare: whole.Only(), forgetful: map[string]bool{}}
	for _, gate := range judging {
		p.forgetful[family(gate)] = !slices.Contains(keeping, gate)
		p.gates[family(gate)] = whole.Only(gate)
	}
	return p, nil
})

// family names a gate's rules: those of the gate "actions" are "action.*".
func family(gate string) string { return strings.TrimSuffix(gate, "s") + ".*" }

// owner gives the part that a rule belongs to.
func (p *parts) owner(rule string) string {
	switch start, _, _ := strings.Cut(rule, "."); {
	case strings.HasPrefix(rule, rulePrefix):
		return rule
	case p.gates[start+".*"] != nil, start == "policy":
		return start + ".*"
	}
	return customPart
}

// without leaves out the findings of the parts that are unknown.
func (p *parts) without(findings []event.Finding, unknown map[string]string) []event.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f event.Finding) bool { return unknown[p.owner(f.Rule)]+unknown[anyRule] != "" })
}

// gatesOf gives the gates of some parts, as far as the event reaches them. Others could not object, whatever is supposed of the evidence.
func (t *trial) gatesOf(parts []string) *evaluator.Bundle {
	isOther := func(gate string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, strings.TrimSuffix(family(gate), "*")) })
	}
	return t.bundle.Only(slices.DeleteFunc(t.bundle.Start(t.in, t.layers).Gates(), isOther)...)
}

// asking gives an unanswered need of each part that has one, and apart from those the needs that only word a finding.
func (t *trial) asking(ctx context.Context) (asking map[string]need, wording []need, err error) {
	p, asking := t.parts, map[string]need{}
	var custom []json.RawMessage
	ask := func(part string, bundle *evaluator.Bundle, layers evaluator.Layers) []json.RawMessage {
		if err != nil {
			return nil
		}
		out, evalErr := bundle.Start(t.in, layers).QuickRound(ctx)
		if err = evalErr; err != nil {
			return nil
		}
		for _, raw := range out.Needs {
			switch n := readNeed(raw); {
			case part == "", n.Kind == input.EvidenceKind, facts.TraitsOf(raw).OnlyRecorded, slices.ContainsFunc(custom, func(c json.RawMessage) bool { return bytes.Equal(c, raw) }):
			case facts.TraitsOf(raw).OnlyWords && strings.HasPrefix(part, rulePrefix):
				wording = append(wording, n)
			default:
				asking[part] = n
			}
		}
		return out.Needs
	}
	if len(ask("", p.judges, t.layers)) == 0 {
		return nil, nil, err
	}
	ofCustom := ask(customPart, p.bare, t.layers)
	for name, layer := range t.layers {
		for rule, alone := range t.rulesOf(layer, t.bundle, t.in.Home) {
			// A plain ban needs facts only for the call that it may stop, and packs have many such rules.
			only := alone.Policy.Rules[0]
			if t.in.Event == event.ToolBefore || len(only.Require)+len(only.When.Finish) > 0 {
				ask(rule, p.gates[family(rulesGate)], evaluator.Layers{name: alone})
			}
		}
	}
	// Every bundle runs the layers' own Rego.
	custom = ofCustom
	for part, bundle := range p.gates {
		if part != family(rulesGate) {
			ask(part, bundle, t.layers)
		}
	}
	return asking, wording, err
}
