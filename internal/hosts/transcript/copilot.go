package transcript

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts/copilot"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// copilotFormat reads the events of a session of Copilot CLI, among which are those of its sub-agents.
type copilotFormat struct {
	*builder
	agentTypes map[string]string
	// shells are the commands that outlived their calls, by the id with which they are read.
	shells map[string]*call
}

type copilotData struct {
	SessionID, ToolCallID, ToolName, AgentName, Name, Cwd string
	Context                                               struct{ Cwd string }
	Content                                               prose
	Arguments                                             json.RawMessage
	Success                                               bool
	Result                                                struct{ Content prose }
	Error                                                 struct{ Message, Code string }
}

func (f *copilotFormat) line(text []byte) error {
	var line struct {
		Type, ID, AgentID string
		Timestamp         moment
		Data              json.RawMessage
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return err
	}
	f.stamp(line.Timestamp)
	f.record = line.ID
	f.at.Agent = nil
	if line.AgentID != "" {
		f.at.Agent = &event.Agent{ID: line.AgentID, Type: f.agentTypes[line.AgentID]}
	}
	switch line.Type {
	case "session.start", "session.resume", "session.context_changed":
		return decoded(line.Data, f.enterSession)
	case "subagent.started":
		return decoded(line.Data, func(data *copilotData) { f.delegate(line.AgentID, data) })
	case "user.message":
		return decoded(line.Data, func(data *copilotData) { f.prompt(string(data.Content)) })
	case "assistant.message":
		return decoded(line.Data, func(data *copilotData) { f.say(string(data.Content)) })
	case "tool.execution_start":
		return decoded(line.Data, f.call)
	case "tool.execution_complete":
		return decoded(line.Data, f.result)
	case "skill.invoked":
		return decoded(line.Data, func(data *copilotData) { f.loaded(data.Name) })
	case "subagent.completed":
		f.endTurn()
	case "abort":
		f.interrupt()
	case "session.compaction_complete":
		f.emit(f.item(event.SessionCompact))
	case "tool.user_requested", "tool.execution_partial_result", "tool.execution_progress":
	default:
		if strings.HasPrefix(line.Type, "tool.") {
			f.note(unknownRecord, line.Type)
		}
	}
	return nil
}

func (f *copilotFormat) enterSession(data *copilotData) {
	f.begin(cmp.Or(f.at.Session, data.SessionID))
	f.enter(cmp.Or(data.Context.Cwd, data.Cwd))
	f.mayCopy = f.record != ""
}

func (f *copilotFormat) delegate(agent string, data *copilotData) {
	f.agentTypes[agent] = data.AgentName
	if c := f.open(data.ToolCallID); c != nil {
		f.start(c)
	}
}

func (f *copilotFormat) call(data *copilotData) {
	tool, err := copilot.LoggedTool(data.ToolName, data.Arguments)
	f.askFor(data.ToolCallID, data.ToolName, tool, err)
}

func (f *copilotFormat) result(data *copilotData) {
	c := f.answered(data.ToolCallID)
	if c == nil {
		return
	}
	output := cmp.Or(string(data.Result.Content), data.Error.Message)
	result, shell := copilot.LoggedShell(output)
	switch tool := c.before.Tool; {
	case data.Error.Code == "denied" || data.Error.Code == "rejected":
		f.refuse(c)
	case tool.Kind != event.KindShell:
		f.finish(c, tool, &event.Result{OK: &data.Success, Output: output, Truncated: result.Truncated})
		if result.OK != nil && strings.HasPrefix(tool.Name, "read_") {
			f.endShell(f.shells[shell], result)
		}
	case result.OK == nil && shell != "":
		f.start(c)
		f.shells[shell] = c
	default:
		f.endShell(c, result)
	}
}

func (f *copilotFormat) endShell(c *call, result *event.Result) {
	if c != nil && !c.ended {
		tool := *c.before.Tool
		tool.Background = false
		f.finish(c, &tool, result)
	}
}
