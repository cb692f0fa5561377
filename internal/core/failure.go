package core

import (
	"context"
	"encoding/json"
	"errors"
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
	return e.fail(ctx, &request, session, Invalid(cause))
}

// Invalid is the failure of an event that cannot be read.
func Invalid(cause error) input.Failure {
	return input.Failure{Rule: RuleEventInvalid, Cause: cause.Error(), TooLarge: errors.Is(cause, event.ErrTooLarge)}
}

// Fail gives the decision of the failure rules, without a store.
func Fail(ctx context.Context, request Request, failure input.Failure) *Outcome {
	bundle, _ := evaluator.BuiltIn() // Without one, judgeFailure denies.
	e := &Engine{bundle: bundle, clock: time.Now}
	if failure.Rule == RuleEventInvalid {
		return e.Refuse(ctx, request, errors.New(failure.Cause))
	}
	e.complete(&request)
	outcome := e.fail(ctx, &request, request.Event.Session, failure)
	outcome.finishWording()
	return outcome
}

// fail records a failure if the store allows. It gains no evidence.
func (e *Engine) fail(ctx context.Context, request *Request, session string, failure input.Failure) *Outcome {
	full, storeAnswers := e.survey(ctx, request, session, failure)
	outcome, needsLocked := judgeFailure(request.ID, full)
	analysed := outcome.Input
	if needsLocked {
		verdict := e.decideLocked(ctx, *request, storeAnswers)
		if verdict != nil && verdict.isRecorded {
			return verdict.Outcome
		}
		if verdict != nil {
			full.LockedLayers = &input.LockedLayers{Findings: verdict.Decision.Findings, WithoutEvidence: verdict.withoutEvidence}
			outcome, _ = judgeFailure(request.ID, full)
			outcome.quote, analysed = verdict.quote, verdict.Input
		}
	}
	if request.DryRun || e.bundle == nil {
		return outcome
	}
	row := e.row(outcome, SecretsOf(analysed))
	isSwitch := request.Control != nil && !request.Control.Session && (request.Control.Action == "off" || request.Control.Action == "on")
	if !e.recordFailure(ctx, request, *row, outcome) && (needsLocked || isSwitch) {
		outcome.RecordedLater = keepForLater(request, row)
	}
	return outcome
}

// recordFailure reports whether the ledger has a row of the request's id.
func (e *Engine) recordFailure(ctx context.Context, request *Request, row store.Row, outcome *Outcome) bool {
	if e.store == nil {
		return false
	}
	wait := failureGrace
	if request.IsHurried() {
		wait = briefWait
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait)
	defer cancel()
	earlier, err := watch(ctx, func() (*input.Entry, error) {
		err := e.store.Commit(ctx, store.Commit{Row: &row, Version: store.AnyVersion})
		if err == nil {
			return nil, nil
		}
		// An id is recorded once. If this one is there, an earlier try or the late work got in first, and its decision stands.
		present, _ := e.store.Row(ctx, request.ID)
		if present == nil {
			return nil, err
		}
		entry := &input.Entry{}
		return entry, json.Unmarshal(present.Body, entry)
	})
	if earlier != nil && earlier.Decision.ID == request.ID {
		outcome.Decision, outcome.Failure = earlier.Decision, earlier.Failure
	}
	return err == nil
}

// judgeFailure denies in Go only if Rego itself cannot run. It also reports whether the locked layers must be judged by themselves.
func judgeFailure(id string, full input.Full) (outcome *Outcome, needsLocked bool) {
	ctx, cancel := context.WithTimeout(context.Background(), failureGrace)
	defer cancel()
	out, err := watch(ctx, func() (*input.Output, error) {
		bundle, err := evaluator.BuiltIn()
		if err != nil {
			return nil, err
		}
		out := &input.Output{}
		return out, bundle.Eval(ctx, "failure", "result", full, out)
	})
	if err != nil {
		out = &input.Output{Findings: []event.Finding{{Rule: full.Failure.Rule, Effect: event.Deny, Reason: full.Failure.Cause + "; also: " + err.Error()}}}
	}
	_, records := splitRecords(out.Updates)
	return &Outcome{Decision: evaluator.Decision(id, out), Input: &full.Input, Records: records, Failure: full.Failure}, len(out.Needs) > 0
}
