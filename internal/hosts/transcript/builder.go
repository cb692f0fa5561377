package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// builder puts one file's events in the order in which hooks would have seen them.
// A transcript lists all calls of a response before any result, but the host runs them one after another.
type builder struct {
	*Session
	file   string
	number int
	head   head
	items  []Item
	// mayCopy says that the file may start with the history of another.
	mayCopy bool

	// base and home complete a folder that is not absolute.
	base, home string
	// at holds the session, folder, agent and time of the line being read, and record its id.
	at     event.Event
	record string
	// last is the time of the last item, before which no later one can be.
	last    time.Time
	calls   map[string]*call
	waiting []*call
	// answer is the model's last text, which is its answer unless a call follows.
	answer     *Item
	hasResults bool
	// settle, if set, ends what the host's format still holds at the end of a turn.
	settle func()
}

type call struct {
	before         Item
	started, ended bool
}

func (r *Reader) newBuilder(session *Session, file string) *builder {
	return &builder{Session: session, file: file, base: r.Cwd, home: r.Home, calls: map[string]*call{}}
}

func (b *builder) place() string { return fmt.Sprintf("%s:%d", b.file, b.number) }

func (b *builder) note(cause Cause, detail string) {
	b.Problems = append(b.Problems, Problem{cause, b.place(), detail})
}

// begin names the session. A transcript that has lost its id goes by its file.
func (b *builder) begin(session string) {
	b.at.Session = cmp.Or(session, filepath.Base(b.file))
	if b.head.session == "" {
		b.head.session = b.at.Session
		b.head.thread = b.at.Session
	}
}

// enter sets the folder. One that is not absolute, as in a transcript that was edited for sharing, is taken from the first that was.
func (b *builder) enter(folder string) {
	isKnown := paths.IsAbs(folder) || b.head.cwd != "" || (strings.HasPrefix(folder, "~") && b.home != "")
	if folder == "" && b.at.Cwd != "" {
		return
	}
	if !isKnown && b.at.Cwd == "" {
		b.note(relativeFolder, "")
	}
	b.at.Cwd = paths.Expand(cmp.Or(b.head.cwd, b.base), b.home, cmp.Or(folder, "."))
	if isKnown && b.head.cwd == "" {
		b.head.cwd = b.at.Cwd
	}
}

// stamp sets the time. A line without one keeps that of the line before.
func (b *builder) stamp(at moment) {
	if !time.Time(at).IsZero() {
		b.at.Time = time.Time(at)
	}
}

func (b *builder) item(name event.Name) Item {
	if b.at.Session == "" {
		b.begin("")
	}
	b.enter("")
	e := b.at
	e.Event = name
	return Item{Event: e, Place: b.place(), record: b.record}
}

func (b *builder) emit(item Item) {
	if item.Time.Before(b.last) {
		item.Time = b.last
	}
	b.last = item.Time
	b.items = append(b.items, item)
}

// ask notes a call that the model made. Some providers give a later call the id of one that has ended.
func (b *builder) ask(id string, tool *event.Tool) *call {
	b.answer = nil
	c := b.open(id)
	if c != nil && c.before.Tool.Name == tool.Name && c.before.Tool.Command == tool.Command {
		return c
	}
	c = &call{before: b.item(event.ToolBefore)}
	c.before.Call = id
	c.before.Tool = tool
	b.calls[id] = c
	b.waiting = append(b.waiting, c)
	if tool.Kind == event.KindOther && mayRunCommands(tool) {
		b.note(unknownRunner, tool.Name)
	}
	return c
}

// askFor is ask for what an adapter made of a call. One that it could not read is kept by its name, so that its result finds it.
func (b *builder) askFor(id, name string, tool *event.Tool, err error) *call {
	if err == nil {
		err = event.Validate(&event.Event{Event: event.ToolBefore, Session: "-", Cwd: "/", Tool: tool})
	}
	if err != nil {
		b.note(badCall, name)
		tool = &event.Tool{Kind: event.KindOther, Name: name}
	}
	return b.ask(id, tool)
}

// mayRunCommands goes by the names of the arguments. The engine itself looks into those of an MCP tool.
func mayRunCommands(tool *event.Tool) bool {
	var arguments struct{ Command, Cmd, Code, Script string }
	_ = json.Unmarshal(tool.Input, &arguments) // Arguments of another form name no command.
	isCommandOfTheHost := strings.HasPrefix(arguments.Command, "/") && tool.Name == "SlashCommand"
	return arguments.Command+arguments.Cmd+arguments.Code+arguments.Script != "" && !strings.HasPrefix(tool.Name, "mcp__") && !isCommandOfTheHost
}

// open gives a call that has no result yet; nil if there is none.
func (b *builder) open(id string) *call {
	if c := b.calls[id]; c != nil && !c.ended {
		return c
	}
	return nil
}

// answered is open for a result, which should have a call.
func (b *builder) answered(id string) *call {
	if b.calls[id] == nil {
		b.note(strayResult, "")
	}
	return b.open(id)
}

func (b *builder) start(c *call) {
	if !c.started {
		c.started = true
		b.emit(c.before)
	}
}

func (b *builder) refuse(c *call) {
	c.before.Refused = true
	c.ended = true
	b.start(c)
}

func (b *builder) finish(c *call, tool *event.Tool, result *event.Result) {
	b.start(c)
	after := b.item(event.ToolAfter)
	after.Cwd, after.Agent, after.Call = c.before.Cwd, c.before.Agent, c.before.Call
	after.Tool = tool
	after.Result = result
	c.ended = true
	b.hasResults = true
	b.emit(after)
}

// finishShowing is finish on a host whose model loads a skill by printing its SKILL.md.
func (b *builder) finishShowing(c *call, result *event.Result) {
	tool := c.before.Tool
	b.finish(c, tool, result)
	if strings.Contains(tool.Command+tool.Path, "SKILL.md") {
		frontMatter := between(strings.ReplaceAll(result.Output, "\r", ""), "---", "\n---")
		b.loaded(strings.Trim(between(frontMatter+"\n", "\nname:", "\n"), ` "'`))
	}
}

// step says that the model has been given the results so far.
func (b *builder) step() {
	if b.hasResults {
		b.hasResults = false
		b.emit(b.item(event.Step))
	}
}

func (b *builder) say(text string) {
	if strings.TrimSpace(text) != "" {
		answer := b.item(event.Answer)
		answer.Text = text
		b.answer = &answer
	}
}

// interrupt ends a turn that has no answer.
func (b *builder) interrupt() {
	b.answer = nil
	b.endTurn()
}

func (b *builder) endTurn() {
	answer := b.answer
	if b.settle != nil {
		b.settle()
	}
	for _, c := range b.waiting {
		b.start(c)
	}
	if answer != nil {
		b.emit(*answer)
	}
	b.waiting = nil
	b.answer = nil
}

func (b *builder) prompt(text string) {
	b.endTurn()
	prompt := b.item(event.Prompt)
	prompt.Text = text
	if b.at.Agent != nil {
		prompt.Source = event.SourceHost
	}
	b.emit(prompt)
}

// loaded reports a skill that came to the model without a skill tool.
func (b *builder) loaded(skill string) {
	if skill != "" {
		prompt := b.item(event.Prompt)
		prompt.Source = event.SourceHost
		prompt.Loaded = []string{skill}
		b.emit(prompt)
	}
}
