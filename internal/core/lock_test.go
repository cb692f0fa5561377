package core_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const mandatory = `{"version": 2, "locked": true, "maxWaiver": "2h", "rules": [
	{"id": "no-force", "when": {"command": ["git push --force"]}},
	{"id": "linted", "when": {"command": ["release"]}, "require": [{"passed": "make lint"}]},
	{"id": "no", "when": {"command": ["banned"]}}]}`

// fleet is a project on a machine that has a system layer.
type fleet struct {
	*project
	system    fstest.MapFS
	variables settings.Variables
}

func newFleet(t *testing.T, system string) *fleet {
	return &fleet{newProject(t, checkFirst), fstest.MapFS{"policy.json": {Data: []byte(system)}}, settings.Variables{}}
}

func (f *fleet) event(name event.Name, command string) core.Request {
	request := f.request(name, command, command)
	request.Environment.Layers = map[string]fs.FS{"system": f.system}
	maps.Copy(request.Environment.Variables, f.variables)
	return request
}

func (f *fleet) shell(effect event.Effect, command string) event.Decision {
	f.t.Helper()
	return f.want(effect, f.event(event.ToolBefore, command))
}

func (f *fleet) control(control input.Control, ago time.Duration) *core.Outcome {
	request := f.event(event.ToolBefore, "")
	request.Event.Tool, request.Event.Time, request.Control = nil, time.Now().Add(-ago), &control
	return f.engine.Decide(f.t.Context(), request)
}

func (f *fleet) waive(effect event.Effect, rule string, length time.Duration, owners ...string) {
	f.t.Helper()
	got := f.control(input.Control{Action: "waive", Rule: rule, Owners: owners, Until: time.Now().Add(length).UnixMilli()}, 0).Decision
	if got.Effect != effect {
		f.t.Fatalf("waive %s for %s: %+v", rule, length, got)
	}
}

func says(t *testing.T, decision event.Decision, words string) {
	t.Helper()
	if !slices.ContainsFunc(decision.Findings, func(f event.Finding) bool { return strings.Contains(f.Rule+f.Muted+f.Reason+f.Fix, words) }) {
		t.Errorf("no finding has %q: %+v", words, decision)
	}
}

func touch(t *testing.T, file string) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestNoSwitchLiftsALock(t *testing.T) {
	for name, switchOff := range map[string]func(*fleet){
		"variable":          func(f *fleet) { f.variables["SKILLGATE"] = "0" },
		"plugin's variable": func(f *fleet) { f.variables["DSH_SKILL_GATE"] = "0" },
		"file":              func(f *fleet) { touch(f.t, settings.Variables{"HOME": f.home}.OffFile()) },
		"plugin's file":     func(f *fleet) { touch(f.t, settings.Variables{"HOME": f.home}.PluginOffFile()) },
		"session":           func(f *fleet) { f.control(input.Control{Action: "off", Session: true}, 0) },
		"no time":           func(f *fleet) { f.variables["SKILLGATE"], f.variables["SKILLGATE_DEADLINE_MS"] = "0", "1" },
		"broken layer": func(f *fleet) {
			f.shell(event.Allow, "ls")
			f.variables["SKILLGATE"], f.system["policy.json"].Data = "0", []byte("{")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, mandatory)
			switchOff(f)
			says(t, f.shell(event.Deny, "git push -f"), "is locked")
			f.shell(event.Allow, "forbidden && git push")
			f.shell(event.Deny, "release")
			f.shell(event.Allow, "make lint")
			f.want(event.Allow, f.event(event.ToolAfter, "make lint"))
			f.shell(event.Allow, "release")
		})
	}
}

func TestWaiversUnderALock(t *testing.T) {
	f := newFleet(t, `{"version": 2}`)
	for rule, ago := range map[string]time.Duration{"rule.no-force": 0, "rule.tested": 3 * time.Hour, "rule.no": time.Hour} {
		f.control(input.Control{Action: "waive", Rule: rule, Until: time.Now().AddDate(10, 0, 0).UnixMilli()}, ago)
	}
	f.shell(event.Allow, "git push")
	f.system["policy.json"].Data = []byte(mandatory)
	f.shell(event.Deny, "git push")
	f.shell(event.Allow, "forbidden")
	says(t, f.shell(event.Deny, "banned"), "the waiver does not lift this")

	f.waive(event.Deny, "rule.no-force", time.Minute, "system")
	f.waive(event.Allow, "rule.no-force", 0, "system")
	f.waive(event.Deny, "rule.tested", 3*time.Hour, "project")
	f.shell(event.Deny, "git push")
	f.waive(event.Allow, "rule.tested", time.Hour, "project")
	f.shell(event.Allow, "git push")
	f.shell(event.Deny, "git push -f")
}

func TestALayerOnDiskBelowTheSystemsCannotLock(t *testing.T) {
	p := newProject(t, mandatory)
	request := p.request(event.ToolBefore, "c", "git push -f")
	request.Environment.Variables["SKILLGATE"] = "0"
	p.want(event.Allow, request)
}

func TestTheWayOutOfAFailure(t *testing.T) {
	tooDeep := strings.Repeat("$(", 5000) + "ls" + strings.Repeat(")", 5000)
	f := newFleet(t, mandatory)
	f.variables["SKILLGATE"] = "0"
	says(t, f.shell(event.Deny, tooDeep), "skillgate waive engine.error")
	f.waive(event.Deny, "engine.error", 90*time.Minute, "")
	f.waive(event.Allow, "engine.error", time.Minute, "")
	delete(f.variables, "SKILLGATE")
	passed := f.shell(event.Allow, tooDeep)
	says(t, passed, "waived")
	if rows := f.rows(); rows[len(rows)-1].ID != passed.ID {
		t.Error("the call is not on the record")
	}
	f.variables["SKILLGATE_DEADLINE_MS"] = "1"
	f.shell(event.Deny, "git push -f")

	malformed := f.event(event.ToolBefore, "ls")
	malformed.Event.Cwd, malformed.Environment.Variables["SKILLGATE"] = "", "0"
	says(t, f.want(event.Deny, malformed), "skillgate waive event.invalid")
	clear(f.variables)
	f.waive(event.Allow, "event.invalid", time.Minute, "")
	f.want(event.Allow, malformed)
}

func TestWithoutAStoreALockHoldsAndTheRecordComesLater(t *testing.T) {
	f := newFleet(t, mandatory)
	fail := func(command string) *core.Outcome {
		return core.Fail(t.Context(), f.event(event.ToolBefore, command), input.Failure{Rule: core.RuleEngineError, Cause: "no store"})
	}
	says(t, fail("ls").Decision, "`skillgate off`")
	f.variables["SKILLGATE"] = "0"
	for command, want := range map[string]event.Effect{"ls": event.Allow, "git push -f": event.Deny, "release": event.Deny} {
		if got := fail(command); got.Decision.Effect != want || !got.RecordedLater {
			t.Errorf("%s: %+v", command, got)
		}
	}
	for range 50 {
		f.control(input.Control{Action: "on"}, 0)
	}
	calls := slices.DeleteFunc(f.rows(), func(row store.Row) bool { return row.Event != string(event.ToolBefore) })
	if len(calls) != 3 {
		t.Errorf("%d calls are on the record", len(calls))
	}
}

func TestNothingWaitsForALockedStoreWhileOff(t *testing.T) {
	t.Parallel()
	f := newFleet(t, mandatory)
	f.shell(event.Allow, "make lint")
	f.want(event.Allow, f.event(event.ToolAfter, "make lint"))
	f.control(input.Control{Action: "off", Session: true}, 0)
	other, err := sql.Open("sqlite", f.engine.Store().Location())
	if err == nil {
		defer other.Close()
		_, err = other.ExecContext(t.Context(), "BEGIN IMMEDIATE")
	}
	if err != nil {
		t.Fatal(err)
	}
	f.variables["SKILLGATE_DEADLINE_MS"] = "30000"
	for command, want := range map[string]event.Effect{"release": event.Allow, "git push -f": event.Deny} {
		got := f.engine.Decide(t.Context(), f.event(event.ToolBefore, command))
		if got.Decision.Effect != want || !got.RecordedLater || !strings.Contains(got.Failure.Cause, "nothing waits") {
			t.Errorf("%s: %+v, %+v", command, got.Decision, got.Failure)
		}
	}
}

func TestNothingWaitsForASlowFactWhileOff(t *testing.T) {
	t.Parallel()
	f := newFleet(t, `{"version": 2}`)
	f.system["slow.rego"] = &fstest.MapFile{Data: []byte(`package skillgate.rules.slow

needs contains {"kind": "host", "name": "slow"}

findings contains {"rule": "slow", "effect": "deny", "reason": "No."} if input.facts
`)}
	request := f.event(event.ToolBefore, "ls")
	request.Environment.Variables["SKILLGATE_DEADLINE_MS"] = "30000"
	request.Environment.Providers = map[string]facts.Provider{"slow": func(ctx context.Context, _ event.Event, _ json.RawMessage) (any, error) {
		// The user switches the gates off while the hook waits.
		touch(t, request.Environment.Variables.OffFile())
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	got := f.engine.Decide(t.Context(), request)
	if got.Decision.Effect != event.Allow || got.Failure == nil || !strings.Contains(got.Failure.Cause, "nothing waits") {
		t.Errorf("%+v, %+v", got.Decision, got.Failure)
	}
}

func TestAnObservingSystemLayerCoversTheBuiltInGates(t *testing.T) {
	f := newFleet(t, `{"version": 2, "locked": true, "mode": "observe", "rules": [
		{"id": "a", "when": {"command": ["watched"]}}, {"id": "b", "when": {"command": ["banned"]}, "mode": "enforce"}]}`)
	says(t, f.shell(event.Allow, "skillgate off"), "observe")
	says(t, f.shell(event.Allow, "watched"), "observe")
	f.shell(event.Deny, "forbidden")
	f.variables["SKILLGATE"] = "0"
	f.shell(event.Deny, "banned")

	f = newFleet(t, `{"version": 2, "mode": "observe"}`)
	fail := func() event.Effect {
		return core.Fail(t.Context(), f.event(event.ToolBefore, "ls"), input.Failure{Rule: core.RuleEngineError, Cause: "no store"}).Decision.Effect
	}
	enforced := fail()
	if err := os.RemoveAll(filepath.Join(f.root, ".skillgate")); err != nil || enforced != event.Deny || fail() != event.Allow {
		t.Errorf("a failure should deny only while some layer enforces: %s, then %s (%v)", enforced, fail(), err)
	}
}
