package codex

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/patch"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

var kinds = map[string]event.Kind{
	"Bash": event.KindShell, "apply_patch": event.KindWrite, "view_image": event.KindRead,
	"spawn_agent": event.KindAgent, "collaborationspawn_agent": event.KindAgent,
}

func (p *payload) toolEvents() ([]event.Event, error) {
	var in struct {
		Command   string `json:"command"`
		Path      string `json:"path"`
		AgentType string `json:"agent_type"`
	}
	tool, err := hosts.NewTool(kinds, p.ToolName, p.ToolInput, &in)
	if err != nil {
		return nil, err
	}
	e := p.Event(event.ToolBefore)
	e.Call, e.Tool, e.Cwd = p.ToolUseID, tool, cmp.Or(p.Workspace, p.Cwd)
	switch tool.Kind {
	case event.KindShell:
		tool.Command, tool.Dialect = in.Command, hosts.NativeDialect(e.Cwd)
	case event.KindWrite:
		tool.Changes, err = patch.Changes(in.Command, e.Cwd)
	case event.KindRead:
		tool.Path = in.Path
	case event.KindAgent:
		tool.Type = cmp.Or(in.AgentType, "default")
	}
	if err != nil || p.Hook == preTool {
		return []event.Event{e}, err
	}
	// A tool that fails has no PostToolUse, the shell aside.
	e.Event, e.Result = event.ToolAfter, &event.Result{OK: new(true)}
	if json.Unmarshal(p.ToolResponse, &e.Result.Output) != nil {
		e.Result.Output = string(p.ToolResponse)
	}
	if tool.Kind != event.KindShell {
		return []event.Event{e}, nil
	}
	e.Result.Truncated = strings.HasPrefix(e.Result.Output, "Warning: truncated output")
	p.addStatus(&e)
	if loaded := p.skillsShown(&e); loaded != nil {
		load := p.Event(event.Prompt)
		load.Source, load.Loaded = event.SourceHost, loaded
		return []event.Event{e, load}, nil
	}
	return []event.Event{e}, nil
}

// addStatus takes a command's exit status and folder from the transcript, since the payload has neither.
func (p *payload) addStatus(e *event.Event) {
	e.Result.OK = nil
	hosts.SearchTranscript(p.Transcript, p.ToolUseID, func(text []byte) bool {
		var line struct {
			Type    string
			Payload struct {
				Type string
				Item struct {
					ID, Cwd  string
					ExitCode *int `json:"exit_code"`
				}
			}
		}
		item := &line.Payload.Item
		if json.Unmarshal(text, &line) != nil || line.Type != "event_msg" || line.Payload.Type != "item_completed" || item.ID != p.ToolUseID {
			return false
		}
		if dir := FolderOf(item.Cwd); dir != "" && paths.Real(dir) != paths.Real(paths.Clean(e.Cwd)) {
			// The call was judged for another folder than it ran in, so its status says nothing of that one.
			e.Cwd = dir
		} else if item.ExitCode != nil {
			e.Result.OK = new(*item.ExitCode == 0)
		}
		return true
	})
}

// FolderOf reads a path or a file URL; "" if it is neither.
func FolderOf(text string) string {
	if location, err := url.Parse(text); err == nil && location.Scheme == "file" {
		// A Windows path has a slash before its drive.
		text = location.Path
		if len(text) > 2 && text[2] == ':' {
			text = text[1:]
		}
	}
	if !paths.IsAbs(text) {
		return ""
	}
	return paths.Clean(text)
}
