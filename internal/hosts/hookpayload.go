package hosts

import (
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// HookPayload is what the payloads of all command hooks share.
type HookPayload struct {
	Hook       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path,omitempty"`
	AgentID    string `json:"agent_id,omitempty"`
	AgentType  string `json:"agent_type,omitempty"`

	Source string `json:"source,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Answer string `json:"last_assistant_message,omitempty"`

	ToolName     string          `json:"tool_name"`
	ToolUseID    string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response,omitempty"`
}

// Event starts an event of the payload's session and agent.
func (p *HookPayload) Event(name event.Name) event.Event {
	e := event.Event{Event: name, Session: p.Session, Cwd: p.Cwd}
	// A type without an id is a main session that was started with --agent.
	if p.AgentID != "" {
		e.Agent = &event.Agent{ID: p.AgentID, Type: p.AgentType}
	}
	return e
}

// ShellArguments are those of a shell tool, on every host.
func ShellArguments(command string) json.RawMessage {
	encoded, _ := json.Marshal(map[string]string{"command": command}) // Strings always encode.
	return encoded
}

// ShellProbe is a command hook's payload before a shell call.
func ShellProbe(hook, tool, session, cwd, command string) HookPayload {
	return HookPayload{Hook: hook, Session: session, Cwd: cwd, ToolName: tool, ToolUseID: "probe", ToolInput: ShellArguments(command)}
}
