package policy

import (
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/model/policy/toolrule"
)

// Agents is the policy's "agents" section: what sub-agent profiles may declare, by where they come from.
type Agents struct {
	Host   *ProfileLimits `json:"host,omitempty"`
	Plugin *ProfileLimits `json:"plugin,omitempty"`
}

// ProfileLimits adds to the built-in restrictions of one source.
type ProfileLimits struct {
	BannedKeys []string        `json:"bannedKeys,omitempty"`
	Models     []string        `json:"models,omitempty"`
	Tools      []toolrule.Rule `json:"tools,omitempty"`
	MaxTurns   int             `json:"maxTurns,omitempty"`
}

func (p *Policy) normaliseAgents(r *reader) {
	if p.Agents != nil {
		p.Agents.Host.check(r, "host")
		p.Agents.Plugin.check(r, "plugin")
	}
}

func (l *ProfileLimits) check(r *reader, source string) {
	if l == nil {
		return
	}
	for i, rule := range l.Tools {
		if rule.Malformed {
			r.errorf(fmt.Sprintf("/agents/%s/tools/%d", source, i), "the parentheses in %q do not pair up", rule.Text)
		}
	}
}
