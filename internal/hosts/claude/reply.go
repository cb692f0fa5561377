package claude

import (
	"github.com/skillgate-dev/skillgate/internal/event"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

type answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// SystemMessage is shown to the user only.
	SystemMessage string    `json:"systemMessage,omitempty"`
	Specific      *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Hook       string `json:"hookEventName"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

var takesContext = map[string]bool{
	sessionStart: true, promptSubmit: true, preTool: true, postTool: true, postToolFailure: true, subagentStart: true,
}

// reply never says "allow": Claude Code would skip its own permission prompt.
func (p *payload) reply(decision event.Decision) hosts.Reply {
	text := hosts.ForModel(decision)
	var a answer
	switch stops := decision.Effect.Stops(); {
	case stops && p.Hook == preTool:
		a.Specific = &specific{Hook: p.Hook, Permission: string(decision.Effect), Reason: text}
	case stops && (p.Hook == stop || p.Hook == subagentStop):
		a.Decision, a.Reason = "block", text
	default:
		if a.SystemMessage = hosts.Objections(decision); text != "" && takesContext[p.Hook] {
			a.Specific = &specific{Hook: p.Hook, Context: text}
		}
	}
	if a == (answer{}) {
		return hosts.Reply{}
	}
	return hosts.JSONReply(a)
}
