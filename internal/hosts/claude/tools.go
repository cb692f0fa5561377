package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

type edit struct {
	Old *string `json:"old_string"`
	New *string `json:"new_string"`
	All bool    `json:"replace_all"`
}

type toolInput struct {
	edit
	cellEdit
	Command      string  `json:"command"`
	Background   bool    `json:"run_in_background"`
	FilePath     string  `json:"file_path"`
	Path         string  `json:"path"`
	Pages        string  `json:"pages"`
	Content      *string `json:"content"`
	Edits        []edit  `json:"edits"`
	Skill        string  `json:"skill"`
	SubagentType string  `json:"subagent_type"`
}

var kinds = map[string]event.Kind{
	"Bash": event.KindShell, "PowerShell": event.KindShell, "Monitor": event.KindShell, "Read": event.KindRead, "Grep": event.KindRead,
	"Write": event.KindWrite, "Edit": event.KindWrite, "MultiEdit": event.KindWrite, "NotebookEdit": event.KindWrite,
	"Skill": event.KindSkill, "Agent": event.KindAgent, "Task": event.KindAgent,
}

func (p *payload) toolEvent() (event.Event, error) {
	e := p.Event(event.ToolBefore)
	tool, err := p.tool()
	e.Call, e.Tool = p.ToolUseID, tool
	switch {
	case err != nil:
	case p.Hook == postTool:
		e.Event, e.Result = event.ToolAfter, p.success(tool)
	case p.Hook == postToolFailure:
		e.Event, e.Result, tool.Background = event.ToolAfter, p.failure(tool), false
	}
	return e, err
}

func (p *payload) tool() (*event.Tool, error) {
	var in toolInput
	tool, err := hosts.NewTool(kinds, p.ToolName, p.ToolInput, &in)
	if err != nil {
		return nil, err
	}
	switch tool.Kind {
	case event.KindShell:
		tool.Command, tool.Background = in.Command, in.Background || p.ToolName == "Monitor"
		if p.ToolName == "PowerShell" {
			tool.Dialect = "powershell"
		} else if p.ToolName == "Monitor" && in.Command == "" {
			tool.Kind = event.KindOther
		}
	case event.KindRead:
		// Grep shows parts of the file that it is given.
		tool.Path, tool.Partial = in.FilePath, in.Pages != ""
		if p.ToolName == "Grep" {
			tool.Path, tool.Partial = cmp.Or(in.Path, "."), true
			tool.Input = p.ToolInput
		}
	case event.KindWrite:
		if p.ToolName == "NotebookEdit" {
			tool.Changes = []event.Change{in.change(p.Cwd)}
			break
		}
		if len(in.Edits) == 0 {
			in.Edits = []edit{in.edit}
		}
		for _, e := range in.Edits {
			tool.Changes = append(tool.Changes, event.Change{Path: in.FilePath, Content: in.Content, Old: e.Old, New: e.New, All: e.All})
		}
	case event.KindSkill:
		tool.Skill = in.Skill
	case event.KindAgent:
		tool.Type = cmp.Or(in.SubagentType, "general-purpose")
	}
	return tool, nil
}

type toolResponse struct {
	Stdout, Stderr string
	Interrupted    bool
	// These two are set when the host takes a non-zero exit status for no error, as with grep.
	ReturnCodeInterpretation, ExitMeaning string
	BackgroundTaskID                      string
	PersistedOutputPath                   string
	Success                               *bool
	IsAsync                               bool
	Type                                  string
	File                                  struct {
		Content                         string
		StartLine, NumLines, TotalLines int
		TruncatedByTokenCap             bool
	}
}

// success reads a PostToolUse, which does not always mean that the call succeeded, or even ended.
func (p *payload) success(tool *event.Tool) *event.Result {
	var r toolResponse
	understood := json.Unmarshal(p.ToolResponse, &r) == nil
	result := &event.Result{OK: new(true), Unseen: true}
	switch tool.Kind {
	case event.KindShell:
		tool.Background = tool.Background || r.BackgroundTaskID != ""
		result.Output, result.Truncated = hosts.Paragraphs(r.Stdout, r.Stderr), r.PersistedOutputPath != ""
		if result.Truncated {
			result.Output = cmp.Or(savedOutput(r.PersistedOutputPath), result.Output)
		}
		result.OK = new(r.ReturnCodeInterpretation+r.ExitMeaning == "")
		if r.Interrupted || !understood {
			result.OK = nil
		}
	case event.KindRead:
		// What came back decides, not the offset and limit that were asked for.
		isWhole := r.File.StartLine <= 1 && r.File.NumLines >= r.File.TotalLines && !r.File.TruncatedByTokenCap
		result.Output, result.Truncated = r.File.Content, !isWhole || !understood || r.Type == "file_unchanged"
		if p.ToolName == "Grep" {
			result.Output = string(p.ToolResponse)
		}
	case event.KindSkill:
		result.OK = r.Success
	case event.KindAgent:
		tool.Background, result.Output = r.IsAsync, string(p.ToolResponse)
	case event.KindOther:
		result.Output = string(p.ToolResponse)
	case event.KindWrite:
	}
	return result
}

// failure reads a PostToolUseFailure. A shell command without an exit status may not have run at all.
func (p *payload) failure(tool *event.Tool) *event.Result {
	result := &event.Result{Output: p.Error, Unseen: true}
	if !p.Interrupted && (tool.Kind != event.KindShell || strings.HasPrefix(p.Error, "Exit code ")) {
		result.OK = new(false)
	}
	return result
}
