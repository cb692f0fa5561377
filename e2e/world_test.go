//go:build e2e

// Package e2e drives the hosts' real binaries against a scripted model. Run it with .ci/e2e.
package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// .ci/e2e sets these: the folder with skillgate's binaries, and the hosts' node_modules.
var (
	binaries = os.Getenv("E2E_BIN")
	modules  = os.Getenv("E2E_MODULES")
)

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	reachesOut := slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 })
	if err != nil || reachesOut || binaries == "" || modules == "" {
		fmt.Fprintln(os.Stderr, "these tests start real agents, and run only through .ci/e2e, which cuts off the network")
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// world is a scratch home with a git project in it.
type world struct {
	t                   *testing.T
	home, project, temp string
	// env is added to that of every program.
	env []string
	// etc, if set, is a folder whose files every program also sees in /etc.
	etc string
}

func newWorld(t *testing.T, files map[string]string) *world {
	// The hosts' sandboxes leave /tmp writable, which a real home is not.
	root, err := os.MkdirTemp("/var/tmp", "e2e")
	if err != nil {
		t.Fatal(err)
	}
	// A resident engine may still be writing, which would fail the cleanup of t.TempDir.
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	w := &world{t: t, home: root + "/home", project: root + "/home/project", temp: root + "/tmp"}
	w.write(w.temp+"/.keep", "")
	w.write(".keep", "")
	w.write(w.home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	for name, content := range files {
		w.write(name, content)
	}
	w.run(nil, "git", "init", "-q")
	return w
}

// path takes an absolute path, or one in the project.
func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.project, name)
}

func (w *world) write(name, content string) {
	w.t.Helper()
	if err := os.MkdirAll(filepath.Dir(w.path(name)), 0o755); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(w.path(name), []byte(content), 0o755); err != nil {
		w.t.Fatal(err)
	}
}

// wantFile checks a side effect. An empty want means that the file must not exist.
func (w *world) wantFile(name, want string) {
	w.t.Helper()
	got, err := os.ReadFile(w.path(name))
	if string(got) != want || (want == "" && err == nil) {
		w.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

// patience ends a program that hangs. No test depends on it.
const patience = 10 * time.Minute

// command is a program in the project, with an environment that holds nothing of this machine's user.
func (w *world) command(env []string, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	w.t.Cleanup(cancel)
	if w.etc != "" {
		const overlay = `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`
		program, args = "unshare", append([]string{"--mount", "sh", "-c", overlay, w.etc, program}, args...)
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.WaitDelay = w.project, 5*time.Second
	command.Env = slices.Concat([]string{"PATH=" + w.project + "/bin:" + binaries + ":/usr/bin:/bin", "SHELL=/bin/bash", "HOME=" + w.home, "TMPDIR=" + w.temp}, w.env, env)
	return command
}

// run gives a program's standard output.
func (w *world) run(env []string, program string, args ...string) string {
	w.t.Helper()
	var complaints strings.Builder
	command := w.command(env, program, args...)
	command.Stderr = &complaints
	output, err := command.Output()
	// A host may leave a child behind that holds its output open.
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		w.t.Fatalf("%s %v: %v\n%s%s", program, args, err, output, &complaints)
	}
	return string(output)
}

func (w *world) skillgate(args ...string) string {
	w.t.Helper()
	return w.run(nil, filepath.Join(binaries, "skillgate"), args...)
}

// entries decodes the latest session's rows of the ledger.
func (w *world) entries() (found []input.Entry) {
	ctx := w.t.Context()
	s, err := store.OpenSQLite(ctx, w.home+"/.local/state/skillgate")
	if err != nil {
		w.t.Fatal(err)
	}
	defer s.Close()
	session, _ := s.LatestSession(ctx, w.project)
	rows, err := s.SessionRows(ctx, session, 0, 1000)
	if err != nil {
		w.t.Fatal(err)
	}
	for _, row := range rows {
		var entry input.Entry
		_ = json.Unmarshal(row.Body, &entry)
		found = append(found, entry)
	}
	return found
}

// records decodes the latest session's records of one stage.
func records[T any](w *world, stage string) (found []T) {
	for _, entry := range w.entries() {
		for _, record := range entry.Records {
			var head struct{ Stage string }
			var value T
			if json.Unmarshal(record, &head) == nil && head.Stage == stage && json.Unmarshal(record, &value) == nil {
				found = append(found, value)
			}
		}
	}
	return found
}
