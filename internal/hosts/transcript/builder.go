package transcript

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// builder puts one file's events in the order in which hooks would have seen them.
// A transcript lists all calls of a response before any result, but the host runs them one after another.
type builder struct {
	*Session
	file   string
	number int

	// at holds the session, folder, agent and time of the line being read.
	at event.Event
	// last is the time of the last item, before which no later one can be.
	last    time.Time
	calls   map[string]*call
	waiting []*call
	// answer is the model's last text, which is its answer unless a call follows.
	answer     *Item
	hasResults bool
}

type call struct {
	before         Item
	started, ended bool
}

func (b *builder) item(name event.Name) Item {
	e := b.at
	e.Event = name
	return Item{Event: e, Place: fmt.Sprintf("%s:%d", b.file, b.number)}
}

func (b *builder) emit(item Item) {
	if item.Time.Before(b.last) {
		item.Time = b.last
	}
	b.last, b.Items = item.Time, append(b.Items, item)
}

// ask notes a call that the model made. A resumed transcript may repeat it.
func (b *builder) ask(id string, tool *event.Tool) *call {
	b.answer = nil
	if b.calls[id] == nil {
		c := &call{before: b.item(event.ToolBefore)}
		c.before.Call, c.before.Tool = id, tool
		b.calls[id], b.waiting = c, append(b.waiting, c)
	}
	return b.calls[id]
}

// open gives a call that has no result yet; nil if there is none.
func (b *builder) open(id string) *call {
	if c := b.calls[id]; c != nil && !c.ended {
		return c
	}
	return nil
}

func (b *builder) start(c *call) {
	if !c.started {
		c.started = true
		b.emit(c.before)
	}
}

func (b *builder) refuse(c *call) {
	c.before.Refused, c.ended = true, true
	b.start(c)
}

func (b *builder) finish(c *call, tool *event.Tool, result *event.Result) {
	b.start(c)
	after := b.item(event.ToolAfter)
	after.Cwd, after.Call, after.Tool, after.Result = c.before.Cwd, c.before.Call, tool, result
	c.ended, b.hasResults = true, true
	b.emit(after)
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
		answer.Text, b.answer = text, &answer
	}
}

func (b *builder) endTurn() {
	for _, c := range b.waiting {
		b.start(c)
	}
	if b.answer != nil {
		b.emit(*b.answer)
	}
	b.waiting, b.answer = nil, nil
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
		prompt.Source, prompt.Loaded = event.SourceHost, []string{skill}
		b.emit(prompt)
	}
}

// prose is text that a host writes as a string or as a list of blocks.
type prose string

func (p *prose) UnmarshalJSON(encoded []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(encoded, (*string)(p)) == nil || json.Unmarshal(encoded, &blocks) != nil {
		return nil
	}
	var texts []string
	for _, block := range blocks {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	*p = prose(strings.Join(texts, "\n"))
	return nil
}

// between gives the text between the first open and the next end; "" if there is none.
func between(text, open, end string) string {
	_, rest, _ := strings.Cut(text, open)
	if inner, _, closed := strings.Cut(rest, end); closed {
		return inner
	}
	return ""
}

// otherTool is a call of a tool that skillgate knows only by name.
func otherTool(name, arguments string) *event.Tool {
	tool := &event.Tool{Kind: event.KindOther, Name: name}
	if json.Valid([]byte(arguments)) {
		tool.Input = json.RawMessage(arguments)
	}
	return tool
}
