// Package claude is the adapter for Claude Code's command hooks.
package claude

import (
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/copilot"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Host is Claude Code.
type Host struct{}

// Name is "claude".
func (Host) Name() string { return "claude" }

// Claude Code's hook events.
const (
	sessionStart    = "SessionStart"
	promptSubmit    = "UserPromptSubmit"
	promptExpansion = "UserPromptExpansion"
	preTool         = "PreToolUse"
	postTool        = "PostToolUse"
	postToolFailure = "PostToolUseFailure"
	postToolBatch   = "PostToolBatch"
	subagentStart   = "SubagentStart"
	subagentStop    = "SubagentStop"
	stop            = "Stop"
	preCompact      = "PreCompact"
	postCompact     = "PostCompact"
	sessionEnd      = "SessionEnd"
)

type payload struct {
	hosts.HookPayload
	hosts.Marks
	CommandName string `json:"command_name"`
	Error       string `json:"error"`
	Interrupted bool   `json:"is_interrupt"`
}

// Translate reads one hook payload.
func (Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	var p payload
	exchange, err := hosts.Read(data, &p, &p.Hook, p.events, p.reply)
	if p.isFromAnotherHost(variables) {
		// That adapter tells Copilot from the hosts that are not supported.
		return copilot.ThroughClaudeSettings(data, variables)
	}
	if exchange == nil {
		return nil, err
	}
	exchange.Witnessed = func(w *witness.Witness, e *event.Event) bool {
		// Only a SessionStart hook is given this file of shell code.
		if file := variables["CLAUDE_ENV_FILE"]; p.Hook == sessionStart && paths.IsAbs(file) {
			return w.Join(e.Session, file) == nil
		}
		return w.HasJoined(e.Session)
	}
	// cwd follows the shell's cd, so it may have left the project before we first hear of the session.
	if dir := variables[places.Of(Host{}.Name()).ProjectVariable]; paths.IsAbs(dir) {
		exchange.ProjectDir = dir
	}
	return exchange, err
}

// Probe is a PreToolUse.
func (Host) Probe(session, cwd, command string) any {
	return hosts.ShellProbe(preTool, "Bash", session, cwd, command)
}

var plainEvents = map[string]event.Name{
	sessionStart: event.SessionStart, postToolBatch: event.Step, subagentStart: event.AgentStart,
	preCompact: event.SessionCompact, postCompact: event.SessionCompact, sessionEnd: event.SessionEnd,
}

func (p *payload) events() ([]event.Event, error) {
	var e event.Event
	switch {
	case p.Hook == sessionStart && p.Source == "compact":
		return hosts.Compaction(p.Event(event.SessionCompact)), nil
	case plainEvents[p.Hook] != "":
		e = p.Event(plainEvents[p.Hook])
	case p.Hook == promptSubmit:
		return p.promptEvents(), nil
	case p.Hook == promptExpansion && p.CommandName != "":
		e = p.Event(event.Prompt)
		e.Source, e.Loaded = event.SourceHost, []string{p.CommandName}
	case p.Hook == preTool || p.Hook == postTool || p.Hook == postToolFailure:
		e, err := p.toolEvent()
		return []event.Event{e}, err
	// The summariser of a compaction stops as a sub-agent without a type.
	case p.Hook == stop, p.Hook == subagentStop && p.AgentType != "":
		e = p.Event(event.Answer)
		e.Text = p.Answer
	default:
		return nil, nil
	}
	return []event.Event{e}, nil
}

func (p *payload) reply(decision event.Decision) hosts.Reply {
	return hosts.ClaudeStyleReply(p.Hook, decision)
}
