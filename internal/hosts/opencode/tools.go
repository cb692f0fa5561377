package opencode

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/patch"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
)

var kinds = map[string]event.Kind{
	"bash": event.KindShell, "read": event.KindRead, "grep": event.KindRead, "write": event.KindWrite, "edit": event.KindWrite,
	"apply_patch": event.KindWrite, "skill": event.KindSkill, "task": event.KindAgent,
}

type arguments struct {
	Command      string  `json:"command"`
	Workdir      string  `json:"workdir"`
	FilePath     string  `json:"filePath"`
	Path         string  `json:"path"`
	PatchText    string  `json:"patchText"`
	Name         string  `json:"name"`
	Content      *string `json:"content"`
	OldString    *string `json:"oldString"`
	NewString    *string `json:"newString"`
	ReplaceAll   bool    `json:"replaceAll"`
	SubagentType string  `json:"subagent_type"`
}

// toolEvents gives a tool.before, or with result a tool.after.
func (p *payload) toolEvents(name, call string, encoded json.RawMessage, result func(*event.Tool) *event.Result) ([]event.Event, error) {
	var in arguments
	tool, err := hosts.NewTool(kinds, name, encoded, &in)
	if err != nil {
		return nil, err
	}
	e := p.event(event.ToolBefore)
	switch e.Call, e.Tool = call, tool; tool.Kind {
	case event.KindShell:
		tool.Command, tool.Dialect = in.Command, hosts.NativeDialect(p.Cwd)
		if in.Workdir != "" {
			e.Cwd = paths.Join(p.Cwd, in.Workdir)
		}
	case event.KindRead:
		tool.Path = in.FilePath
		if name == "grep" {
			tool.Path, tool.Partial = cmp.Or(in.Path, "."), true
			tool.Input = encoded
		}
	case event.KindWrite:
		tool.Changes = []event.Change{{Path: in.FilePath, Content: in.Content, Old: in.OldString, New: in.NewString, All: in.ReplaceAll}}
		if name == "apply_patch" {
			tool.Changes, err = patch.Changes(in.PatchText, p.Cwd)
		}
	case event.KindSkill:
		tool.Skill = in.Name
	case event.KindAgent:
		tool.Type = in.SubagentType
	}
	if result != nil {
		e.Event, e.Result = event.ToolAfter, result(tool)
	}
	return []event.Event{e}, err
}

// mcpNames reads SERVER_TOOL, which nothing but the list of servers tells from the name of another tool.
func (p *payload) mcpNames(name string) (names []string) {
	if _, isOwn := kinds[name]; isOwn {
		return nil
	}
	if p.Servers == nil {
		return mcp.Guesses(name)
	}
	longest := ""
	for _, server := range p.Servers {
		own, fits := strings.CutPrefix(name, mcp.Plain(server)+"_")
		if fits && len(server) > len(longest) {
			longest = server
			names = []string{mcp.Name(server, own)}
		}
	}
	return names
}

func (p *payload) success(tool *event.Tool) *event.Result {
	var metadata struct {
		Exit      *int
		Truncated bool
		Display   struct{ LineStart, LineEnd, TotalLines int }
	}
	understood := json.Unmarshal(p.Output.Metadata, &metadata) == nil
	result := &event.Result{OK: new(true), Output: cmp.Or(p.Output.Output, hosts.JoinText(p.Output.Content)), Truncated: metadata.Truncated, Unseen: true}
	switch shown := metadata.Display; tool.Kind {
	case event.KindShell:
		result.OK = nil
		if understood && metadata.Exit != nil {
			result.OK = new(*metadata.Exit == 0)
		}
		if result.Output == "(no output)" {
			result.Output = ""
		}
	case event.KindRead:
		result.Truncated = result.Truncated || !understood || shown.LineStart > 1 || shown.LineEnd < shown.TotalLines || hosts.HasCutLine(result.Output)
	}
	return result
}

// failure leaves a command's status unknown: it may not have run at all.
func (p *payload) failure(tool *event.Tool) *event.Result {
	result := &event.Result{Output: p.Input.Properties.Part.State.Error}
	if tool.Kind != event.KindShell {
		result.OK = new(false)
	}
	return result
}
