// Package opencode is the adapter for OpenCode, whose hooks reach it through plugin.mjs.
package opencode

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Host is OpenCode.
type Host struct{}

// Name is "opencode".
func (Host) Name() string { return "opencode" }

const (
	beforeTool = "tool.execute.before"
	afterTool  = "tool.execute.after"
)

type input struct {
	SessionID, Tool, CallID, Command string
	Args                             json.RawMessage
	// Properties are those of an event of the host's bus.
	Properties struct {
		SessionID string
		Part      struct {
			Tool, CallID string
			State        struct {
				Status, Error string
				Input         json.RawMessage
			}
		}
	}
}

type output struct {
	Args           json.RawMessage
	Parts, Content []hosts.TextPart
	Text, Output   string
	Metadata       json.RawMessage
}

// payload holds a hook's two arguments, and what the plugin knows of the session.
type payload struct {
	shim.Witnessing
	Hook   string
	Input  input
	Output output
	Cwd    string
	// Root is the main agent's session, and Agent the type of this one.
	Root, Agent string
	// Servers names the MCP servers of the configuration; nil if the plugin does not say.
	Servers []string `json:",omitempty"`
	// First marks the first message since the start or a compaction.
	First bool
}

// Translate reads one payload of the plugin.
func (Host) Translate(data []byte, _ settings.Variables) (*hosts.Exchange, error) {
	var p payload
	exchange, err := hosts.Read(data, &p, &p.Hook, p.events, p.reply)
	if exchange == nil {
		return nil, err
	}
	p.Attach(exchange)
	exchange.ToolAliases = p.mcpNames(cmp.Or(p.Input.Tool, p.Input.Properties.Part.Tool))
	if paths.IsAbs(p.Cwd) {
		exchange.ProjectDir = p.Cwd
	}
	return exchange, err
}

// Probe is a tool.execute.before.
func (Host) Probe(session, cwd, command string) any {
	return payload{Hook: beforeTool, Cwd: cwd, Input: input{SessionID: session, Tool: "bash", CallID: "probe"}, Output: output{Args: hosts.ShellArguments(command)}}
}

func (p *payload) reply(decision event.Decision) hosts.Reply {
	return p.Verdict(hosts.WithoutAsk(decision)).Reply()
}

func (p *payload) event(name event.Name) event.Event {
	own := cmp.Or(p.Input.SessionID, p.Input.Properties.SessionID)
	e := event.Event{Event: name, Session: cmp.Or(p.Root, own), Cwd: p.Cwd}
	if e.Session != own {
		e.Agent = &event.Agent{ID: own, Type: p.Agent}
	}
	return e
}

func (p *payload) events() ([]event.Event, error) {
	e := p.event(event.Prompt)
	switch part := p.Input.Properties.Part; {
	case p.Hook == beforeTool:
		return p.toolEvents(p.Input.Tool, p.Input.CallID, p.Output.Args, nil)
	case p.Hook == afterTool:
		return p.toolEvents(p.Input.Tool, p.Input.CallID, p.Input.Args, p.success)
	// A denied call ends as an error too, and was never under way.
	case p.Hook == "event" && part.State.Status == "error" && !hosts.IsObjection(part.State.Error):
		return p.toolEvents(part.Tool, part.CallID, part.State.Input, p.failure)
	case p.Hook == "chat.message":
		e.Text = hosts.JoinText(p.Output.Parts)
		if e.Text == "" || e.Agent != nil {
			e.Source = event.SourceHost
		}
		if p.First {
			return []event.Event{hosts.Start(p.event("")), e}, nil
		}
	// A command of the user's may have a skill's name without being that skill.
	case p.Hook == "command.execute.before" && strings.Contains(hosts.JoinText(p.Output.Parts), "Base directory for this skill:"):
		e.Source, e.Loaded = event.SourceHost, []string{p.Input.Command}
	case p.Hook == "chat.params":
		e.Event = event.Step
	case p.Hook == "experimental.session.compacting":
		e.Event = event.SessionCompact
	case p.Hook == "session.idle":
		e.Event, e.Text = event.Answer, p.Output.Text
	default:
		return nil, nil
	}
	return []event.Event{e}, nil
}
