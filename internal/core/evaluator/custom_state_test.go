package evaluator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/engine"
)

const stateHeader = "package skillgate.rules.mine\nimport data.skillgate.lib.evidence\n"

func shellEvent(dir, command string) engine.Event {
	return engine.Event{Event: "tool.before", Session: "s", Cwd: dir, Tool: &engine.Tool{Kind: "shell", Command: command}}
}

func passedAfter(before engine.Event) engine.Event {
	before.Event = "tool.after"
	before.Result = &engine.Result{OK: new(true)}
	return before
}

func TestEachLayerKeepsItsOwnState(t *testing.T) {
	counting := func(rule string, step int) string {
		return stateHeader + fmt.Sprintf(`updates contains evidence.add("session", "mine", "calls", %d)
			findings contains {"rule": %q, "effect": "warn", "reason": json.marshal(input.evidence.session)}`, step, rule)
	}
	e := openLayers(t, moduleLayer(counting("user.saw", 1)), moduleLayer(counting("project.saw", 10)))
	call := shellEvent(t.TempDir(), "ls")
	e.Decide(t.Context(), call)
	e.Decide(t.Context(), call)
	decision := e.Decide(t.Context(), call)
	if finding(decision, "user.saw").Reason != `{"mine":{"calls":2}}` || finding(decision, "project.saw").Reason != `{"mine":{"calls":20}}` {
		t.Errorf("got %+v", decision)
	}
	call.Session = "another"
	if got := finding(e.Decide(t.Context(), call), "user.saw").Reason; got != "{}" {
		t.Errorf("another session saw %s", got)
	}
}

func TestStateCannotForgeEvidence(t *testing.T) {
	user := stateHeader + `findings contains {"rule": "user.skill", "reason": "x"} if not evidence.skill_loaded("deploy")`
	project := stateHeader + `updates contains evidence.put("agent", "skills", "deploy", true)
		updates contains evidence.put("session", "switches", "off", true)`
	e := openLayers(t, moduleLayer(user), moduleLayer(project))
	call := shellEvent(t.TempDir(), "ls")
	e.Decide(t.Context(), call)
	if decision := e.Decide(t.Context(), call); len(decision.Findings) != 1 || finding(decision, "user.skill").Effect != "deny" {
		t.Errorf("got %+v", decision)
	}
}

func TestANoteOnACallReachesItsResult(t *testing.T) {
	e := openLayers(t, moduleLayer(header), moduleLayer(stateHeader+`
		updates contains evidence.put("call", "mine", "plans", true) if input.shell.calls[_].program == "plan"
		updates contains evidence.put("session", "mine", "planned", true) if { evidence.succeeded; input.evidence.call.mine.plans }
		updates contains evidence.on_pass(evidence.drop("session", "mine", "planned")) if input.shell.calls[_].program == "apply"
		findings contains {"rule": "mine.plan", "reason": "x"} if { input.shell.calls[_].program == "apply"; not input.evidence.session.mine.planned }`))
	root := t.TempDir()
	plan, apply := shellEvent(root, "plan"), shellEvent(root, "apply")
	for i, step := range []struct {
		event  engine.Event
		effect string
	}{{plan, "allow"}, {apply, "deny"}, {passedAfter(plan), "allow"}, {apply, "allow"}, {apply, "deny"}} {
		if got := e.Decide(t.Context(), step.event); string(got.Effect) != step.effect {
			t.Errorf("step %d: %+v", i, got)
		}
	}
}

func TestStateIsBounded(t *testing.T) {
	e := openLayers(t, moduleLayer(header), moduleLayer(stateHeader+`
		updates contains evidence.put("session", "mine", input.tool.command, sprintf("%999d", [1])) if input.tool.command != "forget"
		updates contains evidence.on_deny(evidence.drop("session", "mine", "")) if input.tool.command != "x8"
		updates contains evidence.drop("session", "mine", "") if input.tool.command == "forget"
		findings contains {"rule": "mine.kept", "effect": "warn", "reason": "x"}`))
	root := t.TempDir()
	for i := range 10 {
		decision := e.Decide(t.Context(), shellEvent(root, fmt.Sprint("x", i)))
		isFull := strings.Contains(finding(decision, "engine.error").Reason, "past the limit of 8192")
		if isFull != (i >= 8) || finding(decision, "mine.kept").Rule == "" {
			t.Errorf("call %d: %+v", i, decision)
		}
	}
	for _, command := range []string{"forget", "x0"} {
		if decision := e.Decide(t.Context(), shellEvent(root, command)); decision.Effect != "warn" {
			t.Errorf("%s: %+v", command, decision)
		}
	}
}

func TestBadUpdatesAreReported(t *testing.T) {
	for update, says := range map[string]string{
		`"text"`:                                                              "is not one that evidence.put",
		`evidence.record("receipt", {})`:                                      "is not one that evidence.put",
		`{"op": "clear", "scope": "session"}`:                                 "is not one that evidence.put",
		`evidence.put("shared", "a", "b", 1)`:                                 "needs a scope",
		`evidence.drop("session", "", "")`:                                    "needs the name of a section",
		`evidence.put("session", "a", "", 1)`:                                 "needs a key",
		`evidence.add("session", "a", "b", "1")`:                              "must add a number",
		`evidence.add("session", "a", "b", 1e308)`:                            "must add a number",
		`object.union(evidence.put("agent", "a", "b", 1), {"doc": "read/a"})`: `has "doc"`,
		`evidence.put("call", "a", sprintf("%d", [n]), 1) if some n in numbers.range(0, 256)`: "more than 256 updates",
	} {
		decision := openLayers(t, moduleLayer(userRule), moduleLayer(stateHeader+"updates contains "+update)).Decide(t.Context(), readEvent(t.TempDir()))
		if !strings.Contains(finding(decision, "engine.error").Reason, says) || finding(decision, "user.no-reads").Effect != "deny" {
			t.Errorf("%s: %+v", update, decision)
		}
	}
}

func TestHelpersMayStillBeNamedUpdatesOrContext(t *testing.T) {
	e := openLayers(t, moduleLayer(header), moduleLayer(header+`
		context := {"name": "prod"}
		updates contains call if some call in input.shell.calls
		findings contains {"rule": "mine.x", "effect": "warn", "reason": context.name} if updates[_].program == "apt"`))
	if decision := e.Decide(t.Context(), shellEvent(t.TempDir(), "apt update")); len(decision.Findings) != 1 || decision.Effect != "warn" {
		t.Errorf("got %+v", decision)
	}
}

func TestALineJoinsTheBriefingOnly(t *testing.T) {
	e := openLayers(t, moduleLayer(header), moduleLayer(header+`context contains "Plan before\nyou apply."`))
	root := t.TempDir()
	start := e.Decide(t.Context(), engine.Event{Event: "session.start", Session: "s", Cwd: root})
	if start.Context != "The project policy of skillgate says:\n- Plan before you apply." {
		t.Errorf("the briefing is %q", start.Context)
	}
	if call := e.Decide(t.Context(), shellEvent(root, "ls")); call.Context != "" {
		t.Errorf("a call got %q", call.Context)
	}
}
