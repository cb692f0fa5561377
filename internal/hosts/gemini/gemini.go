// Package gemini is the adapter for the command hooks of Gemini CLI.
package gemini

import (
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
)

// Host is Gemini CLI.
type Host struct{}

// Name is "gemini".
func (Host) Name() string { return "gemini" }

// The hook events of Gemini CLI.
const (
	sessionStart = "SessionStart"
	beforeAgent  = "BeforeAgent"
	beforeTool   = "BeforeTool"
	afterTool    = "AfterTool"
	preCompress  = "PreCompress"
	afterAgent   = "AfterAgent"
	sessionEnd   = "SessionEnd"
)

type payload struct {
	hosts.HookPayload
	MCP *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context,omitempty"`
	Trigger  string `json:"trigger"`
	Response string `json:"prompt_response"`
	Retry    bool   `json:"stop_hook_active"`
}

// Translate reads one hook payload.
func (Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	var p payload
	exchange, err := hosts.Read(data, &p, &p.Hook, p.events, p.reply)
	if exchange != nil {
		// Hooks get the same variables as the shell.
		exchange.Witnessed = func(*witness.Witness, *event.Event) bool { return witness.IsStartupFile(variables["BASH_ENV"]) }
	}
	if exchange != nil && p.MCP != nil {
		exchange.ToolAliases = []string{mcp.Name(p.MCP.Server, p.MCP.Tool)}
	}
	return exchange, err
}

// Probe is a BeforeTool.
func (Host) Probe(session, cwd, command string) any {
	return hosts.ShellProbe(beforeTool, shellTool, session, cwd, command)
}

func (p *payload) events() ([]event.Event, error) {
	e := p.Event("")
	switch p.Hook {
	case beforeTool, afterTool:
		e, err := p.toolEvent()
		return []event.Event{e}, err
	case sessionStart:
		e.Event = event.SessionStart
	case sessionEnd:
		e.Event = event.SessionEnd
	case beforeAgent:
		// Our refusal of an answer comes back as a prompt.
		e.Event, e.Text = event.Prompt, p.Prompt
		if hosts.IsObjection(p.Prompt) {
			e.Source = event.SourceHost
		}
	case preCompress:
		// The automatic one comes before every model request, whether or not anything is then compressed.
		e.Event = event.Step
		if p.Trigger == "manual" {
			e.Event = event.SessionCompact
		}
	case afterAgent:
		e.Event, e.Text = event.Answer, p.lastAnswer()
	default:
		return nil, nil
	}
	return []event.Event{e}, nil
}

// lastAnswer leaves out the refused answers, which the payload repeats: the agent could not take them back.
func (p *payload) lastAnswer() string {
	answer := p.Response
	if p.Retry {
		hosts.SearchTranscript(p.Transcript, `"gemini"`, func(line []byte) bool {
			var message struct{ Type, Content string }
			if json.Unmarshal(line, &message) != nil || message.Type != "gemini" {
				return false
			}
			if last := strings.TrimSpace(message.Content); last != "" && strings.HasSuffix(strings.TrimSpace(answer), last) {
				answer = last
			}
			return true
		})
	}
	return answer
}

func (p *payload) reply(decision event.Decision) hosts.Reply {
	switch text := hosts.ForModel(decision); {
	case decision.Effect == event.Ask && p.Hook == beforeTool:
		return hosts.HookAnswer{Decision: "ask", Reason: text, SystemMessage: hosts.Objections(decision)}.Reply()
	case decision.Effect.Stops() && (p.Hook == beforeTool || p.Hook == afterAgent):
		return hosts.HookAnswer{Decision: "deny", Reason: text}.Reply()
	}
	return hosts.Remark(p.Hook, p.Hook == sessionStart || p.Hook == beforeAgent || p.Hook == afterTool, decision).Reply()
}
