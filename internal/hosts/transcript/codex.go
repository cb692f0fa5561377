package transcript

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/patch"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// codexFormat reads a rollout. Its response items are what the model sent and saw, and its event messages say how each call ended.
type codexFormat struct{ *builder }

type codexLine struct {
	Type      string
	Timestamp time.Time
	Payload   struct {
		Type, ID, Cwd, Role, Name string
		Session                   string `json:"session_id"`
		Call                      string `json:"call_id"`
		Answer                    string `json:"last_agent_message"`
		Message, Content, Output  prose
		Arguments, Input          prose
		Item                      codexItem
	}
}

type codexItem struct {
	Type, ID, Status string
	Content          prose
	Command          codexCommand
	Output           string `json:"aggregated_output"`
	ExitCode         *int   `json:"exit_code"`
	Changes          map[string]struct{ Type string }
}

// codexCommand is a line, or the words of a shell that is given one.
type codexCommand string

func (c *codexCommand) UnmarshalJSON(encoded []byte) error {
	var words []string
	if json.Unmarshal(encoded, &words) != nil {
		return json.Unmarshal(encoded, (*string)(c))
	}
	if n := len(words); n >= 3 && slices.Contains([]string{"-c", "-lc", "-Command"}, words[n-2]) {
		*c = codexCommand(words[n-1])
		return nil
	}
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	*c = codexCommand(strings.Join(words, " "))
	return nil
}

func (f codexFormat) line(text []byte) error {
	var line codexLine
	err := json.Unmarshal(text, &line)
	p := &line.Payload
	f.at.Time = line.Timestamp
	switch line.Type + "/" + p.Type {
	case "session_meta/":
		f.at.Session, f.at.Cwd = cmp.Or(p.Session, p.ID), p.Cwd
		if f.at.Session != p.ID {
			f.at.Agent = &event.Agent{ID: p.ID}
		}
	case "turn_context/":
		f.at.Cwd = cmp.Or(p.Cwd, f.at.Cwd)
	case "compacted/":
		f.emit(f.item(event.SessionCompact))
	case "event_msg/user_message":
		f.prompt(string(p.Message))
	case "event_msg/task_complete":
		f.say(p.Answer)
		f.endTurn()
	case "event_msg/item_completed":
		f.completed(&p.Item)
	case "response_item/message":
		if p.Role == "user" && strings.HasPrefix(string(p.Content), "<skill>") {
			f.loaded(between(string(p.Content), "<name>", "</name>"))
		}
	case "response_item/function_call", "response_item/custom_tool_call":
		f.call(p.Call, p.Name, string(cmp.Or(p.Arguments, p.Input)))
	case "response_item/function_call_output", "response_item/custom_tool_call_output":
		f.output(p.Call, string(p.Output))
	default:
		// Other lines use the same keys for other things.
		if json.Valid(text) {
			return nil
		}
	}
	return err
}

func (f codexFormat) shell(command codexCommand) *event.Tool {
	return &event.Tool{Kind: event.KindShell, Name: "Bash", Command: string(command), Dialect: hosts.NativeDialect(f.at.Cwd)}
}

func (f codexFormat) call(id, name, arguments string) {
	var in struct {
		Cmd, Command  codexCommand
		Workdir, Path string
	}
	_ = json.Unmarshal([]byte(arguments), &in) // A patch is not JSON.
	tool := otherTool(name, arguments)
	switch command := cmp.Or(in.Cmd, in.Command); {
	case name == "apply_patch":
		if changes, err := patch.Changes(arguments, f.at.Cwd); err == nil {
			tool = &event.Tool{Kind: event.KindWrite, Name: name, Changes: changes}
		}
	case name == "view_image" && in.Path != "":
		tool = &event.Tool{Kind: event.KindRead, Name: name, Path: in.Path}
	case command != "" && slices.Contains([]string{"exec_command", "shell", "shell_command"}, name):
		tool = f.shell(command)
	}
	if c := f.ask(id, tool); in.Workdir != "" {
		c.before.Cwd = paths.Join(f.at.Cwd, in.Workdir)
	}
}

// completed also gives the calls that a script of code mode made, which have no response item.
func (f codexFormat) completed(item *codexItem) {
	result := &event.Result{Output: item.Output}
	var tool *event.Tool
	switch item.Type {
	case "UserMessage":
		f.prompt(string(item.Content))
		return
	case "CommandExecution":
		tool = f.shell(item.Command)
		if item.ExitCode != nil {
			result.OK = new(*item.ExitCode == 0)
		}
	case "FileChange":
		tool, result.OK = &event.Tool{Kind: event.KindWrite, Name: "apply_patch"}, new(item.Status == "completed")
		for _, path := range slices.Sorted(maps.Keys(item.Changes)) {
			tool.Changes = append(tool.Changes, event.Change{Path: path, Delete: item.Changes[path].Type == "delete"})
		}
	default:
		return
	}
	if c := f.ask(item.ID, tool); item.Status == "declined" {
		f.refuse(c)
	} else if !c.ended {
		f.end(c, result)
	}
}

func (f codexFormat) output(id, text string) {
	c := f.open(id)
	if c == nil {
		return
	}
	head, output, _ := strings.Cut(text, "\nOutput:\n")
	var older struct {
		Output   string
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		}
	}
	switch code := between(head+"\n", "Process exited with code ", "\n") + between(head+"\n", "Exit code: ", "\n"); {
	case strings.HasPrefix(text, "Command blocked by "):
		f.refuse(c)
	case c.before.Tool.Kind == event.KindOther, c.before.Tool.Kind == event.KindRead:
		f.end(c, &event.Result{OK: new(true), Output: text})
	case strings.Contains(head, "Process running with session"):
		f.start(c)
	case code != "":
		f.end(c, &event.Result{OK: new(code == "0"), Output: output})
	case json.Unmarshal([]byte(text), &older) == nil && older.Metadata.ExitCode != nil:
		f.end(c, &event.Result{OK: new(*older.Metadata.ExitCode == 0), Output: older.Output})
	default:
		f.end(c, &event.Result{Output: text})
	}
}

// end also notes a skill, which the model loads by printing its SKILL.md.
func (f codexFormat) end(c *call, result *event.Result) {
	f.finish(c, c.before.Tool, result)
	if strings.Contains(c.before.Tool.Command, "SKILL.md") {
		head := between(strings.ReplaceAll(result.Output, "\r", ""), "---", "\n---")
		f.loaded(strings.Trim(between(head+"\n", "\nname:", "\n"), ` "'`))
	}
}
