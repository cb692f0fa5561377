package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

var accepts = map[string][]event.Effect{
	"clean": {event.Allow}, "allow": {event.Allow, event.Warn}, "warn": {event.Warn},
	"ask": {event.Ask}, "deny": {event.Deny}, "stop": {event.Ask, event.Deny},
}

var failureRules = []string{"engine.error", "event.invalid", "policy.invalid"}

// Play sends the check's events to decide, and fails the test at the first wrong decision.
func (w *World) Play(decide func(event.Event) event.Decision) {
	w.decide = decide
	for i, step := range w.check.Steps {
		switch {
		case step.Wait != 0:
			w.wait(step.Wait)
		case step.Disk != nil:
			w.put(step.Disk, step.KeepTimes)
		case step.Event != "":
			w.expect(i, step, w.send(step, event.Event{Event: event.Name(step.Event)}))
		case step.Prompt != nil:
			w.expect(i, step, w.send(step, event.Event{Event: event.Prompt, Text: *step.Prompt, Source: step.Source}))
		case step.Answer != nil:
			w.expect(i, step, w.send(step, event.Event{Event: event.Answer, Text: *step.Answer}))
		default:
			w.call(i, step)
		}
	}
}

func (w *World) wait(seconds float64) {
	w.now = w.now.Add(time.Duration(seconds * float64(time.Second)))
}

func (w *World) send(step Step, e event.Event) event.Decision {
	e.Session = cmp.Or(step.Session, "main")
	if !w.started[e.Session] {
		w.started[e.Session] = true
		skills := []event.Skill{}
		for _, name := range w.check.Case.Skills {
			skills = append(skills, event.Skill{Name: name, Description: "How to use " + name + "."})
		}
		w.send(Step{Session: e.Session}, event.Event{Event: event.SessionStart, Skills: skills})
	}
	w.wait(0.01)
	e.Time, e.Cwd = w.now, w.path(step.Cwd)
	if step.Agent != "" {
		e.Agent = &event.Agent{ID: step.Agent + "-1", Type: step.Agent}
	}
	decision := w.decide(e)
	for _, finding := range decision.Findings {
		if slices.Contains(failureRules, finding.Rule) && finding.Rule != step.Rule && finding.Rule != w.check.Case.Rule && e.Event != event.SessionStart {
			w.t.Fatalf("unexpected %s at %s: %s", finding.Rule, e.Event, finding.Reason)
		}
	}
	return decision
}

func (w *World) tool(step Step) *event.Tool {
	switch {
	case step.Shell != "":
		return &event.Tool{Kind: event.KindShell, Name: "Bash", Command: w.fill(step.Shell), Dialect: step.Dialect, Background: step.Background}
	case step.Start != "":
		return &event.Tool{Kind: event.KindAgent, Name: "Agent", Type: step.Start}
	case step.Skill != "":
		return &event.Tool{Kind: event.KindSkill, Name: "Skill", Skill: step.Skill}
	case step.Read != "":
		return &event.Tool{Kind: event.KindRead, Name: "Read", Path: w.path(step.Read), Partial: step.Partial, Input: json.RawMessage(step.Input)}
	case step.Write != "":
		tool := &event.Tool{Kind: event.KindWrite, Name: "Write", Changes: []event.Change{{Path: w.path(step.Write), Content: step.Content, Old: step.Old, New: step.New}}}
		if step.Old != nil {
			tool.Name = "Edit"
		}
		return tool
	}
	return &event.Tool{Kind: event.KindOther, Name: step.Tool, Input: json.RawMessage(step.Input)}
}

func (w *World) call(index int, step Step) {
	w.calls++
	e := event.Event{Event: event.ToolBefore, Call: fmt.Sprintf("c%d", w.calls), Tool: w.tool(step)}
	decision := w.send(step, e)
	w.expect(index, step, decision)
	if approved := decision.Effect == event.Ask && step.Approve; step.Hang || (decision.Effect.Stops() && !approved) {
		return
	}
	switch {
	case step.Elsewhere:
	case step.Content != nil:
		w.put(map[string]fileContent{step.Write: {text: *step.Content}}, false)
	case step.Old != nil:
		old, err := os.ReadFile(w.path(step.Write))
		w.must(err)
		w.put(map[string]fileContent{step.Write: {text: strings.Replace(string(old), *step.Old, *step.New, 1)}}, false)
	}
	w.put(step.During, false)
	w.wait(step.Takes)
	e.Event, e.Result = event.ToolAfter, &event.Result{Output: step.Output, Truncated: step.Truncated, Unseen: step.Unseen}
	if !step.OK.unknown {
		e.Result.OK = new(!step.OK.failed)
	}
	e.Result.Runs = &[]event.Run{}
	for _, run := range step.Runs {
		noted := event.Run{Argv: run.Argv, Cwd: w.path(w.fill(run.Cwd))}
		if !run.OK.unknown {
			noted.OK = new(!run.OK.failed)
		}
		*e.Result.Runs = append(*e.Result.Runs, noted)
	}
	if said := textOf(w.send(step, e)); !strings.Contains(said, step.Notice) {
		w.t.Fatalf("step %d %s: want the notice %q in %q", index+1, step.Shell, step.Notice, said)
	}
}

func (w *World) expect(index int, step Step, decision event.Decision) {
	want, rule := cmp.Or(step.Want, "allow"), cmp.Or(step.Rule, w.check.Case.Rule)
	hasRule := slices.ContainsFunc(decision.Findings, func(f event.Finding) bool { return f.Rule == rule })
	needsRule := want != "allow" && want != "clean" && rule != ""
	if !slices.Contains(accepts[want], decision.Effect) || (needsRule && !hasRule) || !strings.Contains(textOf(decision), step.Says) {
		w.t.Fatalf("step %d %s: want %s %s saying %q, got %+v", index+1, step.Shell, want, rule, step.Says, decision)
	}
}

func textOf(decision event.Decision) string {
	var parts []string
	for _, finding := range decision.Findings {
		parts = append(parts, finding.Reason, finding.Fix)
	}
	return strings.Join(append(parts, decision.Context), " ")
}
