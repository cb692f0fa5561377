package core_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// project is a scratch project with a store of its own on disk.
type project struct {
	t          *testing.T
	root, home string
	engine     *core.Engine
}

func newProject(t *testing.T, policy string) *project {
	p := &project{t: t, root: t.TempDir(), home: t.TempDir()}
	if err := os.Mkdir(filepath.Join(p.root, ".skillgate"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(p.root, ".skillgate", "policy.json"), []byte(policy), 0o644); err != nil {
		t.Fatal(err)
	}
	p.engine = p.open()
	return p
}

// open gives another engine on the same store, as another process would have.
func (p *project) open() *core.Engine {
	s, err := store.OpenSQLite(p.t.Context(), p.home)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = s.Close() })
	engine, err := core.New(s, time.Now)
	if err != nil {
		p.t.Fatal(err)
	}
	return engine
}

func (p *project) request(name event.Name, call, command string) core.Request {
	e := event.Event{Event: name, Session: "s", Cwd: p.root, Call: call, Tool: &event.Tool{Kind: event.KindShell, Name: "Bash", Command: command}}
	if name == event.ToolAfter {
		e.Result = &event.Result{OK: new(true)}
	}
	return core.Request{Event: e, Environment: core.Environment{Variables: settings.Variables{"HOME": p.home, "SKILLGATE_DEADLINE_MS": "120000"}}}
}

func (p *project) want(effect event.Effect, request core.Request) event.Decision {
	p.t.Helper()
	decision := p.engine.Decide(p.t.Context(), request).Decision
	if decision.Effect != effect {
		p.t.Fatalf("%s %+v: want %s, got %+v", request.Event.Event, request.Event.Tool, effect, decision)
	}
	return decision
}

func (p *project) rows() []store.Row {
	rows, err := p.engine.Store().SessionRows(p.t.Context(), "s", 0, 1000)
	if err != nil {
		p.t.Fatal(err)
	}
	return rows
}

const checkFirst = `{"version": 1, "rules": [
	{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check"}]},
	{"id": "no", "when": {"command": ["forbidden"]}},
	{"id": "few", "when": {"command": ["deploy"]}, "require": [{"atMost": 7}]}]}`

func TestARewrittenCallPairsWithoutItsStatus(t *testing.T) {
	p := newProject(t, checkFirst)
	p.want(event.Allow, p.request(event.ToolBefore, "c", "make check"))
	in := p.engine.Decide(t.Context(), p.request(event.ToolAfter, "c", "quietly make check")).Input
	if len(in.Evidence.Call) == 0 || !in.Result.Rewritten || in.Result.OK != nil {
		t.Errorf("the call's evidence is %v, and the result %+v", in.Evidence.Call, in.Result)
	}
}

func TestOnlyThePairedFirstResultGivesEvidence(t *testing.T) {
	p := newProject(t, checkFirst)
	push := p.request(event.ToolBefore, "push", "git push")

	p.want(event.Allow, p.request(event.ToolAfter, "unpaired", "make check"))
	p.want(event.Deny, p.request(event.ToolBefore, "denied", "forbidden && make check"))
	p.want(event.Allow, p.request(event.ToolAfter, "denied", "forbidden && make check"))
	p.want(event.Allow, p.request(event.ToolBefore, "swapped", "make check"))
	p.want(event.Allow, p.request(event.ToolAfter, "swapped", "true"))
	p.want(event.Allow, p.request(event.ToolBefore, "reused", "make check"))
	p.want(event.Allow, p.request(event.ToolBefore, "reused", "true"))
	p.want(event.Allow, p.request(event.ToolAfter, "reused", ""))
	p.want(event.Allow, p.request(event.ToolBefore, "repeated", "make check"))
	failed := p.request(event.ToolAfter, "repeated", "make check")
	failed.Event.Result.OK = new(false)
	p.want(event.Allow, failed)
	p.want(event.Allow, p.request(event.ToolAfter, "repeated", "make check"))
	p.want(event.Deny, push)

	// Without ids, equal calls pair.
	p.want(event.Allow, p.request(event.ToolBefore, "", "make check"))
	p.want(event.Allow, p.request(event.ToolAfter, "", "make check"))
	p.want(event.Allow, push)
}

func TestABackgroundCheckCountsWhenItEnds(t *testing.T) {
	p := newProject(t, checkFirst)
	p.want(event.Allow, p.request(event.ToolBefore, "c", "make check"))
	started := p.request(event.ToolAfter, "c", "make check")
	started.Event.Tool.Background = true
	p.want(event.Allow, started)
	p.want(event.Deny, p.request(event.ToolBefore, "push", "git push"))
	p.want(event.Allow, p.request(event.ToolAfter, "c", ""))
	p.want(event.Allow, p.request(event.ToolBefore, "push", "git push"))
}

func TestManyEnginesKeepOneCountAndOneChain(t *testing.T) {
	const calls = 48
	p := newProject(t, checkFirst)
	engines := []*core.Engine{p.engine, p.open(), p.open(), p.open()}
	var allowed atomic.Int32
	var group sync.WaitGroup
	for i := range calls {
		group.Go(func() {
			outcome := engines[i%len(engines)].Decide(t.Context(), p.request(event.ToolBefore, fmt.Sprint(i), "deploy"))
			if outcome.Failure != nil {
				t.Error(outcome.Failure.Cause)
			} else if outcome.Decision.Effect == event.Allow {
				allowed.Add(1)
			}
		})
	}
	group.Wait()
	rows := p.rows()
	if allowed.Load() != 7 || len(rows) != calls {
		t.Errorf("%d calls were let through and %d recorded, want 7 and %d", allowed.Load(), len(rows), calls)
	}
	previous := ""
	for _, row := range rows {
		if row.Previous != previous || row.Hash != row.ComputeHash() {
			t.Fatalf("the chain breaks at row %d", row.Seq)
		}
		previous = row.Hash
	}
}

func TestARetryIsRecordedOnce(t *testing.T) {
	p := newProject(t, `{"version": 1, "rules": [{"id": "once", "when": {"command": ["deploy"]}, "require": [{"atMost": 1}]}]}`)
	request := p.request(event.ToolBefore, "c", "deploy")
	request.ID = "retried"
	p.want(event.Allow, request)
	p.want(event.Allow, request)
	if rows := p.rows(); len(rows) != 1 {
		t.Errorf("%d rows, want 1", len(rows))
	}
}

func TestADryRunRecordsNothing(t *testing.T) {
	p := newProject(t, checkFirst)
	request := p.request(event.ToolBefore, "c", "git push")
	request.DryRun = true
	if p.want(event.Deny, request); len(p.rows()) != 0 {
		t.Error("it was recorded")
	}
}

func TestARowHoldsTheRedactedInputAndTheDigests(t *testing.T) {
	p := newProject(t, checkFirst)
	p.want(event.Allow, p.request(event.ToolBefore, "c", "login --password hunter2hunter2 example.com"))
	body := p.rows()[0].Body
	var entry input.Entry
	var in input.Input
	if json.Unmarshal(body, &entry) != nil || json.Unmarshal(entry.Input, &in) != nil {
		t.Fatalf("the row is %s", body)
	}
	if !entry.Redacted || bytes.Contains(body, []byte("hunter2")) || in.Tool.Command != "login --password [redacted] example.com" {
		t.Errorf("the row is %s", body)
	}
	for _, digest := range []string{entry.Bundle, in.Layers[0].Digest} {
		if blob, err := p.engine.Store().Blob(t.Context(), digest); store.Digest(blob) != digest {
			t.Errorf("the blob %s is not in the store: %v", digest, err)
		}
	}
}

func TestFailuresDenyWhatCanChangeThings(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, fail := range map[string]func(*project) context.Context{
		"a closed store":      func(p *project) context.Context { _ = p.engine.Store().Close(); return t.Context() },
		"a cancelled context": func(*project) context.Context { return cancelled },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, checkFirst)
			p.want(event.Allow, p.request(event.ToolBefore, "c", "make check"))
			ctx := fail(p)
			read := p.request(event.ToolBefore, "r", "")
			read.Event.Tool = &event.Tool{Kind: event.KindRead, Path: "a"}
			for _, c := range []struct {
				request core.Request
				want    event.Effect
			}{{p.request(event.ToolBefore, "x", "ls"), event.Deny}, {read, event.Warn}, {p.request(event.ToolAfter, "c", "make check"), event.Warn}} {
				if got := p.engine.Decide(ctx, c.request).Decision; got.Effect != c.want || got.Findings[0].Rule != core.RuleEngineError {
					t.Errorf("want %s, got %+v", c.want, got)
				}
			}
			p.engine = p.open()
			p.want(event.Deny, p.request(event.ToolBefore, "push", "git push"))
		})
	}
}

func TestMalformedEventsNameTheirCause(t *testing.T) {
	p := newProject(t, checkFirst)
	for cause, spoil := range map[string]func(*event.Event){
		`"session" is missing`:      func(e *event.Event) { e.Session = "" },
		"not an absolute path":      func(e *event.Event) { e.Cwd = "here" },
		"not a known event":         func(e *event.Event) { e.Event = "control" },
		`"tool" is missing`:         func(e *event.Event) { e.Tool = nil },
		`"tool.command" is missing`: func(e *event.Event) { e.Tool.Command = "" },
		`"tool.kind" is "Shell"`:    func(e *event.Event) { e.Tool.Kind = "Shell" },
		`"agent.id" is missing`:     func(e *event.Event) { e.Agent = &event.Agent{Type: "a"} },
	} {
		request := p.request(event.ToolBefore, "c", "ls")
		spoil(&request.Event)
		if finding := p.want(event.Deny, request).Findings[0]; finding.Rule != core.RuleEventInvalid || !strings.Contains(finding.Reason, cause) {
			t.Errorf("want %q, got %+v", cause, finding)
		}
	}
}

func TestACommandPastALimitIsRefused(t *testing.T) {
	p := newProject(t, checkFirst)
	for cause, command := range map[string]string{
		"nests deeper": strings.Repeat("(", 2_000_000), "levels": strings.Repeat("echo $(", 300) + strings.Repeat(")", 300), "calls": strings.Repeat("a;", 30_000),
	} {
		if finding := p.want(event.Deny, p.request(event.ToolBefore, "c", command)).Findings[0]; !strings.Contains(finding.Reason, cause) {
			t.Errorf("want %q, got %+v", cause, finding)
		}
	}
}

func TestTheSessionsSwitchCoversFailures(t *testing.T) {
	p := newProject(t, checkFirst)
	tooDeep := p.request(event.ToolBefore, "deep", strings.Repeat("$(", 500)+strings.Repeat(")", 500))
	malformed := p.request(event.ToolBefore, "empty", "")
	for action, want := range map[string]event.Effect{"off": event.Allow, "on": event.Deny} {
		control := p.request(event.ToolBefore, "", "")
		control.Control = &input.Control{Action: action, Session: true}
		p.want(event.Allow, control)
		p.want(want, tooDeep)
		p.want(want, malformed)
		other := tooDeep
		other.Event.Session = "other"
		p.want(event.Deny, other)
	}
}
