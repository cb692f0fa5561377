// Package claude is the adapter for Claude Code's command hooks.
package claude

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/event"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/paths"
	"github.com/skillgate-dev/skillgate/internal/settings"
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
	Hook      string `json:"hook_event_name"`
	Session   string `json:"session_id"`
	Cwd       string `json:"cwd"`
	AgentID   string `json:"agent_id"`
	AgentType string `json:"agent_type"`

	Source      string `json:"source"`
	Prompt      string `json:"prompt"`
	CommandName string `json:"command_name"`
	Answer      string `json:"last_assistant_message"`

	ToolName     string          `json:"tool_name"`
	ToolUseID    string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"`
	Error        string          `json:"error"`
	Interrupted  bool            `json:"is_interrupt"`
}

// Translate reads one hook payload.
func (Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	var p payload
	err := json.Unmarshal(data, &p)
	if p.Hook == "" {
		return nil, errors.Join(errors.New("the payload is not a JSON object with a hook_event_name"), err)
	}
	exchange := &hosts.Exchange{Reply: p.reply}
	// cwd follows the shell's cd, so it may have left the project before we first hear of the session.
	if dir := variables["CLAUDE_PROJECT_DIR"]; paths.IsAbs(dir) {
		exchange.ProjectDir = dir
	}
	if err == nil {
		exchange.Events, err = p.events()
	}
	if err != nil {
		return exchange, fmt.Errorf("the %s payload: %w", p.Hook, err)
	}
	return exchange, nil
}

func (p *payload) event(name event.Name) event.Event {
	e := event.Event{Event: name, Session: p.Session, Cwd: p.Cwd}
	// A type without an id is a main session that was started with --agent.
	if p.AgentID != "" {
		e.Agent = &event.Agent{ID: p.AgentID, Type: p.AgentType}
	}
	return e
}

var plainEvents = map[string]event.Name{
	sessionStart: event.SessionStart, postToolBatch: event.Step, subagentStart: event.AgentStart,
	preCompact: event.SessionCompact, postCompact: event.SessionCompact, sessionEnd: event.SessionEnd,
}

func (p *payload) events() ([]event.Event, error) {
	var e event.Event
	switch {
	case p.Hook == sessionStart && p.Source == "compact":
		// The second event brings the briefing back.
		return []event.Event{p.event(event.SessionCompact), p.event(event.SessionStart)}, nil
	case plainEvents[p.Hook] != "":
		e = p.event(plainEvents[p.Hook])
	case p.Hook == promptSubmit:
		return p.promptEvents(), nil
	case p.Hook == promptExpansion && p.CommandName != "":
		e = p.event(event.Prompt)
		e.Source, e.Loaded = event.SourceHost, []string{p.CommandName}
	case p.Hook == preTool || p.Hook == postTool || p.Hook == postToolFailure:
		e, err := p.toolEvent()
		return []event.Event{e}, err
	// The summariser of a compaction stops as a sub-agent without a type.
	case p.Hook == stop, p.Hook == subagentStop && p.AgentType != "":
		e = p.event(event.Answer)
		e.Text = p.Answer
	default:
		return nil, nil
	}
	return []event.Event{e}, nil
}
