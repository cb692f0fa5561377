// Package hosts says what an adapter for an agent's host is, and runs one hook call through it.
// Adapters translate and hold no policy; each has a package below this one.
package hosts

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Host is an adapter.
type Host interface {
	// Name is the host's name on the command line.
	Name() string
	// Translate reads a hook's payload. With an error it still gives an Exchange, if it can tell how to reply.
	Translate(payload []byte, variables settings.Variables) (*Exchange, error)
	// Install makes the host call skillgate, and gives the files that it changed. Doing it again changes nothing.
	Install(Target) ([]string, error)
	// Uninstall undoes Install, and gives the files that it changed.
	Uninstall(Target) ([]string, error)
	// Inspect reports how the host is set up for the project and for the user, and changes nothing.
	Inspect(Target) Setup
	// Probe is the payload with which the host would ask whether a shell command may run.
	Probe(session, cwd, command string) any
}

// Exchange is what one payload means.
type Exchange struct {
	// Events may be empty: a payload that does not concern us gets an empty reply.
	Events []event.Event
	// Host, if set, names the host that sent the payload through another's hook.
	Host string
	// ProjectDir is where the host says that the project is, if it does.
	ProjectDir string
	// ToolAliases give the events' MCP tool as mcp__SERVER__TOOL, where the host has a form of its own.
	ToolAliases []string
	// Control, if set, makes the events a command of the user's.
	Control *input.Control
	// Context, if set, adds to the decisions' context what only an observer needs to know.
	Context func(context.Context) context.Context
	// Witnessed, if set, reports whether the shells of an event's session read the witness's startup file.
	Witnessed func(*witness.Witness, *event.Event) bool
	// SetShell, if set, is given the variables that the shell of a call needs, when the witness expects a check in it.
	SetShell func(*witness.ShellVariables)
	// Saw, if set, is given each event's outcome before Reply.
	Saw func(*core.Outcome)
	// Reply words the events' joint decision for the host.
	Reply func(event.Decision) Reply
}

// Reply is what a hook prints, and how it exits. The zero value is no opinion.
type Reply struct {
	Stdout string `json:"stdout,omitempty"`
	Stderr string `json:"stderr,omitempty"`
	Status int    `json:"status,omitempty"`
}

// Target is where hooks are installed.
type Target struct {
	Root string
	// User installs for all of the user's projects instead of the one at Root.
	User      bool
	Variables settings.Variables
	// Command starts a hook, once the host's name is added.
	Command []string
	// Portable says that Command holds no path of this machine, so that a team can commit it.
	Portable bool
}
