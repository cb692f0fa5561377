package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// The hosts as which the gates know the commands that run something themselves.
const (
	hostRun    = "run"
	hostJob    = "job"
	hostSettle = "settle"
)

// patient lifts the deadline. No host is waiting, and a large output takes long to hash.
func patient(environment core.Environment) core.Environment {
	const day = "86400000"
	environment.Variables = maps.Clone(environment.Variables)
	environment.Variables["SKILLGATE_DEADLINE_MS"] = day
	return environment
}

// actionRequest describes a call in the action's own session, so that of two runs at one moment only one gets through.
func (w *workspace) actionRequest(host, command string) core.Request {
	request := core.Request{Environment: patient(w.environment)}
	request.Environment.Host = host
	request.Event = event.Event{
		Event: event.ToolBefore, Session: core.OwnSession + "action:" + policy.KeyOf(w.root, command), Cwd: w.cwd, Call: decisionid.New(time.Now()),
		Tool: &event.Tool{Kind: event.KindShell, Name: "skillgate run", Command: command},
	}
	return request
}

// registeredAs gives the action's or check's command that some words stand for; "" if there is none.
func registeredAs(outcome *core.Outcome, words []string) (command string, isAction bool) {
	for _, name := range slices.Sorted(maps.Keys(outcome.Layers)) {
		register := outcome.Layers[name].Policy.Register
		found := register.CommandOf(words)
		if found != "" && register.Action(policy.KeyOf(found)) != nil {
			return found, true
		}
		if found == "" {
			found = register.ExpandedCheck(words, outcome.Input.Cwd)
		}
		command = cmp.Or(command, found)
	}
	return command, false
}

// mayBeManaged is for a gate that cannot decide: an ordinary check may then still run.
func (w *workspace) mayBeManaged(words []string) bool {
	line := strings.Join(words, " ")
	for _, location := range w.environment.Locations(w.root) {
		source, _ := location.Read() // A layer that does not load manages nothing that could be named.
		parsed, _ := policy.Parse(source[policy.FileName], "", w.home())
		if parsed == nil {
			continue
		}
		isProtected := slices.ContainsFunc(parsed.Protect, func(text string) bool { return strings.Contains(line, text) })
		if isProtected || parsed.Register.Action(policy.KeyOf(parsed.Register.CommandOf(words))) != nil {
			return true
		}
	}
	return false
}

func refuse(c *cli.Context, decision event.Decision) error {
	notes := terminal.SafeWriter(c.App.ErrWriter)
	fmt.Fprint(notes, "skillgate: not run: ")
	printDecision(notes, decision)
	return exitStatus(2)
}

// runAction runs a registered action if the gate lets it, and records how it ended.
func runAction(c *cli.Context, w *workspace, engine *localEngine, command string, start launcher) error {
	notes := terminal.SafeWriter(c.App.ErrWriter)
	request := w.actionRequest(hostJob, command)
	before := engine.Decide(c.Context, request)
	w.passOnCharges(c, engine, before)
	if before.Decision.Effect.Stops() {
		return refuse(c, before.Decision)
	}
	if engine.opened.Load().Store().IsOfOneHost() {
		fmt.Fprintln(notes, "skillgate: the state folder is on a network file system, so only this host will know of this run; set SKILLGATE_STORE to a PostgreSQL URL to share it.")
	}
	result, status := start(c)
	request.Event.Event, request.Event.Result = event.ToolAfter, result
	after := recordEnd(c.Context, engine, request)
	w.passOnCharges(c, engine, after)
	switch lack := receiptLack(after); {
	case after.Failure != nil:
		fmt.Fprintf(notes, "skillgate: the end of this run is not recorded (%s); `skillgate settle` can record it later.\n", after.Failure.Cause)
	case len(recordsOf[receiptRecord](after, stageReceipt)) == 0:
		fmt.Fprintln(notes, "skillgate: this command leaves a job running, so it stays pending until `skillgate settle` says how it ended.")
	case lack != "" && status == 0:
		fmt.Fprintln(notes, "skillgate: the receipt is not complete.", lack)
	}
	return exitStatus(status)
}

// recordEnd tries again for a little while: hours of work should not be lost to a database that is restarting.
func recordEnd(ctx context.Context, engine *localEngine, request core.Request) *core.Outcome {
	outcome := engine.Decide(ctx, request)
	for pause := time.Second; outcome.Failure != nil && pause < 30*time.Second; pause *= 2 {
		time.Sleep(pause)
		outcome = engine.Decide(ctx, request)
	}
	return outcome
}

const stageReceipt = "compliance-result"

type receiptRecord struct {
	ReceiptError string
}

// receiptLack says why an outcome's receipt is not complete; "" if it is, or if there is nothing to say.
func receiptLack(outcome *core.Outcome) string {
	for _, receipt := range recordsOf[receiptRecord](outcome, stageReceipt) {
		if receipt.ReceiptError != "" {
			return receipt.ReceiptError
		}
	}
	return ""
}

func recordsOf[Record any](outcome *core.Outcome, stage string) (records []Record) {
	for _, encoded := range outcome.Records {
		var head struct{ Stage string }
		var record Record
		if json.Unmarshal(encoded, &head) == nil && head.Stage == stage && json.Unmarshal(encoded, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

// passOnCharges tells the session that launched a job what it has cost. If that fails, the session keeps the estimate.
func (w *workspace) passOnCharges(c *cli.Context, engine *localEngine, outcome *core.Outcome) {
	type charge struct {
		Payer, Layer string
		Seconds      float64
	}
	for _, due := range recordsOf[charge](outcome, "action-charge") {
		control := input.Control{Action: "charge", Layer: due.Layer, Seconds: due.Seconds}
		request := core.Request{Event: event.Event{Session: due.Payer, Cwd: w.cwd}, Environment: patient(w.environment), Control: &control}
		request.Environment.Host = hostJob
		engine.Decide(c.Context, request)
	}
}

// loadRegisters gives the actions of the layers in force, highest first. It is an error if there are none.
func (w *workspace) loadRegisters(ctx context.Context, engine *core.Engine) (registers []*policy.Register, err error) {
	request := w.actionRequest(hostJob, "true")
	request.DryRun = true
	outcome := engine.Decide(ctx, request)
	if outcome.Failure != nil {
		return nil, errors.New(outcome.Failure.Cause)
	}
	for _, state := range outcome.Input.Layers {
		if state.Error != "" {
			return nil, fmt.Errorf("the %s policy does not load: %s", state.Name, state.Error)
		}
		if parsed := outcome.Layers[state.Name].Policy; parsed.ActionCount > 0 {
			registers = append(registers, parsed.Register)
		}
	}
	if registers == nil {
		return nil, errors.New("no action is registered here; `skillgate pin` registers one")
	}
	return registers, nil
}
