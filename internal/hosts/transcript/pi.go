package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts/pi"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// piFormat reads a session of pi. Its entries form a tree, but the calls of every branch did run, in the order of the file.
type piFormat struct {
	*builder
	// arguments are those of the open calls.
	arguments map[string]json.RawMessage
}

type piMessage struct {
	Role, ToolCallID, StopReason string
	Content, Details             json.RawMessage
	IsError                      bool
	// NestedCalls are those that a script of the model's has made.
	NestedCalls *struct {
		Calls    []piCall
		Complete bool
	}
}

// piCall is also any other block of a response.
type piCall struct {
	Type, ID, Name, Status, Error string
	Arguments                     json.RawMessage
}

// These hold no call of the model's. A bashExecution is the user's own.
var (
	piBookkeeping = []string{"model_change", "thinking_level_change", "usage", "context_edit", "branch_summary", "custom", "custom_message", "label", "session_info"}
	piIdleRoles   = []string{"system", "bashExecution", "custom", "hookMessage", "branchSummary", "compactionSummary"}
)

func (f *piFormat) line(text []byte) error {
	var line struct {
		Type, ID, Cwd               string
		ParentSession, BranchedFrom string
		Timestamp                   moment
		Message                     json.RawMessage
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return err
	}
	f.stamp(line.Timestamp)
	f.record = line.ID
	switch {
	case line.Type == "session":
		f.begin(line.ID)
		f.enter(line.Cwd)
		f.mayCopy = line.ParentSession+line.BranchedFrom != ""
	case line.Type == "message":
		return decoded(line.Message, f.message)
	case line.Type == "compaction":
		f.emit(f.item(event.SessionCompact))
	case !slices.Contains(piBookkeeping, line.Type):
		f.note(unknownRecord, line.Type)
	}
	return nil
}

func (f *piFormat) message(message *piMessage) {
	switch text := textIn(message.Content); {
	case message.Role == "user":
		f.prompt(text)
		if strings.HasPrefix(text, "<skill ") {
			f.loaded(between(text, `name="`, `"`))
		}
	case message.Role == "assistant":
		f.respond(message, text)
	case message.Role == "toolResult":
		f.result(message, text)
	case !slices.Contains(piIdleRoles, message.Role):
		f.note(unknownRecord, message.Role)
	}
}

func (f *piFormat) respond(message *piMessage, text string) {
	f.step()
	// The calls of a response that broke off are not run.
	if message.StopReason == "aborted" || message.StopReason == "error" {
		f.interrupt()
		return
	}
	f.say(text)
	var blocks []piCall
	_ = json.Unmarshal(message.Content, &blocks) // It may be only text.
	for _, block := range blocks {
		if block.Type == "toolCall" {
			f.call(block)
		}
	}
}

func (f *piFormat) call(block piCall) *call {
	f.arguments[block.ID] = block.Arguments
	tool, _, err := pi.Logged{Name: block.Name, Arguments: block.Arguments}.Read()
	if err == nil && block.Name == "codemode" {
		// Its result lists the calls that it made.
		tool.Input = nil
	}
	return f.askFor(block.ID, block.Name, tool, err)
}

func (f *piFormat) result(message *piMessage, text string) {
	c := f.answered(message.ToolCallID)
	if c == nil {
		return
	}
	if nested := message.NestedCalls; nested != nil {
		f.start(c)
		for _, made := range nested.Calls {
			f.nested(made)
		}
		if !nested.Complete {
			f.note(untoldCall, "")
		}
	}
	logged := pi.Logged{Name: c.before.Tool.Name, Arguments: f.arguments[message.ToolCallID], Details: message.Details, Output: text, IsError: message.IsError}
	delete(f.arguments, message.ToolCallID)
	_, result, _ := logged.Read() // A call that cannot be read has been noted.
	f.finishShowing(c, cmp.Or(result, &event.Result{}))
}

func (f *piFormat) nested(made piCall) {
	c := f.call(made)
	if made.Status == "unfinished" {
		f.start(c)
		return
	}
	f.finish(c, c.before.Tool, &event.Result{OK: new(made.Status == "ok"), Output: made.Error, Truncated: true})
}
