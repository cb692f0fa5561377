package copilot

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/skillgate-dev/skillgate/internal/hosts"
)

// Copilot's hook events, by their own names.
const (
	sessionStart    = "sessionStart"
	promptSubmit    = "userPromptSubmitted"
	preTool         = "preToolUse"
	postTool        = "postToolUse"
	postToolFailure = "postToolUseFailure"
	subagentStart   = "subagentStart"
	subagentStop    = "subagentStop"
	stop            = "agentStop"
	preCompact      = "preCompact"
	sessionEnd      = "sessionEnd"
)

// ownNames gives those for the names in Claude Code's settings.
var ownNames = map[string]string{
	"SessionStart": sessionStart, "UserPromptSubmit": promptSubmit, "PreToolUse": preTool, "PostToolUse": postTool, "PostToolUseFailure": postToolFailure,
	"SubagentStart": subagentStart, "SubagentStop": subagentStop, "Stop": stop, "PreCompact": preCompact, "SessionEnd": sessionEnd,
}

// ownFields are those of Copilot's own dialect, which names no event.
type ownFields struct {
	SessionID, TranscriptPath                    string
	AgentID, AgentType, AgentName, ParentAgentID string
	ToolName                                     string
	ToolArgs                                     json.RawMessage
	ToolResult                                   *struct{ ResultType, TextResultForLlm string }
	Prompt, Error                                *string
	Response, StopReason, Trigger, Reason        string
}

// payload has the fields of the dialect for Claude Code's settings. The other dialect is read into them.
type payload struct {
	hosts.HookPayload
	hosts.Marks
	Parent string `json:"parent_agent_id"`
	Error  string `json:"error"`
	Result struct {
		Type string `json:"result_type"`
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

// UnmarshalJSON takes both dialects, and the mixture in which a sub-agent's start comes.
func (p *payload) UnmarshalJSON(data []byte) error {
	type plain payload
	err := json.Unmarshal(data, (*plain)(p))
	if p.Hook != "" {
		p.Hook = cmp.Or(ownNames[p.Hook], p.Hook)
		return err
	}
	var own ownFields
	err = cmp.Or(err, json.Unmarshal(data, &own))
	p.Hook = own.hook(p.Source)
	p.Session, p.Transcript = own.SessionID, own.TranscriptPath
	p.AgentID, p.AgentType = cmp.Or(own.AgentID, p.AgentID), cmp.Or(own.AgentType, own.AgentName, p.AgentType)
	p.Parent = cmp.Or(own.ParentAgentID, p.Parent)
	p.ToolName, p.ToolInput, p.Answer = own.ToolName, own.ToolArgs, own.Response
	if own.ToolResult != nil {
		p.Result.Type, p.Result.Text = own.ToolResult.ResultType, own.ToolResult.TextResultForLlm
	}
	return err
}

// hook tells the event by the fields that only it has; "" if none fits.
func (f *ownFields) hook(source string) string {
	switch {
	case f.SessionID == "":
		return ""
	case f.ToolName != "" && f.ToolResult != nil:
		return postTool
	case f.ToolName != "" && f.Error != nil:
		return postToolFailure
	case f.ToolName != "":
		return preTool
	case f.AgentName != "" && f.StopReason != "":
		return subagentStop
	case f.AgentName != "":
		return subagentStart
	case f.StopReason != "":
		return stop
	case f.Prompt != nil:
		return promptSubmit
	case f.Trigger != "":
		return preCompact
	case source != "":
		return sessionStart
	case f.Reason != "":
		return sessionEnd
	}
	return ""
}

// time is when the hook was started: a number of milliseconds in one dialect, and a text in the other.
func (p *payload) time() (at time.Time) {
	var milliseconds int64
	if json.Unmarshal(p.Timestamp, &milliseconds) == nil {
		return time.UnixMilli(milliseconds)
	}
	_ = json.Unmarshal(p.Timestamp, &at) // The zero time is before every record.
	return at
}
