package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts/claude"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// claudeFormat turns lines back into hook payloads, so that the adapter alone knows what Claude Code's tools mean.
type claudeFormat struct {
	*builder
	response string
	inputs   map[string]json.RawMessage
}

type claudeLine struct {
	Type, Subtype, SessionID, Cwd, AgentID, ToolDenialKind string
	Timestamp                                              time.Time
	IsMeta, IsCompactSummary                               bool
	ToolUseResult                                          json.RawMessage
	Attachment                                             struct {
		Type    string
		Content prose
	}
	Message struct {
		ID      string
		Content json.RawMessage
	}
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
	Content              prose
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
}

type claudePayload struct {
	Hook     string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Cwd      string          `json:"cwd"`
	Prompt   string          `json:"prompt,omitempty"`
	Tool     string          `json:"tool_name,omitempty"`
	Call     string          `json:"tool_use_id,omitempty"`
	Input    json.RawMessage `json:"tool_input,omitempty"`
	Response json.RawMessage `json:"tool_response,omitempty"`
	Error    string          `json:"error,omitempty"`
}

func (f *claudeFormat) line(text []byte) error {
	// Bookkeeping lines use the same keys for other things.
	var kind struct{ Type string }
	if err := json.Unmarshal(text, &kind); err != nil || !slices.Contains([]string{"user", "assistant", "system", "attachment"}, kind.Type) {
		return err
	}
	var line claudeLine
	if err := json.Unmarshal(text, &line); err != nil || line.Cwd == "" {
		return err
	}
	f.at.Session, f.at.Cwd, f.at.Time = line.SessionID, line.Cwd, line.Timestamp
	if line.AgentID == "" {
		f.at.Agent = nil
	} else if f.at.Agent == nil || f.at.Agent.ID != line.AgentID {
		f.at.Agent = &event.Agent{ID: line.AgentID, Type: f.agentType()}
	}
	var blocks []claudeBlock
	var words prose
	_, _ = json.Unmarshal(line.Message.Content, &blocks), json.Unmarshal(line.Message.Content, &words) // It is either.
	switch {
	case line.Subtype == "compact_boundary":
		f.emit(f.item(event.SessionCompact))
	case line.Attachment.Type == "skill_listing":
		f.listSkills(string(line.Attachment.Content))
	case line.Type == "assistant":
		return f.respond(line.Message.ID, string(words), blocks)
	case line.Type != "user", line.IsMeta, line.IsCompactSummary:
	case len(blocks) > 0 && blocks[0].Type == "tool_result":
		return f.results(&line, blocks)
	default:
		return f.userText(string(words))
	}
	return nil
}

// agentType is in a file beside a sub-agent's transcript, if anywhere.
func (f *claudeFormat) agentType() string {
	var meta struct{ AgentType string }
	text, _ := textfile.ReadBytes(strings.TrimSuffix(f.file, ".jsonl")+".meta.json", 1<<20)
	_ = json.Unmarshal(text, &meta)
	return meta.AgentType
}

func (f *claudeFormat) listSkills(listing string) {
	for line := range strings.Lines(listing) {
		if entry, is := strings.CutPrefix(line, "- "); is {
			name, _, _ := strings.Cut(strings.TrimSpace(entry), ": ")
			f.Skills = append(f.Skills, event.Skill{Name: name})
		}
	}
}

func (f *claudeFormat) translate(payload claudePayload) ([]event.Event, error) {
	payload.Session, payload.Cwd = f.at.Session, f.at.Cwd
	encoded, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	exchange, err := claude.Host{}.Translate(encoded, nil)
	if err != nil {
		return nil, err
	}
	return exchange.Events, nil
}

func (f *claudeFormat) respond(id, words string, blocks []claudeBlock) error {
	// One response takes a line for each of its blocks.
	if id != f.response {
		f.response = id
		f.step()
	}
	f.say(words)
	for _, block := range blocks {
		if block.Type != "tool_use" {
			continue
		}
		events, err := f.translate(claudePayload{Hook: "PreToolUse", Tool: block.Name, Call: block.ID, Input: block.Input})
		if len(events) == 0 {
			return err
		}
		if f.inputs == nil {
			f.inputs = map[string]json.RawMessage{}
		}
		f.inputs[block.ID] = block.Input
		f.ask(block.ID, events[0].Tool)
	}
	return nil
}

func (f *claudeFormat) results(line *claudeLine, blocks []claudeBlock) error {
	for _, block := range blocks {
		c, output := f.open(block.ToolUseID), string(block.Content)
		if c == nil {
			continue
		}
		if line.ToolDenialKind != "" || (block.IsError && strings.HasPrefix(output, "The user doesn't want to proceed")) {
			f.refuse(c)
			continue
		}
		payload := claudePayload{Hook: "PostToolUse", Tool: c.before.Tool.Name, Call: block.ToolUseID, Input: f.inputs[block.ToolUseID], Response: line.ToolUseResult}
		if block.IsError {
			payload.Hook, payload.Error = "PostToolUseFailure", output
		} else if len(payload.Response) == 0 {
			// A sub-agent's transcript may have only what the model saw.
			payload.Response, _ = json.Marshal(struct {
				Stdout  string `json:"stdout"`
				Success bool   `json:"success"`
			}{output, true})
		}
		events, err := f.translate(payload)
		if len(events) == 0 {
			return err
		}
		delete(f.inputs, block.ToolUseID)
		f.finish(c, events[0].Tool, events[0].Result)
	}
	return nil
}

func (f *claudeFormat) userText(text string) error {
	if text == "" || strings.HasPrefix(text, "<local-command-") || strings.HasPrefix(text, "[Request interrupted") {
		return nil
	}
	f.endTurn()
	// The adapter tells a notice that a background call has ended from the user's words.
	events, err := f.translate(claudePayload{Hook: "UserPromptSubmit", Prompt: text})
	for _, e := range events {
		item := f.item(e.Event)
		item.Text, item.Source, item.Call, item.Tool, item.Result = e.Text, e.Source, e.Call, e.Tool, e.Result
		if e.Event == event.Prompt && item.Agent != nil {
			item.Source = cmp.Or(item.Source, event.SourceHost)
		}
		f.emit(item)
	}
	if strings.HasPrefix(text, "<command-") {
		f.loaded(strings.TrimPrefix(between(text, "<command-name>", "</command-name>"), "/"))
	}
	return err
}
