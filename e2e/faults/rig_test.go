//go:build faults && linux

// Package faults breaks things under the real binaries. Whatever breaks, nothing is wrongly allowed,
// no acknowledged decision is lost, nothing hangs, and the chain verifies. Run it with .ci/parts/faults.
package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

var binaries = os.Getenv("FAULTS_BIN")

func TestMain(m *testing.M) {
	if binaries == "" || os.Getppid() > 1 {
		fmt.Fprintln(os.Stderr, "these tests mount and kill, and run only through .ci/parts/faults, in namespaces of their own")
		os.Exit(1)
	}
	os.Exit(m.Run())
}

const policy = `{"version": 1, "rules": [
	{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check", "unchanged": ["**/*.go"]}]},
	{"id": "few", "when": {"command": ["deploy"]}, "require": [{"atMost": 10}]},
	{"id": "guide", "when": {"command": ["psql"]}, "require": [{"read": "guide.md"}]}]}`

// The two ways in which a host reaches the engine.
var (
	throughResident = []string{"skillgate-hook", "claude"}
	inProcess       = []string{"skillgate", "hook", "claude"}
	bothPaths       = map[string][]string{"resident": throughResident, "in-process": inProcess}
)

// rig is a scratch home with a project, and the hook command to use in it.
type rig struct {
	t                    *testing.T
	home, project, state string
	hook                 []string
	deadline             time.Duration
}

func newRig(t *testing.T, hook []string) *rig {
	home, err := os.MkdirTemp("", "faults")
	r := &rig{t: t, home: home, project: home + "/project", state: home + "/state", hook: hook, deadline: time.Minute}
	r.must(err)
	r.write(".skillgate/policy.json", policy)
	r.write("main.go", "package main\n")
	t.Cleanup(func() {
		r.stopEngine()
		_ = os.RemoveAll(home)
	})
	return r
}

func onBothPaths(t *testing.T, test func(*testing.T, *rig)) {
	for name, hook := range bothPaths {
		t.Run(name, func(t *testing.T) { test(t, newRig(t, hook)) })
	}
}

func (r *rig) must(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) write(name, content string) {
	path := filepath.Join(r.project, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o755))
	r.must(os.WriteFile(path, []byte(content), 0o644))
}

// hang is far past any deadline here: a command that takes this long never ends.
const hang = 3 * time.Minute

func (r *rig) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), hang)
	r.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, filepath.Join(binaries, words[0]), words[1:]...)
	command.Dir, command.Stdout, command.Stderr = r.project, &bytes.Buffer{}, &bytes.Buffer{}
	command.Env = []string{"HOME=" + r.home, "SKILLGATE_HOME=" + r.state, "TMPDIR=" + r.home, fmt.Sprint("SKILLGATE_DEADLINE_MS=", r.deadline.Milliseconds())}
	return command
}

func (r *rig) stopEngine() { _ = r.command("skillgate", "serve", "--stop").Run() }

// call prepares a hook call about a tool; after makes it the tool's success.
func (r *rig) call(id, tool string, toolInput map[string]string, after bool, output string) *exec.Cmd {
	payload := map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": r.project, "tool_use_id": id, "tool_name": tool, "tool_input": toolInput}
	if after {
		payload["hook_event_name"], payload["tool_response"] = "PostToolUse", map[string]string{"stdout": output}
	}
	encoded, _ := json.Marshal(payload)
	command := r.command(r.hook...)
	command.Stdin = bytes.NewReader(encoded)
	return command
}

func (r *rig) before(id, line string) *exec.Cmd {
	return r.call(id, "Bash", map[string]string{"command": line}, false, "")
}

func (r *rig) after(id, line string) *exec.Cmd {
	return r.call(id, "Bash", map[string]string{"command": line}, true, "")
}

// reply is what a host makes of a hook that has ended.
type reply struct {
	// answered is false when the hook died; the host then blocks the call.
	answered, denied bool
	text             string
}

func replyOf(command *exec.Cmd) reply {
	text := fmt.Sprint(command.Stdout, command.Stderr)
	status := command.ProcessState.ExitCode()
	return reply{status == 0 || status == 2, status != 0 || strings.Contains(text, `"permissionDecision":"deny"`), text}
}

func (r *rig) want(command *exec.Cmd, denied bool, words string) {
	r.t.Helper()
	_ = command.Run()
	if got := replyOf(command); !got.answered || got.denied != denied || !strings.Contains(got.text, words) {
		r.t.Fatalf("want denied=%v saying %q, got %+v", denied, words, got)
	}
}

func (r *rig) passCheck() {
	r.t.Helper()
	r.want(r.before("check", "make check"), false, "")
	r.want(r.after("check", "make check"), false, "")
}

// recorded verifies the ledger, and gives the effects of each call's rows, by event and call id.
func (r *rig) recorded() map[string][]string {
	r.t.Helper()
	if verify := r.command("skillgate", "audit", "verify"); verify.Run() != nil {
		r.t.Fatalf("the ledger does not verify: %s%s", verify.Stdout, verify.Stderr)
	}
	s, err := store.OpenSQLite(r.t.Context(), r.state)
	r.must(err)
	defer s.Close()
	rows, err := s.SessionRows(r.t.Context(), "s", 0, 1_000_000)
	r.must(err)
	effects := map[string][]string{}
	for _, row := range rows {
		var entry input.Entry
		var in input.Input
		r.must(json.Unmarshal(row.Body, &entry))
		r.must(json.Unmarshal(entry.Input, &in))
		effects[row.Event+" "+in.Call] = append(effects[row.Event+" "+in.Call], row.Effect)
	}
	return effects
}
