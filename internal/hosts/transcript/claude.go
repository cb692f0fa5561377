package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts/claude"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// claudeFormat turns lines back into hook payloads, so that the adapter alone knows what Claude Code's tools mean.
type claudeFormat struct {
	*builder
	response string
	inputs   map[string]json.RawMessage
	// records are the ids of the lines so far. A resumed session may repeat some.
	records map[string]bool
}

type claudeLine struct {
	Type, Subtype, UUID, SessionID, Cwd, AgentID, ToolDenialKind string
	Timestamp                                                    moment
	IsMeta, IsCompactSummary, IsSidechain, IsAPIErrorMessage     bool
	ToolUseResult                                                json.RawMessage
	Attachment                                                   struct {
		Type            string
		Content, Prompt prose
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
	var kind struct {
		Type    string
		Message json.RawMessage
	}
	if err := json.Unmarshal(text, &kind); err != nil {
		return err
	}
	if !slices.Contains([]string{"user", "assistant", "system", "attachment"}, kind.Type) {
		// The records of requests to the API repeat messages that have lines of their own.
		if bytes.Contains(kind.Message, []byte(`"content"`)) && !strings.HasPrefix(kind.Type, "api-") {
			f.note(unknownRecord, kind.Type)
		}
		return nil
	}
	var line claudeLine
	if err := json.Unmarshal(text, &line); err != nil {
		return err
	}
	if f.isRepeated(&line) {
		return nil
	}
	f.locate(&line)
	return f.read(&line)
}

func (f *claudeFormat) isRepeated(line *claudeLine) bool {
	f.record = ""
	if line.UUID == "" {
		return false
	}
	f.record = line.UUID + " " + time.Time(line.Timestamp).String()
	f.mayCopy = true
	key := f.record + " " + strconv.FormatUint(xxhash.Sum64(line.Message.Content), 16)
	isRepeated := f.records[key]
	f.records[key] = true
	return isRepeated
}

func (f *claudeFormat) locate(line *claudeLine) {
	agent := line.AgentID
	// Older versions wrote a sub-agent's lines among its parent's, without an id.
	if agent == "" && line.IsSidechain {
		agent = "sidechain"
	}
	isFirst := f.head.session == ""
	f.begin(cmp.Or(line.SessionID, f.at.Session))
	f.enter(line.Cwd)
	f.stamp(line.Timestamp)
	if isFirst && agent != "" {
		f.head.thread = agent
		f.head.parent = f.at.Session
	}
	if agent == "" {
		f.at.Agent = nil
	} else if f.at.Agent == nil || f.at.Agent.ID != agent {
		f.at.Agent = &event.Agent{ID: agent, Type: f.agentType()}
	}
}

func (f *claudeFormat) read(line *claudeLine) error {
	var blocks []claudeBlock
	var words prose
	_, _ = json.Unmarshal(line.Message.Content, &blocks), json.Unmarshal(line.Message.Content, &words) // It is either.
	switch {
	case line.Subtype == "compact_boundary":
		f.emit(f.item(event.SessionCompact))
	case line.Attachment.Type == "queued_command" && strings.HasPrefix(string(line.Attachment.Prompt), "<task-notification>"):
		// A background call has ended while the model was at work.
		return f.submit(string(line.Attachment.Prompt))
	case line.Attachment.Type == "skill_listing":
		f.listSkills(string(line.Attachment.Content))
	case line.IsAPIErrorMessage:
		f.interrupt()
	case line.Type == "assistant":
		f.respond(line.Message.ID, string(words), blocks)
	case line.Type != "user", line.IsMeta, line.IsCompactSummary:
	case slices.ContainsFunc(blocks, func(block claudeBlock) bool { return block.Type == "tool_result" }):
		f.results(line, blocks)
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

func (f *claudeFormat) respond(id, words string, blocks []claudeBlock) {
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
		var tool *event.Tool
		events, err := f.translate(claudePayload{Hook: "PreToolUse", Tool: block.Name, Call: block.ID, Input: block.Input})
		if len(events) > 0 {
			tool = events[0].Tool
		}
		// A resumed session may repeat a call in a line of another id.
		if earlier := f.calls[block.ID]; earlier == nil || !bytes.Equal(f.inputs[block.ID], block.Input) {
			f.inputs[block.ID] = block.Input
			f.askFor(block.ID, block.Name, tool, err)
		}
	}
}

func (f *claudeFormat) results(line *claudeLine, blocks []claudeBlock) {
	for _, block := range blocks {
		if block.Type != "tool_result" {
			continue
		}
		c, output := f.answered(block.ToolUseID), string(block.Content)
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
		if err != nil || len(events) == 0 {
			// The call could not be read either, and that has been noted.
			f.finish(c, c.before.Tool, &event.Result{Output: output})
			continue
		}
		showWhatWasThere(c.before.Tool, line.ToolUseResult)
		f.finish(c, events[0].Tool, events[0].Result)
	}
}

// showWhatWasThere uses what the result of a Write tells of the file that it replaced.
func showWhatWasThere(tool *event.Tool, result json.RawMessage) {
	if tool.Kind != event.KindWrite {
		return
	}
	var written struct{ Type, OriginalFile string }
	_ = json.Unmarshal(result, &written) // Of a failure it is a text.
	if written.Type == "create" || (written.Type == "update" && written.OriginalFile != "") {
		replacing(tool, written.OriginalFile)
	}
}

func (f *claudeFormat) userText(text string) error {
	if strings.HasPrefix(text, "[Request interrupted") {
		f.interrupt()
		return nil
	}
	if text == "" || strings.HasPrefix(text, "<local-command-") {
		return nil
	}
	f.endTurn()
	return f.submit(text)
}

func (f *claudeFormat) submit(text string) error {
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
