// Package engine embeds skillgate in a Go program: open an Engine, and give Decide each event of an agent's session.
//
// Send a ToolBefore event before each tool call, and run the tool only if the decision's effect does not stop it.
// Then send a ToolAfter event with the result, since only a reported result is evidence.
// A runtime that has sub-agent profiles, facts or a logger of its own opens the engine with [OpenWith].
package engine

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"time"

	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts/pluginlog"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Options configure an Engine. The zero value keeps evidence in memory and reads only each project's .skillgate folder.
type Options struct {
	// System, User and Project are policy layers: file systems with a policy.json and any *.rego at the top.
	// They are read for each decision, so an edit applies at once. Without Project, it is found from each session's first Cwd.
	// No switch or waiver lifts the rules of one that says "locked": true.
	System, User, Project fs.FS
	// Store stays the caller's to close. Without one, the engine has its own, in memory.
	Store *evidence.Store
	// Clock gives the time of an event that has none. The default is time.Now.
	Clock func() time.Time
	// UseEnvironment makes the engine read what the command line does: the process's variables,
	// the home folder's skills and off switch, and the system and user layers on disk.
	UseEnvironment bool
}

// Engine decides on events. It is safe for concurrent use.
type Engine struct {
	core        *core.Engine
	environment core.Environment
	ownStore    *evidence.Store
	logger      *slog.Logger
}

// Open makes an engine. A broken policy is no error here: it shows in the decisions.
func Open(ctx context.Context, options Options) (*Engine, error) {
	return OpenWith(ctx, options, Host{})
}

// OpenWith is Open for a runtime that has profiles, facts or a logger of its own. A profile that cannot be enforced is an error.
func OpenWith(ctx context.Context, options Options, host Host) (*Engine, error) {
	environment, err := host.environment(ctx)
	if err != nil {
		return nil, err
	}
	environment.Layers = map[string]fs.FS{policy.System: options.System, policy.User: options.User, policy.Project: options.Project}
	if options.UseEnvironment {
		environment.Variables = settings.FromProcess()
	}
	if options.Clock == nil {
		options.Clock = time.Now
	}
	e := &Engine{environment: environment, logger: host.Logger}
	if options.Store == nil {
		e.ownStore, err = evidence.OpenMemory(ctx)
		if err != nil {
			return nil, err
		}
		options.Store = e.ownStore
	}
	e.core, err = core.New((*store.Store)(options.Store), options.Clock, pluginlog.Claims)
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Decide gives the decision on an event, and records it with any evidence that the event brings.
// It returns no error: a failure of the engine, or a malformed event, is a finding that denies what must not pass.
func (e *Engine) Decide(ctx context.Context, event Event) Decision {
	return e.decide(ctx, core.Request{Event: event, Environment: e.environment})
}

// DryRun gives the decision that Decide would give now. It records nothing, changes no evidence and uses up no count,
// so the decision has no ID. It does call the host's facts that a rule asks for.
func (e *Engine) DryRun(ctx context.Context, event Event) Decision {
	return e.decide(ctx, core.Request{Event: event, Environment: e.environment, DryRun: true})
}

func (e *Engine) decide(ctx context.Context, request core.Request) Decision {
	started := time.Now()
	outcome := e.core.Decide(ctx, request)
	if request.DryRun {
		outcome.Decision.ID = ""
	}
	if e.logger != nil {
		logDecision(ctx, e.logger, outcome, time.Since(started))
	}
	return outcome.Decision
}

// Close releases the engine's own store, if it has one.
func (e *Engine) Close() error {
	if e.core != nil {
		e.core.Stop()
	}
	if e.ownStore == nil {
		return nil
	}
	return e.ownStore.Close()
}
