// Package dsh is the adapter for DeepSeek Harness, whose events reach it through plugin.mjs.
package dsh

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/pluginlog"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Host is DeepSeek Harness.
type Host struct{}

// Name is "dsh".
func (Host) Name() string { return "dsh" }

const (
	preStep      = "agent/pre-step"
	preExecute   = "tools/pre-execute"
	postExecute  = "tools/post-execute"
	jobDone      = "jobs/done"
	turnStopping = "agent/turn-stopping"
	switched     = "switch"
)

type session struct{ ID, Cwd, ParentSession, Origin string }

type message struct {
	Content []hosts.TextPart
	Source  struct{ Kind, Name string }
}

type payload struct {
	shim.Witnessing
	Event   string
	Session session
	// Root is the main agent's session.
	Root    string
	Skills  []event.Skill
	Harness pluginlog.Harness

	Messages, AddedByNext []message
	Judge                 *event.JudgeReply
	Unlisted              bool
	LastAssistant         []hosts.TextPart

	CallID, Name string
	Arguments    json.RawMessage
	Result       result
	Job          struct{ Status, Detail string }

	// Action and Records come from /skill-gate.
	Action  string
	Records []json.RawMessage

	hold bool
}

// Translate reads one payload of the plugin.
func (h Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	var p payload
	exchange, err := hosts.Read(data, &p, &p.Event, p.events, p.reply)
	if err != nil {
		return exchange, err
	}
	p.Attach(exchange)
	exchange.Context, exchange.Saw = p.Harness.Into, p.noteMode
	if paths.IsAbs(p.Session.Cwd) {
		exchange.ProjectDir = p.Session.Cwd
	}
	switch {
	case p.Event == switched && (p.Action == "on" || p.Action == "off"):
		exchange.Events, exchange.Control = []event.Event{p.event("")}, &input.Control{Action: p.Action}
	case p.Event == "eval":
		pluginlog.Trace(h.Name(), variables, p.Session.Cwd, p.Records)
	}
	return exchange, nil
}

// Probe is a tools/pre-execute.
func (Host) Probe(id, cwd, command string) any {
	return payload{Event: preExecute, Session: session{ID: id, Cwd: cwd}, CallID: "probe", Name: "bash", Arguments: hosts.ShellArguments(command)}
}

func (p *payload) event(name event.Name) event.Event {
	e := event.Event{Event: name, Session: p.Session.ID, Cwd: p.Session.Cwd}
	// A session that the user forked has a parent too.
	if p.Session.Origin == "subagent" {
		e.Session, e.Agent = cmp.Or(p.Root, p.Session.ParentSession), &event.Agent{ID: p.Session.ID}
	}
	return e
}

func (p *payload) events() ([]event.Event, error) {
	var e event.Event
	switch p.Event {
	case preExecute, postExecute, jobDone:
		e, err := p.toolEvent()
		return []event.Event{e}, err
	case "agent/session-start":
		e = hosts.Start(p.event(""))
		if e.Agent == nil {
			e.Skills = p.Skills
		}
	case "compaction/summary", "compaction/prune":
		return hosts.Compaction(p.event("")), nil
	case preStep:
		e = p.step()
	case turnStopping:
		e = p.event(event.Answer)
		e.Text = hosts.JoinText(p.LastAssistant)
	default:
		return nil, nil
	}
	return []event.Event{e}, nil
}

// step is a prompt if it brings the user's words or a skill, and otherwise only a step.
func (p *payload) step() event.Event {
	e := p.event(event.Step)
	for _, m := range slices.Concat(p.Messages, p.AddedByNext) {
		switch m.Source.Kind {
		case "user":
			e.Judge, e.Unlisted = p.Judge, p.Unlisted
			e.Event, e.Text, e.Source = event.Prompt, hosts.JoinText(m.Content), event.SourceUser
			if e.Agent != nil {
				e.Source = event.SourceHost
			}
		case "skill-invocation":
			e.Event, e.Source, e.Loaded = event.Prompt, cmp.Or(e.Source, event.SourceHost), append(e.Loaded, m.Source.Name)
		}
	}
	return e
}

// noteMode learns whether the answer gate may withhold an answer, which the plugin must know before one streams.
func (p *payload) noteMode(outcome *core.Outcome) {
	if p.Event != preStep {
		return
	}
	isOn := outcome.Input.Settings.Off == ""
	p.hold = isOn && outcome.Input.Settings.AnswerGate == "block"
	for _, state := range outcome.Input.Layers {
		layer := outcome.Layers[state.Name]
		p.hold = p.hold || ((isOn || state.Locked) && layer != nil && layer.Policy.Answers != nil && layer.Policy.Answers.Mode == "block")
	}
}

func (p *payload) reply(decision event.Decision) hosts.Reply {
	if p.Event == turnStopping {
		decision = hosts.WithoutAsk(decision)
	}
	verdict := p.Verdict(decision)
	verdict.Hold = p.hold
	verdict.Withhold = slices.ContainsFunc(decision.Findings, func(finding event.Finding) bool {
		return finding.Effect.Stops() && strings.HasPrefix(finding.Rule, "answer.")
	})
	return verdict.Reply()
}
