package evaluator

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// RuleIDs lists the ids of the findings that the built-in Rego can give, but for those of a policy's rules.
func (b *Bundle) RuleIDs() (ids []string) {
	form := regexp.MustCompile(`("kind": )?"((?:format|help|action|artifact|delete|guard|agent|answer|policy|engine|event|script|waiver)\.[a-z]+)"`)
	for name, content := range b.Source {
		for _, match := range form.FindAllSubmatch(content, -1) {
			// Kinds of need, an event and a file have names of the same form.
			if id := string(match[2]); match[1] == nil && id != "agent.start" && id != "policy.json" && !strings.HasSuffix(name, "_test.rego") {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Names reports whether a layer spells out a finding's id: as one of its rules, or as a text in its own Rego.
func (l *Layer) Names(id string) bool {
	if slices.ContainsFunc(l.Policy.Rules, func(rule policy.Rule) bool { return "rule."+rule.ID == id }) {
		return true
	}
	asID := regexp.MustCompile(`(finding\.\w+\(|"rule"\s*:)\s*"` + regexp.QuoteMeta(id) + `"`)
	for name, content := range l.Source {
		// A text with a dot may also reach a finding through a variable or a helper.
		isQuoted := strings.Contains(id, ".") && strings.Contains(string(content), `"`+id+`"`) && !isEventName(id)
		if strings.HasSuffix(name, ".rego") && (isQuoted || asID.Match(content)) {
			return true
		}
	}
	return false
}

func isEventName(text string) bool {
	return strings.HasPrefix(text, "tool.") || strings.HasPrefix(text, "session.") || text == string(event.AgentStart)
}
