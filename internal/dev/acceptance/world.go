package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// World is a scratch home and project, and a clock.
type World struct {
	Home, Project string
	Variables     settings.Variables

	t       testing.TB
	check   Check
	now     time.Time
	calls   int
	started map[string]bool
	decide  func(event.Event) event.Decision
}

// Tests that play cases make much garbage beside a small heap.
func init() { debug.SetGCPercent(400) }

// NewWorld lays out a check's files.
func NewWorld(t testing.TB, check Check) *World {
	if check.LeftOut != "" {
		t.Skip("left out: " + check.LeftOut)
	}
	// t.TempDir would put the case's name, with its shell characters, into every path.
	scratch, err := os.MkdirTemp("", "skillgate")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	home := paths.Join(paths.Real(scratch), "home")
	w := &World{Home: home, Project: paths.Join(home, "project"), t: t, check: check, now: time.Now(), started: map[string]bool{}}
	w.must(os.MkdirAll(w.Project, 0o755))
	w.put(check.Case.Files, false)
	for name, target := range check.Case.Links {
		w.must(os.Symlink(w.fill(target), w.path(name)))
	}
	if check.Case.Policy != nil {
		w.put(map[string]fileContent{".skillgate/policy.json": {text: *check.Case.Policy}}, false)
	}
	w.Variables = settings.Variables{"HOME": home, "SKILLGATE_HOME": filepath.Join(home, ".local/state/skillgate")}
	for name, value := range check.Case.Env {
		w.Variables[name] = w.fill(value)
	}
	if check.Case.Worktree != "" {
		w.git("init", "-q")
		w.git("add", "-A")
		w.git("commit", "-qm", "start")
		w.git("worktree", "add", "-q", w.path(check.Case.Worktree))
	}
	return w
}

func (w *World) must(err error) {
	if w.t.Helper(); err != nil {
		w.t.Fatal(err)
	}
}

func (w *World) git(args ...string) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		w.t.Skip("this case needs git")
	}
	command := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	command.Dir, command.Env = w.Project, []string{"HOME=" + w.Home, "PATH=" + os.Getenv("PATH")}
	if output, err := command.CombinedOutput(); err != nil {
		w.t.Fatalf("git %v: %v: %s", args, err, output)
	}
}

func (w *World) path(name string) string { return paths.Expand(w.Project, w.Home, name) }

var hashPlaceholder = regexp.MustCompile(`<sha:(.+?)>`)

func (w *World) fill(text string) string {
	text = hashPlaceholder.ReplaceAllStringFunc(text, func(match string) string {
		content, err := os.ReadFile(w.path(hashPlaceholder.FindStringSubmatch(match)[1]))
		w.must(err)
		return store.Digest(content)
	})
	return strings.NewReplacer("<project>", w.Project, "<home>", w.Home).Replace(text)
}

func (w *World) put(files map[string]fileContent, keepTimes bool) {
	for name, content := range files {
		path := w.path(name)
		if content.removed {
			w.must(os.Remove(path))
			continue
		}
		before, err := os.Stat(path)
		w.must(os.MkdirAll(filepath.Dir(path), 0o755))
		w.must(os.WriteFile(path, []byte(w.fill(content.text)), 0o644))
		if keepTimes && err == nil {
			w.must(os.Chtimes(path, before.ModTime(), before.ModTime()))
		}
	}
}

// Write creates files with a line of text.
func (w *World) Write(names ...string) {
	for _, name := range names {
		w.put(map[string]fileContent{name: {text: "true\n"}}, false)
	}
}
