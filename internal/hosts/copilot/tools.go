package copilot

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
	"github.com/skillgate-dev/skillgate/internal/hosts/patch"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
)

// kinds has the names of both dialects. That for Claude Code's settings says Bash for both shells, and Edit for all that edits.
var kinds = map[string]event.Kind{
	"bash": event.KindShell, "powershell": event.KindShell, "Bash": event.KindShell,
	"view": event.KindRead, "grep": event.KindRead, "rg": event.KindRead, "Read": event.KindRead, "Grep": event.KindRead,
	"create": event.KindWrite, "edit": event.KindWrite, "str_replace_editor": event.KindWrite, "apply_patch": event.KindWrite,
	"Write": event.KindWrite, "Edit": event.KindWrite,
	"skill": event.KindSkill, "Skill": event.KindSkill, "task": event.KindAgent, "Agent": event.KindAgent, "Task": event.KindAgent,
}

type arguments struct {
	// Command is a shell's line, or what str_replace_editor is to do.
	Command string `json:"command"`
	Mode    string `json:"mode"`
	Path    string `json:"path"`
	// Paths is one path to search, or a list.
	Paths     json.RawMessage `json:"paths"`
	Range     []int           `json:"view_range"`
	Content   *string         `json:"file_text"`
	Old       *string         `json:"old_str"`
	New       *string         `json:"new_str"`
	Input     string          `json:"input"`
	Patch     string          `json:"patch"`
	Skill     string          `json:"skill"`
	AgentType string          `json:"agent_type"`
}

// input gives the arguments as an object. They may come as the text of one, and a patch comes as plain text.
func (c *call) input() json.RawMessage {
	var text string
	if json.Unmarshal(c.ToolInput, &text) != nil {
		return c.ToolInput
	}
	if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	encoded, _ := json.Marshal(map[string]string{"input": text}) // Strings always encode.
	return encoded
}

func (c *call) toolEvents(e event.Event) ([]event.Event, error) {
	var in arguments
	tool, err := hosts.NewTool(kinds, c.ToolName, c.input(), &in)
	if err == nil {
		err = c.describe(tool, in)
	}
	if err != nil {
		return nil, err
	}
	e.Event, e.Tool = event.ToolBefore, tool
	if c.Hook == preTool {
		return eachSearched(e, in), nil
	}
	e.Event, e.Result = event.ToolAfter, c.result(tool, in)
	return append(eachSearched(e, in), c.backgroundEnding(e)...), nil
}

func (c *call) describe(tool *event.Tool, in arguments) (err error) {
	if tool.Kind == event.KindWrite && in.Command == "view" {
		tool.Kind = event.KindRead
	}
	switch tool.Kind {
	case event.KindShell:
		tool.Command, tool.Background = in.Command, in.Mode == "async"
		tool.Dialect = map[string]string{"powershell": "powershell", "Bash": hosts.NativeDialect(c.Cwd)}[tool.Name]
	case event.KindRead:
		tool.Path = in.Path
		if strings.EqualFold(tool.Name, "grep") || tool.Name == "rg" {
			tool.Path, tool.Partial, tool.Input = cmp.Or(in.Path, "."), true, c.input()
		}
	case event.KindWrite:
		tool.Changes = []event.Change{{Path: in.Path, Content: in.Content, Old: in.Old, New: in.New}}
		if text := cmp.Or(in.Input, in.Patch); in.Path == "" && text != "" {
			tool.Changes, err = patch.Changes(text, c.Cwd)
		}
	case event.KindSkill:
		tool.Skill = in.Skill
	case event.KindAgent:
		tool.Type, tool.Background = in.AgentType, in.Mode == "background"
	case event.KindOther:
	}
	return err
}

// eachSearched makes a read of each path that a search names.
func eachSearched(e event.Event, in arguments) (events []event.Event) {
	var searched []string
	if json.Unmarshal(in.Paths, &searched) != nil {
		_ = json.Unmarshal([]byte("["+string(in.Paths)+"]"), &searched) // With neither form, the whole folder is searched.
	}
	if !e.Tool.Partial || len(searched) == 0 {
		return []event.Event{e}
	}
	for _, path := range searched {
		one, tool := e, *e.Tool
		tool.Path = cmp.Or(path, ".")
		one.Tool = &tool
		events = append(events, one)
	}
	return events
}

// A shell's result ends with one of these. Only the last line counts, since a command can print the same words.
var (
	endedFooter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<(?:shellId: (\S+) completed|exited) with exit code (-?\d+)>$`)
	})
	runningFooter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<command .*?with shellId: ([^\s>]+)`) })
)

func backgroundShell(output string) string {
	if match := runningFooter().FindStringSubmatch(lastLine(output)); match != nil {
		return match[1]
	}
	return ""
}

// shellResult also gives the id of a shell that has ended.
func shellResult(text string) (result *event.Result, shell string) {
	text = strings.TrimRight(text, "\r\n")
	result = &event.Result{Output: text, Truncated: isCut(text)}
	match := endedFooter().FindStringSubmatch(lastLine(text))
	if match == nil {
		return result, ""
	}
	result.OK = new(match[2] == "0")
	result.Output = strings.TrimSuffix(text, match[0])
	return result, match[1]
}

func isCut(text string) bool {
	return strings.HasPrefix(text, "Output too large to read at once") || strings.HasPrefix(text, "File too large to read at once") ||
		strings.Contains(text, "[Output truncated. ")
}

func (c *call) result(tool *event.Tool, in arguments) *event.Result {
	text := cmp.Or(c.Result.Text, c.Error)
	succeeded := c.Hook == postTool && c.Result.Type == "success"
	switch {
	// A command without an exit status may not have run at all.
	case tool.Kind == event.KindShell && !succeeded:
		tool.Background = false
		return &event.Result{Output: text}
	case tool.Kind == event.KindShell:
		result, _ := shellResult(text)
		tool.Background = backgroundShell(text) != ""
		return result
	case tool.Kind == event.KindRead && !tool.Partial:
		return &event.Result{OK: &succeeded, Output: text, Truncated: isCut(text) || !coversFile(in.Range, paths.Join(c.Cwd, tool.Path))}
	}
	return &event.Result{OK: &succeeded, Output: text, Truncated: isCut(text)}
}

// coversFile counts the file's lines, since the result gives no total. A range that ends with -1 goes to the end.
func coversFile(lines []int, file string) bool {
	switch {
	case len(lines) == 0:
		return true
	case len(lines) != 2 || lines[0] > 1:
		return false
	case lines[1] < 0:
		return true
	}
	content, err := textfile.Read(file, event.MaxBytes)
	return err == nil && lines[1] > strings.Count(strings.TrimSuffix(content, "\n"), "\n")
}

// backgroundEnding is the end of a command that the model sees by reading its shell.
func (c *call) backgroundEnding(read event.Event) []event.Event {
	if c.ToolName != "read_bash" && c.ToolName != "read_powershell" {
		return nil
	}
	result, shell := shellResult(c.Result.Text)
	if shell == "" {
		return nil
	}
	tool := &event.Tool{Kind: event.KindShell, Name: strings.TrimPrefix(c.ToolName, "read_"), Command: c.commandOf(read.Session, shell)}
	if tool.Command == "" {
		return nil
	}
	if tool.Name == "powershell" {
		tool.Dialect = tool.Name
	}
	// Earlier reads may have taken some of the output.
	result.Truncated = true
	read.Tool, read.Result = tool, result
	return []event.Event{read}
}

// mcpNames reads SERVER-TOOL by the configured servers. One from a plugin or a flag is in no file, so then each hyphen is tried.
func (c *call) mcpNames() (names []string) {
	if !strings.Contains(c.ToolName, "-") {
		return nil
	}
	longest := ""
	for _, server := range c.servers() {
		if len(server) > len(longest) && strings.HasPrefix(c.ToolName, mcp.Plain(server)+"-") {
			longest = mcp.Plain(server)
		}
	}
	if longest == "" {
		return mcp.GuessesAt('-', c.ToolName)
	}
	return []string{mcp.Name(longest, c.ToolName[len(longest)+1:])}
}

func (c *call) servers() []string {
	names := []string{"github-mcp-server"}
	target := c.target()
	for _, file := range []string{
		filepath.Join(target.UserFolder(Host{}.Name()), "mcp-config.json"), filepath.Join(target.Root, ".mcp.json"), filepath.Join(target.Root, ".github/mcp.json"),
	} {
		var configured map[string]json.RawMessage
		hooksettings.Get(file, "/mcpServers", &configured)
		for name := range configured {
			names = append(names, name)
		}
	}
	return names
}
