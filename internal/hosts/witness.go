package hosts

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// decideWitnessed decides an event, with the witness at work around it where that is live.
// When the witness fails, a run counts as far as its line shows, so no failure of it is reported.
func decideWitnessed(ctx context.Context, decider Decider, request core.Request, exchange *Exchange) *core.Outcome {
	e := &request.Event
	w, err := witness.New(request.Environment.Variables)
	if err != nil || exchange.Witnessed == nil || !exchange.Witnessed(w, e) {
		return decider.Decide(ctx, request)
	}
	isShell := e.Tool != nil && e.Tool.Kind == event.KindShell
	missed := false
	if isShell && e.Event == event.ToolAfter && e.Result != nil {
		var runs []event.Run
		runs, missed = w.Close(e)
		e.Result.Runs = &runs
	}
	request.Environment.Witness = !missed
	outcome := decider.Decide(ctx, request)
	switch {
	case e.Event == event.SessionStart:
		_ = w.Prepare()
	case e.Event == event.SessionEnd:
		w.EndSession(e.Session)
	case e.Event == event.Answer:
		w.EndTurn(e.Session, witness.AgentOf(e))
	case isShell && e.Event == event.ToolBefore && outcome.Decision.Effect != event.Deny:
		if expect(w, e, outcome) && exchange.SetShell != nil {
			exchange.SetShell(w.ShellVariables())
		}
	}
	return outcome
}

// expect tells the witness of the checks that the gates found in a call, and reports whether it will look for any.
func expect(w *witness.Witness, e *event.Event, outcome *core.Outcome) bool {
	expected := witness.Expectation{Root: outcome.Input.Root}
	for _, encoded := range outcome.Records {
		var record struct {
			Stage string
			Seq   int
		}
		if json.Unmarshal(encoded, &record) == nil && record.Stage == "check-expected" {
			expected.Runs = append(expected.Runs, argvAt(outcome.Input.Shell, record.Seq))
		}
	}
	if expected.Runs == nil {
		return false
	}
	program, err := witness.FindProgram()
	if err != nil {
		return false
	}
	expected.Program = program
	isOpen, _ := w.Open(e, expected)
	return isOpen
}

// argvAt gives a run's words from the analysis, since those of a record have lost their secrets.
func argvAt(line *shell.Analysis, seq int) []string {
	for _, call := range slices.Concat(line.Calls, line.Wrappers, line.Followed.Calls) {
		if call.Seq == seq && call.Run != nil {
			return call.Run.Argv
		}
	}
	return nil
}

// Witness gives the one to install, with its files written; nil if there is none, as Inspect then says.
func (t Target) Witness() (*witness.Witness, error) {
	w, absent := witness.New(t.Variables)
	if absent != nil {
		return nil, nil
	}
	return w, w.Prepare()
}

// Share is the target's part in a file of the user's.
func (t Target) Share(file string) witness.Share {
	share := witness.Share{Variables: t.Variables, File: file}
	if !t.User {
		share.Owner = t.Root
	}
	return share
}
