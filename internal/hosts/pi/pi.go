// Package pi is the adapter for the pi coding agent, whose events reach it through plugin.mjs.
package pi

import (
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Host is pi.
type Host struct{}

// Name is "pi".
func (Host) Name() string { return "pi" }

const (
	beforeTool = "tool_call"
	afterTool  = "tool_result"
)

// hostEvent is what the extension passes on of one of pi's.
type hostEvent struct {
	Type string
	// Prompt is empty when an extension starts the run. Text is a final answer.
	Prompt, Text string

	ToolName, ToolCallID string
	// ParentToolCallID is that of the script that made the call. The model sees only what the script prints.
	ParentToolCallID  string
	Input             json.RawMessage
	Content           []hosts.TextPart
	StructuredContent json.RawMessage
	Details           json.RawMessage
	IsError           bool
}

// payload holds an event, and what the extension knows of the session.
type payload struct {
	shim.Witnessing
	Event        hostEvent
	Session, Cwd string
	// Skills are those that pi has found; nil if the extension does not say.
	Skills []event.Skill `json:",omitempty"`
	// First marks the session's first run.
	First bool
	// CanAsk says that there is a user to put a question to.
	CanAsk bool

	variables settings.Variables
}

// Translate reads one payload of the extension.
func (Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	p := payload{variables: variables}
	exchange, err := hosts.Read(data, &p, &p.Event.Type, p.events, p.reply)
	if exchange == nil {
		return nil, err
	}
	p.Attach(exchange)
	if paths.IsAbs(p.Cwd) {
		exchange.ProjectDir = p.Cwd
	}
	return exchange, err
}

// Probe is a tool_call.
func (Host) Probe(session, cwd, command string) any {
	return payload{Session: session, Cwd: cwd, Event: hostEvent{Type: beforeTool, ToolName: "bash", ToolCallID: "probe", Input: hosts.ShellArguments(command)}}
}

func (p *payload) reply(decision event.Decision) hosts.Reply {
	if !p.CanAsk {
		decision = hosts.WithoutAsk(decision)
	}
	return p.Verdict(decision).Reply()
}

func (p *payload) event(name event.Name) event.Event {
	return event.Event{Event: name, Session: p.Session, Cwd: p.Cwd}
}

func (p *payload) events() ([]event.Event, error) {
	switch p.Event.Type {
	case beforeTool, afterTool:
		return p.toolEvents()
	case "before_agent_start", "input":
		return p.promptEvents(), nil
	case "session_compact", "session_tree":
		return hosts.Compaction(p.event("")), nil
	case "session_shutdown":
		return []event.Event{p.event(event.SessionEnd)}, nil
	case "agent_before_settle":
		e := p.event(event.Answer)
		e.Text = p.Event.Text
		return []event.Event{e}, nil
	}
	return nil, nil
}

func (p *payload) promptEvents() []event.Event {
	e := p.event(event.Prompt)
	e.Text = p.Event.Prompt
	if e.Text == "" {
		e.Source = event.SourceHost
	}
	// pi has put the skill's text in the place of /skill:name.
	if block, isSkill := strings.CutPrefix(e.Text, `<skill name="`); isSkill {
		name, _, _ := strings.Cut(block, `"`)
		_, request, _ := strings.Cut(block, "\n</skill>")
		e.Loaded = []string{name}
		e.Text = strings.TrimSpace(request)
	}
	if !p.First {
		return []event.Event{e}
	}
	start := p.event(event.SessionStart)
	start.Skills = p.Skills
	return []event.Event{start, e}
}

func (p *payload) skills() []catalog.Skill {
	if p.Skills == nil {
		return hosts.InstalledSkills(Host{}.Name(), p.Cwd, p.variables)
	}
	skills := make([]catalog.Skill, len(p.Skills))
	for i, skill := range p.Skills {
		skills[i] = catalog.Skill(skill)
	}
	return skills
}
