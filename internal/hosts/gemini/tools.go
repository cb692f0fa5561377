package gemini

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

const shellTool = "run_shell_command"

var kinds = map[string]event.Kind{
	shellTool: event.KindShell, "read_file": event.KindRead, "grep_search": event.KindRead, "read_many_files": event.KindRead,
	"write_file": event.KindWrite, "replace": event.KindWrite,
	"activate_skill": event.KindSkill, "invoke_agent": event.KindAgent,
}

type toolInput struct {
	Command    string  `json:"command"`
	Name       string  `json:"name"`
	Dir        string  `json:"dir_path"`
	Background bool    `json:"is_background"`
	File       string  `json:"file_path"`
	Content    *string `json:"content"`
	Old        *string `json:"old_string"`
	New        *string `json:"new_string"`
	All        bool    `json:"allow_multiple"`
	Agent      string  `json:"agent_name"`
}

// toolEvent has no call id, for Gemini CLI gives none.
func (p *payload) toolEvent() (event.Event, error) {
	var in toolInput
	e := p.Event(event.ToolBefore)
	tool, err := hosts.NewTool(kinds, p.ToolName, p.ToolInput, &in)
	if err != nil {
		return e, err
	}
	e.Tool = tool
	switch tool.Kind {
	case event.KindShell:
		tool.Command, tool.Dialect, tool.Background = in.Command, hosts.NativeDialect(p.Cwd), in.Background
		if in.Dir != "" {
			e.Cwd = paths.Join(p.Cwd, in.Dir)
		}
	case event.KindRead:
		tool.Path = in.File
		if p.ToolName != "read_file" {
			tool.Path, tool.Partial = cmp.Or(in.Dir, "."), true
			tool.Input = p.ToolInput
		}
	case event.KindWrite:
		tool.Changes = []event.Change{{Path: in.File, Content: in.Content, Old: in.Old, New: in.New, All: in.All}}
	case event.KindSkill:
		tool.Skill = in.Name
	case event.KindAgent:
		tool.Type = in.Agent
	}
	if p.Hook == afterTool {
		e.Event, e.Result = event.ToolAfter, p.result(tool)
	}
	return e, nil
}

func (p *payload) result(tool *event.Tool) *event.Result {
	var response struct {
		Content json.RawMessage `json:"llmContent"`
		Error   *struct{}
	}
	if json.Unmarshal(p.ToolResponse, &response) != nil || response.Content == nil {
		return &event.Result{}
	}
	result := &event.Result{OK: new(response.Error == nil), Unseen: true}
	if json.Unmarshal(response.Content, &result.Output) != nil {
		var parts []hosts.TextPart
		_ = json.Unmarshal(response.Content, &parts) // An image has no text.
		result.Output = hosts.JoinText(parts)
	}
	switch tool.Kind {
	case event.KindShell:
		readShellResult(tool, result)
	case event.KindRead:
		result.Truncated = strings.HasPrefix(strings.TrimSpace(unwrap(result.Output)), "IMPORTANT: The file content has been truncated.")
	}
	return result
}

// shownCharacters is how much of a command's output the model gets by default. The cut is made after the hook.
const shownCharacters = 40_000

// closingLine matches the lines that follow a command's output, in the same string.
var closingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Exit Code|Signal|Background PIDs|Process Group PGID): [\w, -]+$`)
})

func readShellResult(tool *event.Tool, result *event.Result) {
	text := unwrap(result.Output)
	output, ended := strings.CutPrefix(text, "Output: ")
	if !ended {
		tool.Background = tool.Background || strings.HasPrefix(text, "Command moved to background")
		result.OK, result.Output = nil, text
		return
	}
	if !*result.OK {
		result.OK = nil // It may not have started.
	}
	for {
		at := strings.LastIndexByte(output, '\n')
		closing := closingLine().FindStringSubmatch(output[at+1:])
		if at < 0 || closing == nil {
			break
		}
		// Only a failure has a status, so output that imitates one can never pass for a success.
		output = output[:at]
		if closing[1] == "Exit Code" || closing[1] == "Signal" {
			result.OK = new(false)
		}
	}
	if output == "(empty)" {
		output = ""
	}
	result.Output, result.Truncated = output, len(text) > shownCharacters
}

func unwrap(text string) string {
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "<untrusted_context") {
		text, _, _ = strings.Cut(rest, "\n</untrusted_context>")
	}
	return text
}
