package transcript

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// dshFormat reads a session log of DeepSeek Harness, which gives an exit status only as text.
type dshFormat struct{ *builder }

type dshData struct {
	CallID, Name, Arguments string
	Content                 prose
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
		Time, CreatedAt int64
		Data            json.RawMessage
	}
	if err := json.Unmarshal(text, &line); err != nil {
		return err
	}
	f.at.Time = time.UnixMilli(cmp.Or(line.Time, line.CreatedAt))
	var read func(*dshData)
	switch line.Type {
	case "session":
		f.at.Session, f.at.Cwd = line.ID, line.Cwd
	case "step/end":
		f.step()
	case "turn/end":
		f.endTurn()
	case "compaction/summary":
		f.emit(f.item(event.SessionCompact))
	case "user/message":
		read = f.message
	case "assistant/message":
		read = f.response
	case "tool/call":
		read = f.call
	case "tool/result":
		read = f.result
	}
	if read == nil {
		return nil
	}
	var data dshData
	err := json.Unmarshal(line.Data, &data)
	read(&data)
	return err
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

func (f dshFormat) call(data *dshData) {
	var in struct {
		Command, Workdir, Name string
		Path                   string `json:"file_path"`
		Background             bool   `json:"run_in_background"`
		Content                *string
	}
	_ = json.Unmarshal([]byte(data.Arguments), &in) // The model may have sent anything.
	tool := &event.Tool{Name: data.Name}
	switch {
	case (data.Name == "bash" || data.Name == "pwsh") && in.Command != "":
		tool.Kind, tool.Command, tool.Dialect, tool.Background = event.KindShell, in.Command, strings.Replace(data.Name, "pwsh", "powershell", 1), in.Background
	case (data.Name == "read" || data.Name == "read_image") && in.Path != "":
		tool.Kind, tool.Path = event.KindRead, in.Path
	case (data.Name == "write" || data.Name == "edit") && in.Path != "":
		tool.Kind, tool.Changes = event.KindWrite, []event.Change{{Path: in.Path, Content: in.Content}}
	case data.Name == "skill" && in.Name != "":
		tool.Kind, tool.Skill = event.KindSkill, in.Name
	case strings.HasPrefix(data.Name, "subagent"):
		tool.Kind = event.KindAgent
	default:
		tool = otherTool(data.Name, data.Arguments)
	}
	if c := f.ask(data.CallID, tool); in.Workdir != "" {
		c.before.Cwd = paths.Join(f.at.Cwd, in.Workdir)
	}
}

var dshFailure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[(?:exit code: -?[1-9]\d*|timed out[^\]]*|killed[^\]]*)\]\s*$`)
})

func (f dshFormat) result(data *dshData) {
	for _, block := range data.Message.Content {
		c, output := f.open(block.ToolCallID), string(block.Content)
		switch {
		case c == nil:
		case c.before.Tool.Kind != event.KindShell:
			f.finish(c, c.before.Tool, &event.Result{OK: new(!block.IsError), Output: output, Truncated: len(data.Meta.Lines) < data.Meta.TotalLines, Unseen: true})
		case block.IsError:
			// A command that ran is no error to this host, whatever its status.
			f.refuse(c)
		default:
			f.finish(c, c.before.Tool, &event.Result{OK: new(!dshFailure().MatchString(output)), Output: output, Unseen: true})
		}
	}
}
