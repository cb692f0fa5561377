package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
	"github.com/skillgate-dev/skillgate/internal/serve/resident/server"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// built holds both programs.
var built string

func TestMain(m *testing.M) {
	// Under Wine there is no Go to build them with.
	built = os.Getenv("TEST_BUILT_PROGRAMS")
	if built != "" {
		m.Run()
		return
	}
	var err error
	if built, err = os.MkdirTemp("", "bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(built)
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", built, ".", "../skillgate").CombinedOutput(); err != nil {
		panic(string(out))
	}
	m.Run()
}

func executable(dir, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, name)
}

const (
	guarding = `{"version": 1, "protect": ["train.py"]}`
	guarded  = "python train.py"
)

// world is a scratch home with a project. Any engine that it starts is stopped with the test.
type world struct {
	*testing.T
	bin, home, project string
	variables          settings.Variables
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	home, err := os.MkdirTemp("", "h") // A test's own folder has too long a name for a socket.
	w := &world{T: t, bin: built, home: paths.Real(home), project: paths.Real(home) + "/project"}
	w.must(err)
	w.variables = settings.Variables{"HOME": w.home, "SKILLGATE_HOME": w.home + "/state"}
	w.must(os.MkdirAll(w.project+"/.skillgate", 0o700))
	w.setPolicy(guarding)
	t.Cleanup(func() {
		w.run("", "skillgate", "serve", "--stop")
		w.must(os.RemoveAll(home))
	})
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) setPolicy(text string) {
	w.must(os.WriteFile(w.project+"/.skillgate/policy.json", []byte(text), 0o600))
}

func (w *world) command(input, program string, args ...string) *exec.Cmd {
	command := exec.Command(executable(w.bin, program), args...)
	command.Dir, command.Stdin = w.project, strings.NewReader(input)
	for name, value := range w.variables {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// run reads the program's output to its end, so it would hang if an engine held on to it.
func (w *world) run(input, program string, args ...string) resident.Reply {
	var stdout, stderr bytes.Buffer
	command := w.command(input, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		w.Error(err)
	}
	return resident.Reply{Stdout: stdout.String(), Stderr: stderr.String(), Status: command.ProcessState.ExitCode()}
}

func (w *world) payload(command string) string {
	return fmt.Sprintf(`{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`, w.project, command)
}

func (w *world) wantDenied(want bool) {
	w.Helper()
	reply := w.run(w.payload(guarded), "skillgate-hook", "claude")
	if reply.Status != 0 || strings.Contains(reply.Stdout, "action.unbound") != want {
		w.Errorf("denied should be %v: %+v", want, reply)
	}
}

// engine gives the zero Status if none runs.
func (w *world) engine() (status server.Status) {
	if reply, err := w.place().Ask(resident.Request{Kind: resident.KindStatus}); err == nil {
		w.must(json.Unmarshal([]byte(reply.Stdout), &status))
	}
	return status
}

func (w *world) place() *resident.Engine {
	place, err := resident.Locate(executable(w.bin, "skillgate"), w.variables)
	w.must(err)
	return place
}

func (w *world) wantRows(want int) {
	w.Helper()
	s, err := store.OpenSQLite(w.Context(), w.variables.StateDir())
	w.must(err)
	defer s.Close()
	if rows, err := s.SessionRows(w.Context(), "s", 0, 100); err != nil || len(rows) != want {
		w.Errorf("%d rows, want %d: %v", len(rows), want, err)
	}
}

func (w *world) awaitEnd(pid int) {
	w.Helper()
	for giveUp := time.Now().Add(30 * time.Second); server.IsAlive(pid); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(giveUp) {
			w.Fatalf("process %d is still there", pid)
		}
	}
}

// start gives the process of the engine that a first call starts.
func (w *world) start() (pid int) {
	w.Helper()
	w.wantDenied(true)
	if pid = w.engine().PID; pid == 0 {
		w.Fatal("no engine runs")
	}
	return pid
}
