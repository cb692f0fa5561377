package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/evidence"
)

var testedFirst = fstest.MapFS{"policy.json": {Data: []byte(
	`{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check"}]}]}`,
)}}

func open(t *testing.T, options engine.Options) *engine.Engine {
	e, err := engine.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

// run sends a command, and its success if it is let through.
func run(t *testing.T, e *engine.Engine, session, dir, command string) engine.Effect {
	event := engine.Event{Event: engine.ToolBefore, Session: session, Cwd: dir, Tool: &engine.Tool{Kind: engine.KindShell, Command: command}}
	effect := e.Decide(t.Context(), event).Effect
	if !effect.Stops() {
		event.Event, event.Result = engine.ToolAfter, &engine.Result{OK: new(true)}
		e.Decide(t.Context(), event)
	}
	return effect
}

func TestSessionsInManyGoroutinesKeepTheirOwnEvidence(t *testing.T) {
	e, dir := open(t, engine.Options{Project: testedFirst}), t.TempDir()
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			session, want := fmt.Sprint(i), engine.Deny
			if i%2 == 0 {
				run(t, e, session, dir, "make check")
				want = engine.Allow
			}
			if got := run(t, e, session, dir, "git push"); got != want {
				t.Errorf("session %d: got %s, want %s", i, got, want)
			}
		})
	}
	group.Wait()
}

func TestAStoreOnDiskOutlivesItsEngineAndTheClockIsTheCallers(t *testing.T) {
	state, dir, now := t.TempDir(), t.TempDir(), time.Now()
	for _, step := range []struct {
		command string
		after   time.Duration
		want    engine.Effect
	}{{"make check", 0, engine.Allow}, {"git push", time.Minute, engine.Allow}, {"git push", time.Hour, engine.Deny}} {
		store, err := evidence.Open(t.Context(), state)
		if err != nil {
			t.Fatal(err)
		}
		e := open(t, engine.Options{User: testedFirst, Store: store, Clock: func() time.Time { return now.Add(step.after) }})
		if got := run(t, e, "s", dir, step.command); got != step.want {
			t.Errorf("%+v: got %s", step, got)
		}
		if err := store.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheEnvironmentIsReadOnlyWhenAskedFor(t *testing.T) {
	config := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", config)
	if err := os.CopyFS(filepath.Join(config, "skillgate"), testedFirst); err != nil {
		t.Fatal(err)
	}
	for asked, want := range map[bool]engine.Effect{false: engine.Allow, true: engine.Deny} {
		if got := run(t, open(t, engine.Options{UseEnvironment: asked}), "s", t.TempDir(), "git push"); got != want {
			t.Errorf("asked %v: got %s", asked, got)
		}
	}
}
