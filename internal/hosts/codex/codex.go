// Package codex is the adapter for the command hooks of Codex.
package codex

import (
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Host is Codex.
type Host struct{}

// Name is "codex".
func (Host) Name() string { return "codex" }

// The hook events of Codex.
const (
	sessionStart  = "SessionStart"
	promptSubmit  = "UserPromptSubmit"
	preTool       = "PreToolUse"
	postTool      = "PostToolUse"
	subagentStart = "SubagentStart"
	subagentStop  = "SubagentStop"
	stop          = "Stop"
	postCompact   = "PostCompact"
	sessionEnd    = "SessionEnd"
)

type payload struct {
	hosts.HookPayload
	// Workspace is the folder of a patch that was sent through the shell.
	Workspace string `json:"workspace_cwd"`

	variables settings.Variables
}

// Translate reads one hook payload.
func (Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	p := payload{variables: variables}
	exchange, err := hosts.Read(data, &p, &p.Hook, p.events, p.reply)
	if exchange != nil {
		exchange.Witnessed = func(*witness.Witness, *event.Event) bool { return isWitnessed(p.Cwd, variables) }
	}
	return exchange, err
}

// Probe is a PreToolUse.
func (Host) Probe(session, cwd, command string) any {
	return hosts.ShellProbe(preTool, "Bash", session, cwd, command)
}

var plainEvents = map[string]event.Name{
	sessionStart: event.SessionStart, subagentStart: event.AgentStart, postCompact: event.SessionCompact, sessionEnd: event.SessionEnd,
	promptSubmit: event.Prompt, stop: event.Answer, subagentStop: event.Answer,
}

func (p *payload) events() ([]event.Event, error) {
	e := p.Event(plainEvents[p.Hook])
	switch {
	case p.Hook == preTool || p.Hook == postTool:
		return p.toolEvents()
	case e.Event == "":
		return nil, nil
	case p.Hook == sessionStart && p.Source == "compact":
		return hosts.Compaction(e), nil
	case e.Event == event.Answer:
		e.Text = p.Answer
	case e.Event == event.Prompt:
		e.Text, e.Loaded = p.Prompt, p.skillsMentioned()
		if e.Agent != nil {
			e.Source = event.SourceHost
		}
	}
	return []event.Event{e}, nil
}

// reply never asks: Codex would take that for no opinion.
func (p *payload) reply(decision event.Decision) hosts.Reply {
	return hosts.ClaudeStyleReply(p.Hook, hosts.WithoutAsk(decision))
}
