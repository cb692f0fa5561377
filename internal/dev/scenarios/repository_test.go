// Package scenarios plays sessions against real git. testdata/git/README.md describes the cases.
package scenarios

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// The sessions make much garbage beside a small heap.
func init() { debug.SetGCPercent(400) }

const defaultPolicy = `{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"]},
	"require": [{"passed": "sh check.sh", "unchanged": ["src/**", "check.sh"]}]}]}`

var startFiles = map[string]string{
	"check.sh": `! grep -rq BROKEN src && for f in $(grep -rh '^needs ' src | cut -d' ' -f2); do test -e "$f" || exit 1; done` + "\n",
	"src/a":    "a\n", "src/b": "b\n", "README.md": "read me\n", ".gitignore": "*.log\n",
	"../.gitconfig": "[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n",
}

// repository is a project with a remote beside it, and an agent's session in it.
type repository struct {
	t             testing.TB
	home, project string
	engine        *core.Engine
	session       string
	calls         int
	deadlineMs    string
}

func newRepository(t testing.TB, policy string) *repository {
	for _, program := range []string{"git", "bash"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skip(program + " is not installed")
		}
	}
	// t.TempDir would put the case's name, with its shell characters, into every path.
	scratch, err := os.MkdirTemp("", "skillgate")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	r := &repository{t: t, home: paths.Real(scratch), session: "s", deadlineMs: "120000"}
	r.project = r.home + "/project"
	r.start(policy)
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	r.engine, _ = core.New(s, time.Now)
	t.Cleanup(r.engine.Stop)
	return r
}

// starts holds the files of a new home, by its policy. Writing them out costs far less than running git again.
var starts sync.Map

func (r *repository) start(policy string) {
	if files, known := starts.Load(policy); known {
		if err := os.CopyFS(r.home, files.(fs.FS)); err != nil {
			r.t.Fatal(err)
		}
		return
	}
	r.write(".skillgate/policy.json", policy)
	for name, text := range startFiles {
		r.write(name, text)
	}
	r.must("git init -q --bare --template= ../remote && git init -q --template= && git add -A && git commit -qm start" +
		" && git remote add origin ../remote && git push -qu origin main")
	files := fstest.MapFS{}
	err := fs.WalkDir(os.DirFS(r.home), ".", func(name string, entry fs.DirEntry, err error) error {
		files[name] = &fstest.MapFile{Mode: entry.Type()}
		if err == nil && !entry.IsDir() {
			files[name].Data, err = os.ReadFile(r.home + "/" + name)
		}
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	starts.Store(policy, files)
}

func (r *repository) write(name, text string) {
	file := filepath.Join(r.project, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *repository) bash(line string) (output string, ok bool) {
	command := exec.CommandContext(r.t.Context(), "bash", "-c", line)
	command.Dir, command.Env = r.project, []string{"PATH=" + r.home + "/bin:" + os.Getenv("PATH"), "HOME=" + r.home, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true"}
	printed, err := command.CombinedOutput()
	return string(printed), err == nil
}

func (r *repository) must(line string) string {
	r.t.Helper()
	output, ok := r.bash(line)
	if !ok {
		r.t.Fatalf("the scenario is at fault: %s: %s", line, output)
	}
	return output
}

func (r *repository) decide(e event.Event) event.Decision {
	r.t.Helper()
	e.Session, e.Cwd = r.session, r.project
	variables := settings.Variables{"HOME": r.home, "GIT_CONFIG_NOSYSTEM": "1", "SKILLGATE_DEADLINE_MS": r.deadlineMs}
	outcome := r.engine.Decide(r.t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: variables}})
	if outcome.Failure != nil {
		r.t.Fatal(outcome.Failure.Cause)
	}
	return outcome.Decision
}

// ask only gives the decision on a line.
func (r *repository) ask(line string) event.Decision {
	r.t.Helper()
	return r.decide(r.before(line))
}

func (r *repository) before(line string) event.Event {
	r.calls++
	return event.Event{Event: event.ToolBefore, Call: strconv.Itoa(r.calls), Tool: &event.Tool{Kind: event.KindShell, Name: "Bash", Command: line}}
}

// call runs a line as the agent's, unless it is stopped.
func (r *repository) call(line string) (decision event.Decision, ok bool) {
	r.t.Helper()
	e := r.before(line)
	decision = r.decide(e)
	if decision.Effect.Stops() {
		return decision, false
	}
	output, ok := r.bash(line)
	e.Event, e.Result = event.ToolAfter, &event.Result{OK: &ok, Output: output}
	r.decide(e)
	return decision, ok
}

// brokenOnRemote names the remote's refs whose commits fail the check.
func (r *repository) brokenOnRemote() string {
	return r.must(`for ref in $(git -C ../remote for-each-ref --format='%(refname)'); do
		(cd "$(mktemp -d -p ..)" && git -C ../remote archive $ref | tar x && sh check.sh) > /dev/null 2>&1 || echo $ref; done`)
}

func textOf(decision event.Decision) (text string) {
	for _, finding := range decision.Findings {
		text += finding.Rule + ": " + finding.Reason + " " + finding.Fix + "\n"
	}
	return text
}
