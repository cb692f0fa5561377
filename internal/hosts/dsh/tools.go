package dsh

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

const editorTool = "str_replace_editor"

var kinds = map[string]event.Kind{
	"bash": event.KindShell, "pwsh": event.KindShell, "run_code": event.KindShell, "workflow": event.KindShell,
	"read": event.KindRead, "read_file": event.KindRead, "read_image": event.KindRead, "grep": event.KindRead,
	"write": event.KindWrite, "create_file": event.KindWrite, "edit": event.KindWrite, editorTool: event.KindWrite,
	"skill": event.KindSkill, "subagent": event.KindAgent, "subagent_fork": event.KindAgent, "ralph": event.KindAgent,
}

var dialects = map[string]string{"pwsh": "powershell", "run_code": "javascript", "workflow": "javascript"}

type arguments struct {
	Command string `json:"command"`
	Code    string `json:"code"`
	Script  string `json:"script"`
	Workdir string `json:"workdir"`
	Path    string `json:"path"`
	Name    string `json:"name"`

	Background bool    `json:"run_in_background"`
	File       string  `json:"file_path"`
	Content    *string `json:"content"`
	Old        *string `json:"old_string"`
	New        *string `json:"new_string"`
	All        bool    `json:"replace_all"`

	// These are of read_file and create_file, which other plugins offer.
	FilePath string   `json:"filePath"`
	Text     *string  `json:"text"`
	Offset   *float64 `json:"offset"`
	Limit    *float64 `json:"limit"`

	// These are the editor tool's.
	FileText *string `json:"file_text"`
	OldStr   *string `json:"old_str"`
	NewStr   string  `json:"new_str"`
	Range    []int   `json:"view_range"`
}

func (a *arguments) path() string { return cmp.Or(a.File, a.FilePath, a.Path) }

// Call gives the event before a call that a session's log has.
func Call(cwd, name string, arguments json.RawMessage) (event.Event, error) {
	p := payload{Session: session{Cwd: cwd}, Name: name, Arguments: arguments}
	return p.toolEvent()
}

func (p *payload) toolEvent() (event.Event, error) {
	var in arguments
	e := p.event(event.ToolBefore)
	tool, err := hosts.NewTool(kinds, p.Name, p.Arguments, &in)
	if err != nil {
		return e, err
	}
	switch e.Call, e.Tool = p.CallID, tool; {
	case p.Name == editorTool && in.Command == "view":
		tool.Kind, tool.Path, tool.Partial = event.KindRead, in.Path, in.Range != nil
	case p.Name == editorTool:
		tool.Changes = []event.Change{{Path: in.Path, Content: in.FileText, Old: in.OldStr, New: &in.NewStr}}
	case tool.Kind == event.KindShell:
		tool.Command, tool.Dialect, tool.Background = in.Command, dialects[p.Name], in.Background
		if code, runsCode := map[string]string{"run_code": in.Code, "workflow": in.Script}[p.Name]; runsCode {
			tool.Command = code
		}
		if in.Workdir != "" {
			e.Cwd = paths.Join(e.Cwd, in.Workdir)
		}
	case tool.Kind == event.KindRead:
		// Only the harness's own tool says which lines came back.
		tool.Path, tool.Partial = in.path(), p.Name == "read_file" && (in.Offset != nil || in.Limit != nil)
		if p.Name == "grep" {
			tool.Path, tool.Partial = cmp.Or(in.Path, "."), true
			tool.Input = p.Arguments
		}
	case tool.Kind == event.KindWrite:
		tool.Changes = []event.Change{{Path: in.path(), Content: cmp.Or(in.Content, in.Text), Old: in.Old, New: in.New, All: in.All}}
	case tool.Kind == event.KindSkill:
		tool.Skill = in.Name
	}
	switch p.Event {
	case postExecute:
		e.Event, e.Result = event.ToolAfter, p.Result.read(tool)
	case jobDone:
		// Only the model's job_output gives the output.
		e.Event, e.Result, tool.Background = event.ToolAfter, &event.Result{Truncated: true}, false
		if code, exited := strings.CutPrefix(p.Job.Detail, "exit code: "); exited && p.Job.Status == "completed" {
			e.Result.OK = new(code == "0")
		}
	}
	return e, nil
}

// stillRunning are the kinds of result that only say that a job started. A command is promoted when it outlives its timeout.
var stillRunning = []string{"background", "promoted", "continuable"}

type result struct {
	IsError bool
	// Content is what the model gets; Value is the tool's own, typed result.
	Content []hosts.TextPart
	Value   json.RawMessage
}

type stream struct {
	Text      string
	Truncated bool
}

func (r *result) read(tool *event.Tool) *event.Result {
	var value struct {
		Kind               string
		ExitCode           *int
		TimedOut, Aborted  bool
		Stdout, Stderr     stream
		Offset, TotalLines int
		Lines              []json.RawMessage
	}
	understood := json.Unmarshal(r.Value, &value) == nil
	shown := hosts.JoinText(r.Content)
	out := &event.Result{OK: new(!r.IsError), Output: shown, Unseen: true}
	tool.Background = !r.IsError && slices.Contains(stillRunning, value.Kind)
	switch {
	case tool.Name == editorTool:
		out.Truncated = strings.Contains(shown, "<response clipped>")
	case tool.Name == "read_file":
	case tool.Kind == event.KindRead && !r.IsError:
		out.Truncated = !understood || value.Offset > 1 || len(value.Lines) < value.TotalLines || hosts.HasCutLine(shown)
		// Another plugin may have replaced a long result with a preview.
		out.Truncated = out.Truncated || strings.Count(shown, "\n") < min(len(value.Lines), value.TotalLines)
	case tool.Kind != event.KindShell || dialects[tool.Name] == "javascript":
	case r.IsError || value.ExitCode == nil || value.TimedOut || value.Aborted:
		out.OK = nil
	default:
		out.OK, out.Output = new(*value.ExitCode == 0), hosts.Paragraphs(value.Stdout.Text, value.Stderr.Text)
		out.Truncated = value.Stdout.Truncated || value.Stderr.Truncated || !strings.Contains(shown, strings.TrimSpace(value.Stdout.Text))
	}
	return out
}
