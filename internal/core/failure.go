package core

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// The rules of the failures that Go reports to Rego.
const (
	RuleEngineError  = "engine.error"
	RuleEventInvalid = "event.invalid"
)

// OwnSession prefixes the sessions of rows that belong to no agent's session.
const OwnSession = "skillgate:"

// failureGrace is the time, past the deadline, for recording a failure.
const failureGrace = 2 * time.Second

// Refuse decides on, and records, an event that cannot be read.
func (e *Engine) Refuse(ctx context.Context, request Request, cause error) *Outcome {
	if request.ID == "" {
		request.ID = decisionid.New(e.clock())
	}
	session := request.Event.Session
	request.Event = event.Event{Event: "invalid", Session: OwnSession + "invalid", Cwd: request.Event.Cwd, Time: e.clock()}
	if !paths.IsAbs(request.Event.Cwd) || strings.ContainsRune(request.Event.Cwd, 0) {
		request.Event.Cwd = "/"
	}
	return e.fail(ctx, &request, session, input.Failure{Rule: RuleEventInvalid, Cause: cause.Error()})
}

// fail records a failure if the store allows. It gains no evidence.
func (e *Engine) fail(ctx context.Context, request *Request, session string, failure input.Failure) *Outcome {
	in := sketch(request)
	in.Evidence.Session = e.sessionEvidence(ctx, session)
	outcome := judgeFailure(request, in, failure)
	if request.DryRun {
		return outcome
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failureGrace)
	defer cancel()
	recorded, _ := watch(ctx, func() (*input.Entry, error) {
		own, in := *outcome, *outcome.Input
		own.Input, in.Root = &in, FindRoot(in.Cwd)
		err := e.store.Commit(ctx, store.Commit{Row: e.row(&own, secretsOf(&in)), Version: store.AnyVersion})
		if err == nil {
			return nil, nil
		}
		// An id is recorded once. If this one is there, an earlier try or the late work got in first, and its decision stands.
		row, err := e.store.Row(ctx, request.ID)
		if row == nil {
			return nil, err
		}
		entry := &input.Entry{}
		return entry, json.Unmarshal(row.Body, entry)
	})
	if recorded != nil && recorded.Decision.ID == request.ID {
		outcome.Decision, outcome.Failure = recorded.Decision, recorded.Failure
	}
	return outcome
}

// sessionEvidence lets the failure rules see the session's own switch, if the store answers soon.
func (e *Engine) sessionEvidence(ctx context.Context, session string) input.Document {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failureGrace/4)
	defer cancel()
	document, _ := watch(ctx, func() (input.Document, error) {
		return newDocuments(e.store, &input.Input{Session: session}).get(ctx, sessionPlace)
	})
	if document == nil {
		return input.Document{}
	}
	return document
}

// Fail gives the decision of the failure rules, without a store.
func Fail(request *Request, failure input.Failure) *Outcome {
	return judgeFailure(request, sketch(request), failure)
}

// judgeFailure denies in Go only if Rego itself cannot run.
func judgeFailure(request *Request, in *input.Input, failure input.Failure) *Outcome {
	ctx, cancel := context.WithTimeout(context.Background(), failureGrace)
	defer cancel()
	out, err := watch(ctx, func() (*input.Output, error) {
		bundle, err := evaluator.BuiltIn()
		if err != nil {
			return nil, err
		}
		out := &input.Output{}
		return out, bundle.Eval(ctx, "failure", "result", input.Full{Input: *in, Failure: &failure}, out)
	})
	if err != nil {
		out = &input.Output{Findings: []event.Finding{{Rule: failure.Rule, Effect: event.Deny, Reason: failure.Cause + "; also: " + err.Error()}}}
	}
	id := request.ID
	if id == "" {
		id = decisionid.New(time.Now())
	}
	return &Outcome{Decision: evaluator.Decision(id, out), Input: in, Failure: &failure}
}
