package transcript

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/codex"
	"github.com/skillgate-dev/skillgate/internal/hosts/patch"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// codexArguments are those of all the tools that skillgate knows.
type codexArguments struct {
	Cmd, Command                codexCommand
	Workdir, Path, Input, Chars string
	AgentType                   string `json:"agent_type"`
	// These are numbers or strings.
	Process json.RawMessage `json:"session_id"`
	Cell    json.RawMessage `json:"cell_id"`
}

func readCodexArguments(arguments string) (in codexArguments) {
	_ = json.Unmarshal([]byte(arguments), &in) // A patch is not JSON.
	return in
}

func idOf(encoded json.RawMessage) string { return strings.Trim(string(encoded), `"`) }

// codexCommand is a line, or the words of a program.
type codexCommand struct {
	line string
	// patch is set where the program is apply_patch.
	patch string
}

func (c *codexCommand) UnmarshalJSON(encoded []byte) error {
	var words []string
	if json.Unmarshal(encoded, &words) != nil {
		return json.Unmarshal(encoded, &c.line)
	}
	switch n := len(words); {
	case n == 2 && words[0] == "apply_patch":
		c.patch = words[1]
	case n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, words[n-2]):
		c.line = words[n-1]
	default:
		for i, word := range words {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		c.line = strings.Join(words, " ")
	}
	return nil
}

const pollTool = "write_stdin"

func (f *codexFormat) shell(line string) *event.Tool {
	return &event.Tool{Kind: event.KindShell, Name: "Bash", Command: line, Dialect: hosts.NativeDialect(f.at.Cwd)}
}

func (f *codexFormat) tool(name, arguments string) *event.Tool {
	in := readCodexArguments(arguments)
	command := cmp.Or(in.Cmd, in.Command)
	switch {
	case name == "apply_patch", command.patch != "":
		return &event.Tool{Kind: event.KindWrite, Name: "apply_patch", Changes: patch.Edits(cmp.Or(command.patch, in.Input, arguments))}
	case slices.Contains([]string{"exec_command", "shell", "shell_command", "container.exec"}, name):
		return f.shell(command.line)
	case name == "view_image":
		return &event.Tool{Kind: event.KindRead, Name: name, Path: in.Path}
	case strings.HasSuffix(name, "spawn_agent"):
		return &event.Tool{Kind: event.KindAgent, Name: name, Type: cmp.Or(in.AgentType, "default")}
	}
	return otherTool(name, arguments)
}

func (f *codexFormat) askTool(id, name, arguments string) *call {
	c := f.askFor(id, name, f.tool(name, arguments), nil)
	if workdir := readCodexArguments(arguments).Workdir; workdir != "" {
		c.before.Cwd = paths.Expand(c.before.Cwd, f.home, workdir)
	}
	return c
}

// call notes a call. Hooks see neither a script nor a poll, but only the calls that those stand for.
func (f *codexFormat) call(id, name, arguments string) {
	f.answer = nil
	f.enter("")
	in := readCodexArguments(arguments)
	switch {
	case name == "exec":
		f.followUps[id] = f.beginScript(id, arguments).read
	case name == "wait" && f.cell(idOf(in.Cell)) != nil:
		f.followUps[id] = f.cell(idOf(in.Cell)).read
	case name == pollTool:
		f.noteTyping(in)
		f.followUps[id] = func(output string) { f.polled(idOf(in.Process), readStatus(output)) }
	default:
		f.giveUpOnLast()
		f.askTool(id, name, arguments)
		if name == "js_repl" {
			f.note(unknownRunner, name)
		}
	}
}

func (f *codexFormat) noteTyping(in codexArguments) {
	if strings.ContainsFunc(in.Chars, func(r rune) bool { return r > ' ' }) {
		f.note(typedText, "")
	}
}

func (f *codexFormat) output(id, text string) {
	if followUp := f.followUps[id]; followUp != nil {
		delete(f.followUps, id)
		followUp(text)
		return
	}
	c := f.answered(id)
	switch {
	case c == nil:
	case isCodexRefusal(text):
		f.refuse(c)
	case c.before.Tool.Kind == event.KindShell, c.before.Tool.Kind == event.KindWrite:
		f.advance(&process{call: c}, readStatus(text))
	default:
		f.finishShowing(c, &event.Result{OK: new(true), Output: text})
	}
}

func isCodexRefusal(output string) bool {
	head, _, hasRun := strings.Cut(output, "Output:\n")
	return strings.HasPrefix(head, "Command blocked by ") || (!hasRun && !json.Valid([]byte(output)) && strings.Contains(head, "rejected by user"))
}

// process is a command, with its output so far.
type process struct {
	*call
	output string
}

// status is what a command's call, or a poll, says of it.
type status struct {
	ExitCode *int `json:"exit_code"`
	// Process is set while it runs.
	Process json.RawMessage `json:"session_id"`
	Output  string
}

// readStatus reads the head that Codex puts before an output, or the JSON of older versions.
func readStatus(text string) status {
	var older struct {
		Output   string
		Metadata status
	}
	if json.Unmarshal([]byte(text), &older) == nil && older.Metadata.ExitCode != nil {
		return status{ExitCode: older.Metadata.ExitCode, Output: older.Output}
	}
	head, output, hasHead := strings.Cut(text, "\nOutput:")
	if !hasHead {
		return status{Output: text}
	}
	head += "\n"
	found := status{Output: strings.TrimPrefix(output, "\n"), Process: []byte(between(head, "Process running with session ID ", "\n"))}
	_ = json.Unmarshal([]byte(between(head, "Process exited with code ", "\n")+between(head, "Exit code: ", "\n")), &found.ExitCode) // It may have none.
	return found
}

// advance ends a command's call, or keeps it until a poll shows its end.
func (f *codexFormat) advance(p *process, s status) {
	p.output += s.Output
	result := &event.Result{Output: p.output, Truncated: strings.Contains(p.output, "Warning: truncated output")}
	switch {
	case p.ended:
	case s.ExitCode != nil:
		result.OK = new(*s.ExitCode == 0)
		f.finishShowing(p.call, result)
	case len(s.Process) > 0:
		f.start(p.call)
		f.processes[idOf(s.Process)] = p
	default:
		f.finishShowing(p.call, result)
	}
}

// polled passes on what a poll has shown. One that shows nothing, such as a write to a closed input, leaves the command running.
func (f *codexFormat) polled(id string, s status) {
	if f.processes[id] == nil && f.lastCommand != nil {
		f.processes[id] = f.lastCommand
		f.lastCommand = nil
	}
	if p := f.processes[id]; p != nil && (s.ExitCode != nil || len(s.Process) > 0) {
		f.advance(p, s)
	}
}

// codexOutcome is the record of how a command or a patch ended.
type codexOutcome struct {
	ID, Status, Cwd, Source string
	Call                    string `json:"call_id"`
	Success                 bool
	Command                 codexCommand
	Output                  string `json:"aggregated_output"`
	ExitCode                *int   `json:"exit_code"`
	Changes                 map[string]struct {
		Type, Content string
		Diff          string `json:"unified_diff"`
		MovedTo       string `json:"move_path"`
	}
}

func (f *codexFormat) commandEnded(outcome *codexOutcome) {
	if outcome.Source == "user_shell" || (outcome.Source == "unified_exec_interaction" && f.calls[outcome.Call] == nil) {
		return
	}
	f.recordsCommands = true
	result := &event.Result{Output: outcome.Output}
	if outcome.ExitCode != nil {
		result.OK = new(*outcome.ExitCode == 0)
	}
	f.ended(outcome, f.shell(outcome.Command.line), result)
}

func (f *codexFormat) patchEnded(outcome *codexOutcome) {
	tool := &event.Tool{Kind: event.KindWrite, Name: "apply_patch"}
	for _, path := range slices.Sorted(maps.Keys(outcome.Changes)) {
		change := outcome.Changes[path]
		switch change.Type {
		case "add":
			tool.Changes = append(tool.Changes, event.Change{Path: path, Old: new(""), New: &change.Content})
		case "delete":
			tool.Changes = append(tool.Changes, event.Change{Path: path, Delete: true})
		default:
			tool.Changes = append(tool.Changes, patch.DiffEdits(path, change.MovedTo, change.Diff)...)
		}
	}
	f.ended(outcome, tool, &event.Result{OK: new(outcome.Success || outcome.Status == "completed")})
}

// ended also gives the calls that a script made, which have no response item.
func (f *codexFormat) ended(outcome *codexOutcome, tool *event.Tool, result *event.Result) {
	id := cmp.Or(outcome.Call, outcome.ID)
	c := cmp.Or(f.calls[id], f.stillRunning(tool))
	end := func() {
		if c == nil {
			c = f.ask(id, tool)
			c.before.Cwd = cmp.Or(codex.FolderOf(outcome.Cwd), c.before.Cwd)
		}
		if outcome.Status == "declined" {
			f.refuse(c)
		} else if !c.ended {
			f.finishShowing(c, result)
		}
	}
	if c != nil || !f.claim(tool, end) {
		end()
	}
}
