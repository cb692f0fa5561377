package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

func TestBothPathsReplyAlike(t *testing.T) {
	w := newWorld(t)
	ids := regexp.MustCompile(`\b[a-z0-9]{18,19}\b`)
	for _, call := range [][2]string{
		{"claude", w.payload("git status")}, {"claude", w.payload(guarded)}, {"claude", w.payload("echo " + strings.Repeat("é", 1<<20))},
		{"claude", ""}, {"claude", "{\x00"}, {"nobody", "{}"},
	} {
		fast, slow := w.run(call[1], "skillgate-hook", call[0]), w.run(call[1], "skillgate", "hook", call[0])
		if fast.Status != slow.Status ||
			ids.ReplaceAllString(fast.Stdout+fast.Stderr, "") != ids.ReplaceAllString(slow.Stdout+slow.Stderr, "") {
			t.Errorf("%.80q: resident %.300q, in-process %.300q", call, fast.Stdout+fast.Stderr, slow.Stdout+slow.Stderr)
		}
	}
	if got := w.engine().Requests; got != 6 {
		t.Errorf("the engine answered %d calls, want 6", got)
	}
}

func TestTwentyHooksStartOneEngine(t *testing.T) {
	w := newWorld(t)
	var hooks sync.WaitGroup
	for range 20 {
		hooks.Go(func() { w.wantDenied(true) })
	}
	hooks.Wait()
	if got := w.engine().Requests; got != 20 {
		t.Errorf("the engine answered %d calls, want 20", got)
	}
	w.wantRows(20)
	if reply := w.run("", "skillgate", "serve"); reply.Status != 1 || !strings.Contains(reply.Stderr, "already") {
		t.Errorf("a second engine: %+v", reply)
	}
}

func TestEditsAndVariablesApplyToTheNextCall(t *testing.T) {
	w := newWorld(t)
	pid := w.start()
	w.setPolicy(strings.Replace(guarding, "train", "other", 1))
	w.wantDenied(false)
	w.setPolicy(guarding)
	w.wantDenied(true)
	w.variables["SKILLGATE"] = "0"
	w.wantDenied(false)
	if w.engine().PID != pid {
		t.Error("another engine took over")
	}
}

func TestCrashedEngineIsReplacedAndRetryIsRecordedOnce(t *testing.T) {
	w := newWorld(t)
	pid := w.start()
	request := resident.Request{Kind: resident.KindHook, ID: "again", Host: "claude", Payload: []byte(w.payload(guarded))}
	first, err := w.place().Ask(request)
	w.must(err)
	process, err := os.FindProcess(pid)
	w.must(err)
	w.must(process.Kill())
	w.awaitEnd(pid)
	w.start()
	second, err := w.place().Ask(request)
	w.must(err)
	if third := w.run(w.payload(guarded), "skillgate", "hook", "--id", "again", "claude"); first != second || first != third {
		t.Errorf("replies differ: %+v, %+v, %+v", first, second, third)
	}
	w.wantRows(3)
}

func TestIdleEngineLeaves(t *testing.T) {
	w := newWorld(t)
	if reply := w.run("", "skillgate", "serve", "--idle", "20ms"); reply.Status != 0 || !strings.Contains(reply.Stdout, w.place().Socket) {
		t.Errorf("%+v", reply)
	}
	if _, err := os.Lstat(w.place().Socket); err == nil {
		t.Error("the socket is still there")
	}
}

// One engine serves all cases, each with its own home and project.
func TestAcceptanceThroughTheEngine(t *testing.T) {
	w := newWorld(t)
	w.start()
	checks, err := acceptance.LoadAgain("../../testdata/acceptance")
	w.must(err)
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			t.Parallel()
			c := acceptance.NewWorld(t, check)
			place, err := resident.Locate(executable(built, "skillgate"), c.Variables)
			if err != nil {
				t.Fatal(err)
			}
			place.Socket = w.place().Socket
			c.Play(func(e event.Event) (decision event.Decision) {
				e.Session += " " + c.Home
				payload, _ := json.Marshal(e)
				reply, err := place.Ask(resident.Request{Kind: resident.KindDecide, Payload: payload})
				if err != nil || json.Unmarshal([]byte(reply.Stdout), &decision) != nil {
					t.Fatalf("%+v: %v", reply, err)
				}
				return decision
			})
		})
	}
}

func TestDecideResident(t *testing.T) {
	w := newWorld(t)
	events := `{"event": "tool.before", "session": "s", "cwd": "` + w.project + `", "tool": {"kind": "shell", "command": "` + guarded + `"}}`
	reply := w.run("oops\n"+events, "skillgate", "decide", "--resident")
	if reply.Status != 2 || !strings.Contains(reply.Stdout, "event.invalid") || !strings.Contains(reply.Stdout, "action.unbound") || w.engine().Requests != 1 {
		t.Errorf("%+v", reply)
	}
}

func TestAPayloadPastTheLimitIsCalledTooLarge(t *testing.T) {
	w := newWorld(t)
	reply := w.run(strings.Repeat(" ", resident.MaxPayloadBytes+1<<20), "skillgate-hook", "claude")
	if reply.Status != 2 || !strings.Contains(reply.Stderr, "The event is too large") {
		t.Error(reply)
	}
}
