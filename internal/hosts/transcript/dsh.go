package transcript

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/hosts/dsh"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// dshFormat reads a session log of DeepSeek Harness, which gives an exit status only as text.
type dshFormat struct{ *builder }

type dshData struct {
	CallID, SubCallID, Name string
	Arguments               json.RawMessage
	Content                 prose
	IsError                 bool
	Source                  struct {
		Kind    string
		Entries []event.Skill
	}
	Message struct {
		Content []struct {
			Type, Text, ToolCallID string
			Content                prose
			IsError                bool
		}
	}
	Meta struct {
		Lines      []struct{}
		TotalLines int
	}
}

func (f dshFormat) line(text []byte) error {
	var line struct {
		Type, ID, Cwd   string
		Time, CreatedAt moment
		Data            json.RawMessage
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return err
	}
	f.stamp(cmp.Or(line.Time, line.CreatedAt))
	switch line.Type {
	case "session":
		f.begin(line.ID)
		f.enter(line.Cwd)
	case "step/end":
		f.step()
	case "turn/end":
		f.endTurn()
	case "compaction/summary":
		f.emit(f.item(event.SessionCompact))
	case "user/message":
		return decoded(line.Data, f.message)
	case "assistant/message":
		return decoded(line.Data, f.response)
	case "tool/call":
		return decoded(line.Data, func(data *dshData) { f.call(data.CallID, data) })
	case "tool/result":
		return decoded(line.Data, f.result)
	case "tool/code-dispatch":
		// A call that a program of the model's has made.
		return decoded(line.Data, func(data *dshData) { f.end(f.call(data.SubCallID, data), string(data.Content), data.IsError, false) })
	case "tool/code-dispatch-start":
	default:
		// The host's own records have a slash in their names.
		if strings.HasPrefix(line.Type, "tool/") || !strings.Contains(line.Type, "/") && line.Data == nil {
			f.note(unknownRecord, line.Type)
		}
	}
	return nil
}

func (f dshFormat) message(data *dshData) {
	switch text := string(data.Content); data.Source.Kind {
	case "user":
		f.prompt(text)
	case "skill-catalog":
		f.Skills = append([]event.Skill{}, data.Source.Entries...)
	default:
		f.loaded(between(text, `<skill_content name="`, `"`))
	}
}

func (f dshFormat) response(data *dshData) {
	for _, block := range data.Message.Content {
		if block.Type == "text" {
			f.say(block.Text)
		}
	}
}

func (f dshFormat) call(id string, data *dshData) *call {
	e, err := dsh.Call(f.at.Cwd, data.Name, json.RawMessage(textIn(data.Arguments)))
	c := f.askFor(id, data.Name, e.Tool, err)
	c.before.Cwd = e.Cwd
	return c
}

var dshFailure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[(?:exit code: -?[1-9]\d*|timed out[^\]]*|killed[^\]]*)\]\s*$`)
})

func (f dshFormat) result(data *dshData) {
	for _, block := range data.Message.Content {
		if c := f.answered(block.ToolCallID); c != nil {
			f.end(c, string(block.Content), block.IsError, len(data.Meta.Lines) < data.Meta.TotalLines)
		}
	}
}

func (f dshFormat) end(c *call, output string, isError, isCut bool) {
	switch tool := c.before.Tool; {
	case tool.Kind != event.KindShell || tool.Dialect == "javascript":
		f.finish(c, tool, &event.Result{OK: new(!isError), Output: output, Truncated: isCut, Unseen: true})
	case isError:
		// A command that ran is no error to this host, whatever its status.
		f.refuse(c)
	default:
		f.finish(c, tool, &event.Result{OK: new(!dshFailure().MatchString(output)), Output: output, Unseen: true})
	}
}
