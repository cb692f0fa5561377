// Package core is the decision loop: it gathers facts, lets Rego decide, and commits evidence and ledger row together.
package core

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Engine decides for any number of projects and sessions. It is safe for concurrent use.
type Engine struct {
	bundle    *evaluator.Bundle
	store     *store.Store
	hasher    *hashing.Hasher
	layers    layerCache
	clock     func() time.Time
	observers []Observer
	// lastCatalog spares a session with many skills from decoding them at each prompt.
	lastCatalog atomic.Pointer[decodedCatalog]
}

// Observer is told of each decision after its commit and before its reply. It cannot change the decision,
// and must return at once when it has nothing to do: it is on every call's path.
type Observer func(context.Context, *Request, *Outcome)

// New makes an engine on a store that stays the caller's to close.
func New(s *store.Store, clock func() time.Time, observers ...Observer) (*Engine, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	return &Engine{bundle: bundle, store: s, hasher: hashing.New(s), clock: clock, observers: observers}, nil
}

// Warm compiles the built-in Rego ahead of its first use, for a process that will make many decisions.
func Warm() {
	if bundle, err := evaluator.BuiltIn(); err == nil {
		bundle.Warm()
	}
}

// Store is the engine's store.
func (e *Engine) Store() *store.Store { return e.store }

// Summary says what the evidence of an outcome's input means.
func (e *Engine) Summary(ctx context.Context, in *input.Input) (evaluator.Summary, error) {
	return e.bundle.Summary(ctx, in)
}

// Environment is where an event comes from.
type Environment struct {
	// Variables is nil for an engine that must read no home folder and no system layer.
	Variables settings.Variables
	// Host names the agent's host, such as "claude"; it may be empty.
	Host string
	// ProjectDir, if set, replaces a session's first cwd in the search for its root.
	ProjectDir string
	// Policy is the absolute path of a file or folder to use as the project layer.
	Policy string
	// Layers replace those on disk, by name.
	Layers map[string]fs.FS
	// Witness says that the host's shell reports the runs of checks.
	Witness bool
	// Profiles and Providers are those of a program that embeds the engine.
	Profiles  profile.Given
	Providers map[string]facts.Provider
}

// Request is an event to decide.
type Request struct {
	Event       event.Event
	Environment Environment
	// ID, if set, is the decision's. Sending it again gives the recorded decision, and records nothing more.
	ID string
	// Control makes it a command of the user's; Event then only gives the session and the folder.
	Control *input.Control
	// DryRun records nothing.
	DryRun bool
	// Ungated sets locks aside, for an event of skillgate's own that only gathers evidence while the gates are off.
	Ungated bool
	// ToolAliases give the event's MCP tool as mcp__SERVER__TOOL, where its host has a form of its own.
	ToolAliases []string

	// mcp is what an MCP call evidently does, and sent is its tool as the host gave it.
	mcp      *mcp.Call
	sent     *event.Tool
	progress *progress
	// onlyLocked leaves out the layers that are not locked, and waits only briefly for the store.
	onlyLocked bool
}

// Outcome is a decision and what lay behind it.
type Outcome struct {
	Decision event.Decision
	// Input and Layers are as Rego last saw them. After a failure Input may be only a sketch.
	Input  *input.Input
	Layers evaluator.Layers
	// Records are the gates' own rows, such as receipts, redacted.
	Records []json.RawMessage
	// Failure is set when the decision is that of the failure rules.
	Failure *input.Failure
	// RecordedLater says that the store failed, and the row is kept until it works.
	RecordedLater bool

	quote func(string) string
}

// finishWording puts the lines that findings cite into the reply, and keeps each reason and fix to one line of plain text.
// It comes last, so that no ledger or log has the quotes, and secrets are looked for in the text as it was.
func (o *Outcome) finishWording() {
	o.Decision.Findings = slices.Clone(o.Decision.Findings)
	for i := range o.Decision.Findings {
		finding := &o.Decision.Findings[i]
		if o.quote != nil {
			finding.Reason = o.quote(finding.Reason)
		}
		finding.Reason, finding.Fix = terminal.Line(finding.Reason), terminal.Line(finding.Fix)
	}
	o.Decision.Context = terminal.Safe(o.Decision.Context)
}

// Busy reports whether a file is still being hashed for a decision that ran out of time.
func (e *Engine) Busy() bool { return e.hasher.Busy() }

// Hasher is the one that Stop ends.
func (e *Engine) Hasher() *hashing.Hasher { return e.hasher }

// Stop ends that hashing. It comes before the store is closed, and the engine hashes nothing after it.
func (e *Engine) Stop() { e.hasher.Stop() }

// complete fills in what a request may leave out.
func (e *Engine) complete(request *Request) {
	if request.Event.Time.IsZero() {
		request.Event.Time = e.clock()
	}
	if request.ID == "" {
		request.ID = decisionid.New(e.clock())
	}
	if request.Control != nil {
		request.Event.Event = input.EventControl
	}
}

// Decide always gives a decision, by the deadline: its own failures are findings.
func (e *Engine) Decide(ctx context.Context, request Request) *Outcome {
	e.complete(&request)
	if request.Control == nil {
		if err := event.Validate(&request.Event); err != nil {
			return e.Refuse(ctx, request, err)
		}
	}
	deadline := request.Environment.Variables.Deadline()
	working, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	outcome, err := e.decideUnlessOff(working, &request)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no decision within %s (%w); send the call again, or raise SKILLGATE_DEADLINE_MS", deadline, err)
	}
	if err != nil {
		outcome = e.fail(ctx, &request, request.Event.Session, input.Failure{Rule: RuleEngineError, Cause: err.Error()})
	}
	if !request.DryRun {
		e.afterCommit(ctx, &request, outcome)
	}
	outcome.finishWording()
	return outcome
}

func (e *Engine) afterCommit(ctx context.Context, request *Request, outcome *Outcome) {
	defer func() { _ = recover() }() // The decision is made and recorded, and must still reach the host.
	for _, observe := range e.observers {
		observe(ctx, request, outcome)
	}
	e.recordLate(ctx, request, outcome)
	e.applyRetention(ctx, request, outcome)
}

// watch returns when the context ends even if work goes on, since some built-ins and system calls ignore a deadline.
func watch[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("panic: %v", cause)}
			}
		}()
		growStack(false)
		value, err := work()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// growStack makes room for Rego's recursion while the stack is still short. Growing it step by step, with all
// frames copied each time, took 8% of a decision. The frame only has to be large; it is never touched.
//
//go:noinline
func growStack(touch bool) byte {
	if touch {
		var frame [48 << 10]byte
		return frame[time.Now().Second()]
	}
	return 0
}
