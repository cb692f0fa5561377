package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// codexFormat reads a rollout. Its response items are what the model sent and saw.
// Its event messages say how each call ended, but older rollouts keep none for commands.
type codexFormat struct {
	*builder
	// isBare marks the oldest form, whose lines are response items without a frame.
	isBare bool
	// processes are the commands that outlived their call, by the id with which they are polled.
	processes map[string]*process
	// followUps read the output of a call that only waits for an earlier one, or that is a script.
	followUps map[string]func(output string)
	codeMode
}

func newCodex(b *builder) *codexFormat {
	f := &codexFormat{builder: b, processes: map[string]*process{}, followUps: map[string]func(string){}}
	b.settle = f.endScripts
	return f
}

type codexMeta struct {
	ID, Cwd   string
	Session   string `json:"session_id"`
	Parent    string `json:"parent_thread_id"`
	Fork      string `json:"forked_from_id"`
	AgentRole string `json:"agent_role"`
	// Source is a word, or for a sub-agent an object.
	Source json.RawMessage
}

// codexItem is a response item.
type codexItem struct {
	Type, Role, Name, Namespace, Phase string
	Call                               string `json:"call_id"`
	Content, Input                     prose
	Arguments, Action, Output          json.RawMessage
}

// These hold no call that a hook would see.
var (
	codexBookkeeping = []string{"world_state", "token_usage_record", "inter_agent_communication", "inter_agent_communication_metadata", "session_state", ""}
	codexIdleItems   = []string{
		"reasoning", "additional_tools", "web_search_call", "image_generation_call", "tool_search_call", "tool_search_output",
		"ghost_snapshot", "compaction", "compaction_summary", "context_compaction", "agent_message",
	}
)

func (f *codexFormat) line(text []byte) error {
	var line struct {
		Type, ID  string
		Timestamp moment
		Payload   json.RawMessage
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return err
	}
	f.stamp(line.Timestamp)
	switch {
	case line.Type == "" && line.ID != "" && f.at.Session == "":
		f.isBare = true
		f.begin(line.ID)
	case slices.Contains(codexBookkeeping, line.Type):
	case line.Type == "session_meta":
		return decoded(line.Payload, f.meta)
	case line.Type == "turn_context":
		return decoded(line.Payload, func(context *struct{ Cwd string }) { f.enter(context.Cwd) })
	case line.Type == "compacted":
		f.emit(f.item(event.SessionCompact))
	case line.Type == "event_msg":
		return f.message(line.Payload)
	case line.Type == "response_item":
		return decoded(line.Payload, f.response)
	case f.isBare:
		return decoded(text, f.response)
	default:
		f.note(unknownRecord, line.Type)
	}
	return nil
}

// decoded gives a record to a reader. A field of another type is an error, but the other fields are still read.
func decoded[Record any](encoded []byte, read func(*Record)) error {
	var record Record
	err := json.Unmarshal(encoded, &record)
	read(&record)
	return err
}

func (f *codexFormat) meta(meta *codexMeta) {
	// A second one starts the history that was copied from the parent.
	if f.at.Session != "" {
		f.mayCopy = true
		return
	}
	var source struct {
		Subagent struct {
			Spawn codexMeta `json:"thread_spawn"`
		}
	}
	_ = json.Unmarshal(meta.Source, &source) // Of most sessions it is a word.
	spawn := source.Subagent.Spawn
	parent := cmp.Or(meta.Parent, spawn.Parent)
	f.begin(cmp.Or(meta.Session, parent, meta.ID))
	f.enter(meta.Cwd)
	if meta.ID != "" && (parent != "" || f.at.Session != meta.ID) {
		f.at.Agent = &event.Agent{ID: meta.ID, Type: cmp.Or(meta.AgentRole, spawn.AgentRole)}
		f.head.thread = meta.ID
		f.head.parent = cmp.Or(parent, f.at.Session)
	}
	f.mayCopy = meta.Fork != ""
}

func (f *codexFormat) message(payload []byte) error {
	var kind struct {
		Type string
		Item struct{ Type string }
	}
	_ = json.Unmarshal(payload, &kind) // Other messages use the same keys for other things.
	type words struct {
		Message prose
		Answer  string `json:"last_agent_message"`
		Item    struct{ Content prose }
	}
	switch strings.TrimSuffix(kind.Type+"/"+kind.Item.Type, "/") {
	case "user_message", "item_completed/UserMessage":
		return decoded(payload, func(w *words) { f.prompt(string(cmp.Or(w.Message, w.Item.Content))) })
	case "task_complete", "turn_complete":
		defer f.endTurn()
		return decoded(payload, func(w *words) { f.say(w.Answer) })
	case "turn_aborted":
		f.interrupt()
	case "item_completed/CommandExecution":
		return decoded(payload, func(m *struct{ Item codexOutcome }) { f.commandEnded(&m.Item) })
	case "item_completed/FileChange":
		return decoded(payload, func(m *struct{ Item codexOutcome }) { f.patchEnded(&m.Item) })
	case "exec_command_end":
		return decoded(payload, f.commandEnded)
	case "patch_apply_end":
		return decoded(payload, f.patchEnded)
	}
	return nil
}

func (f *codexFormat) response(item *codexItem) {
	switch item.Type {
	case "message":
		f.words(item)
	case "function_call", "custom_tool_call":
		name := item.Name
		if strings.HasPrefix(item.Namespace, "mcp__") {
			name = strings.TrimSuffix(item.Namespace, "__") + "__" + name
		}
		f.call(item.Call, name, cmp.Or(textIn(item.Arguments), string(item.Input)))
	case "local_shell_call":
		f.call(item.Call, "shell", string(item.Action))
	case "function_call_output", "custom_tool_call_output":
		f.output(item.Call, textIn(item.Output))
	default:
		if !slices.Contains(codexIdleItems, item.Type) {
			f.note(unknownRecord, item.Type)
		}
	}
}

// textIn gives the text of a string or of blocks, and an object as JSON.
func textIn(encoded json.RawMessage) string {
	if strings.HasPrefix(string(encoded), "{") {
		return string(encoded)
	}
	var text prose
	_ = text.UnmarshalJSON(encoded) // It takes anything.
	return string(text)
}

func (f *codexFormat) words(item *codexItem) {
	switch text := string(item.Content); {
	case item.Role == "assistant" && item.Phase != "commentary":
		f.say(text)
	case item.Role != "user":
	case strings.HasPrefix(text, "<skill>"):
		f.loaded(between(text, "<name>", "</name>"))
	case !f.isBare, strings.HasPrefix(text, "<user_instructions>"):
	case strings.HasPrefix(text, "<environment_context>"):
		f.enter(cmp.Or(between(text, "<cwd>", "</cwd>"), between(text, "Current working directory: ", "\n")))
	default:
		f.prompt(text)
	}
}
