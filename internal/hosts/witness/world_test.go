//go:build unix

package witness

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// The test binary is the stand-in.
func TestMain(m *testing.M) {
	standin.TakeOver()
	os.Exit(m.Run())
}

// checkScript shows all that it was given, writes down how it will end, and ends as its first argument says.
const checkScript = `#!/bin/sh
echo "$0 in $PWD with $PATH $BASH_ENV $ZDOTDIR $SKILLGATE_NOTES $SKILLGATE_SHELL $EXTRA"
printf '[%s]' "$@"
cat
echo complaint >&2
echo "$1" >>"$HOME/truth"
case $1 in [0-9]*) exit "$1" ;; esac
kill -s "$1" $$
`

type world struct {
	*Witness
	t             *testing.T
	home, program string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T) *world {
	home := paths.Real(t.TempDir())
	w := &world{must(New(settings.Variables{"SKILLGATE_HOME": home + "/it's a state"})), t, home, must(os.Executable())}
	for _, name := range []string{"bin/check", "venv/bin/check", "gradlew"} {
		w.write(name, checkScript)
	}
	w.write("venv/bin/activate", `export PATH="$HOME/venv/bin:$PATH"; hash -r`)
	w.write("sub/.keep", "")
	t.Cleanup(func() { w.EndSession("s") })
	return w
}

func (w *world) write(name, content string) {
	file := filepath.Join(w.home, name)
	must(0, os.MkdirAll(filepath.Dir(file), 0o700))
	must(0, os.WriteFile(file, []byte(content), 0o700))
}

func (w *world) open(id, line string, runs ...[]string) *event.Event {
	e := &event.Event{Session: "s", Call: id, Cwd: w.home, Tool: &event.Tool{Kind: event.KindShell, Command: line}}
	must(w.Open(e, Expectation{Runs: runs, Root: w.home, Program: w.program}))
	return e
}

func (w *world) command(shell, line string, witnessed bool) *exec.Cmd {
	command := exec.Command(shell, "-c", line)
	command.Dir = w.home
	// Built with the race detector, the stand-in would wait a second at each exit.
	command.Env = []string{"HOME=" + w.home, "PATH=" + w.home + "/bin:" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	if witnessed {
		set := w.ShellVariables()
		command.Env = append(command.Env, map[string]string{"bash": "BASH_ENV=" + set.BashEnv, "zsh": "ZDOTDIR=" + set.Zdotdir}[shell])
	}
	return command
}

// behaviour is all that can be seen of a line.
type behaviour struct {
	stdout, stderr string
	status         int
}

func (w *world) run(shell, line string, witnessed bool) behaviour {
	var stdout, stderr bytes.Buffer
	command := w.command(shell, line, witnessed)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader("input\n"), &stdout, &stderr
	_ = command.Run()
	// A shell may become its last program, and then dies with it. Otherwise it gives this status for the death.
	end := command.ProcessState.Sys().(syscall.WaitStatus)
	if end.Signaled() {
		return behaviour{stdout.String(), stderr.String(), 128 + int(end.Signal())}
	}
	return behaviour{stdout.String(), stderr.String(), end.ExitStatus()}
}

// statuses closes a call, and words how its runs ended.
func (w *world) statuses(e *event.Event) string {
	runs, missed := w.Close(e)
	if missed {
		return "missed"
	}
	var words []string
	for _, run := range runs {
		switch {
		case run.OK == nil:
			words = append(words, "unknown")
		case *run.OK:
			words = append(words, "passed")
		default:
			words = append(words, "failed")
		}
	}
	return strings.Join(words, " ")
}

func eachShell(t *testing.T, test func(t *testing.T, w *world, shell string)) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			test(t, newWorld(t), shell)
		})
	}
}
