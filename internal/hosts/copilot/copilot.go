// Package copilot is the adapter for the command hooks of GitHub Copilot CLI, in its own settings or in Claude Code's.
package copilot

import (
	"path"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Host is Copilot CLI.
type Host struct{}

// Name is "copilot".
func (Host) Name() string { return "copilot" }

// call is one run of a hook.
type call struct {
	payload
	variables settings.Variables
	// viaClaude says that the hook is one of Claude Code's settings.
	viaClaude bool
}

// Translate reads one hook payload.
func (Host) Translate(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	return (&call{variables: variables}).translate(data)
}

// ThroughClaudeSettings reads a payload that came to a hook of Claude Code's. It gives no events if Copilot's own hook gets them too.
func ThroughClaudeSettings(data []byte, variables settings.Variables) (*hosts.Exchange, error) {
	return (&call{variables: variables, viaClaude: true}).translate(data)
}

func (c *call) translate(data []byte) (*hosts.Exchange, error) {
	exchange, err := hosts.Read(data, &c.payload, &c.Hook, c.events, c.reply)
	switch {
	case c.isForeign():
		return c.Unsupported(c.Hook, c.variables), nil
	case exchange == nil:
		return nil, err
	}
	exchange.Host = Host{}.Name()
	exchange.ProjectDir = c.projectDir()
	exchange.ToolAliases = c.mcpNames()
	// Hooks get the same variables as the shell.
	exchange.Witnessed = func(*witness.Witness, *event.Event) bool { return witness.IsStartupFile(c.variables["BASH_ENV"]) }
	return exchange, err
}

// isForeign knows the editors' agents by their call ids, and their transcripts.
func (c *call) isForeign() bool {
	hasOtherTranscript := c.Transcript != "" && path.Base(paths.Slashes(c.Transcript)) != transcriptName
	return c.IsCursor() || c.ToolUseID != "" || hasOtherTranscript
}

// Probe is a preToolUse.
func (Host) Probe(session, cwd, command string) any {
	return struct {
		SessionID string `json:"sessionId"`
		Cwd       string `json:"cwd"`
		ToolName  string `json:"toolName"`
		ToolArgs  any    `json:"toolArgs"`
	}{session, cwd, "bash", hosts.ShellArguments(command)}
}

func (c *call) projectDir() string {
	if dir := c.variables[places.Of(Host{}.Name()).ProjectVariable]; paths.IsAbs(dir) {
		return dir
	}
	return ""
}

func (c *call) target() hosts.Target {
	root := c.projectDir()
	if root == "" && paths.IsAbs(c.Cwd) {
		root = core.FindRoot(c.Cwd)
	}
	return hosts.Target{Root: root, Variables: c.variables}
}

func (c *call) event(name event.Name) event.Event {
	e := c.Event(name)
	e.Session = c.mainSession()
	return e
}

var plainEvents = map[string]event.Name{
	sessionStart: event.SessionStart, subagentStart: event.AgentStart, preCompact: event.SessionCompact, sessionEnd: event.SessionEnd,
}

func (c *call) events() ([]event.Event, error) {
	if c.isForeign() || c.viaClaude && hasOwnHook(c.target(), c.Hook) {
		return nil, nil
	}
	e := c.event(plainEvents[c.Hook])
	switch {
	case e.Event != "":
	case c.Hook == preTool || c.Hook == postTool || c.Hook == postToolFailure:
		return c.toolEvents(e)
	case c.Hook == promptSubmit:
		e.Event, e.Text = event.Prompt, c.Prompt
		// Our refusal of an answer comes back as a prompt.
		if e.Agent != nil || hosts.IsObjection(c.Prompt) || strings.HasPrefix(c.Prompt, "<system_notification>") {
			e.Source = event.SourceHost
		}
	case c.Hook == subagentStop:
		e.Event, e.Text = event.Answer, c.Answer
	// A sub-agent has this event too, before the one that holds its answer.
	case c.Hook == stop && e.Agent == nil:
		e.Event, e.Text = event.Answer, c.lastAnswer()
	default:
		return nil, nil
	}
	return []event.Event{e}, nil
}

// answer is read in both dialects. Claude Code's own form of a denial is not: under Copilot's own names, the call would run.
type answer struct {
	Permission       event.Effect `json:"permissionDecision,omitempty"`
	PermissionReason string       `json:"permissionDecisionReason,omitempty"`
	Decision         string       `json:"decision,omitempty"`
	Reason           string       `json:"reason,omitempty"`
	Context          string       `json:"additionalContext,omitempty"`
}

// reply never says "allow": Copilot would skip its own permission prompt.
func (c *call) reply(decision event.Decision) hosts.Reply {
	text := hosts.ForModel(decision)
	switch stops := decision.Effect.Stops(); {
	case stops && c.Hook == preTool:
		return hosts.JSONReply(answer{Permission: decision.Effect, PermissionReason: text})
	case stops && (c.Hook == stop || c.Hook == subagentStop):
		return hosts.JSONReply(answer{Decision: "block", Reason: text})
	case text != "":
		return hosts.JSONReply(answer{Context: text})
	}
	return hosts.Reply{}
}
