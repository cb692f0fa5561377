package pi

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

var kinds = map[string]event.Kind{
	"bash": event.KindShell, "powershell": event.KindShell, "read": event.KindRead, "grep": event.KindRead, "write": event.KindWrite, "edit": event.KindWrite,
}

type replacement struct {
	Old *string `json:"oldText"`
	New *string `json:"newText"`
}

type arguments struct {
	// Older versions have one replacement, beside the path.
	replacement
	Edits   []replacement `json:"edits"`
	Command string        `json:"command"`
	Path    string        `json:"path"`
	Offset  float64       `json:"offset"`
	Content *string       `json:"content"`
}

// file reads the path as pi's tools do.
func (a arguments) file() string {
	path := strings.TrimPrefix(a.Path, "@")
	address, err := url.Parse(path)
	if err == nil && address.Scheme == "file" {
		return address.Path
	}
	return path
}

func (p *payload) toolEvents() ([]event.Event, error) {
	var in arguments
	tool, err := hosts.NewTool(kinds, p.Event.ToolName, p.Event.Input, &in)
	if err != nil {
		return nil, err
	}
	p.describe(tool, in)
	e := p.event(event.ToolBefore)
	e.Call, e.Tool = p.Event.ToolCallID, tool
	if p.Event.Type == beforeTool {
		return []event.Event{e}, nil
	}
	e.Event, e.Result = event.ToolAfter, p.result(tool, in)
	// pi has no skill tool: the model reads the file.
	if !strings.Contains(tool.Command+tool.Path, hosts.SkillFile) || p.Event.ParentToolCallID != "" {
		return []event.Event{e}, nil
	}
	load := p.event(event.Prompt)
	load.Source, load.Loaded = event.SourceHost, hosts.SkillsShown(p.skills(), e.Result.Output)
	if load.Loaded == nil {
		return []event.Event{e}, nil
	}
	return []event.Event{e, load}, nil
}

func (p *payload) describe(tool *event.Tool, in arguments) {
	switch tool.Name {
	case "bash":
		tool.Command = in.Command
	case "powershell":
		tool.Command, tool.Dialect = in.Command, "powershell"
	case "read":
		tool.Path = in.file()
	case "grep":
		tool.Path, tool.Partial, tool.Input = cmp.Or(in.file(), "."), true, p.Event.Input
	case "write":
		tool.Changes = []event.Change{{Path: in.file(), Content: in.Content}}
	case "edit":
		if in.Old != nil || len(in.Edits) == 0 {
			in.Edits = append(in.Edits, in.replacement)
		}
		for _, edit := range in.Edits {
			tool.Changes = append(tool.Changes, event.Change{Path: in.file(), Old: edit.Old, New: edit.New})
		}
	}
}

// partFooter ends a read that stops before the file does.
var partFooter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Use offset=\d+ to continue\.\]$`) })

func (p *payload) result(tool *event.Tool, in arguments) *event.Result {
	var details struct{ Truncation struct{ Truncated bool } }
	_ = json.Unmarshal(p.Event.Details, &details) // Each tool has details of its own, or none.
	result := &event.Result{OK: new(!p.Event.IsError), Output: hosts.JoinText(p.Event.Content), Truncated: details.Truncation.Truncated}
	switch tool.Kind {
	case event.KindShell:
		var ending struct {
			Status *int `json:"exit_code"`
		}
		_ = json.Unmarshal(p.Event.StructuredContent, &ending) // Older versions have none.
		switch {
		case ending.Status != nil:
			result.OK = new(*ending.Status == 0)
		case p.Event.IsError && !strings.Contains(result.Output, "Command exited with code "):
			// It was stopped, or never began.
			result.OK = nil
		}
		if result.Output == "(no output)" {
			result.Output = ""
		}
	case event.KindRead:
		result.Truncated = result.Truncated || in.Offset > 1 || partFooter().MatchString(result.Output)
	}
	result.Truncated = result.Truncated || p.Event.ParentToolCallID != ""
	return result
}
