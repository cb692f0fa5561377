//go:build unix

package witness

import (
	"bufio"
	"cmp"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	ossignal "os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func generateLine(random *rand.Rand, hasTimeout bool) (line string, argv []string) {
	argv = []string{pick(random, "check", "check", "./gradlew", "venv/bin/check"), pick(random, "0", "0", "0", "1", "3", "255", "141", "TERM", "KILL", "PIPE")}
	for range random.IntN(3) {
		argv = append(argv, pick(random, "", "-v", "two words", "it's", "$HOME", "*", "a\nb", "é"))
	}
	line = argv[0]
	for _, word := range argv[1:] {
		line += " " + quote(word)
	}
	before := pick(random, "", "", "set -eu; ", "set -o pipefail; ", ". venv/bin/activate && ", "false && ", "cd . && ")
	switch {
	case argv[0] != "check":
	case hasTimeout && random.IntN(3) == 0:
		line = "timeout 600 " + line
	case !strings.Contains(before, "activate"):
		line = pick(random, "", "", "command ", "env ", "nice ") + line
	}
	line = pick(random, "", "", "EXTRA=1 ") + line + pick(random, "", " 2>&1", " </dev/null", " 2>/dev/null")
	form := pick(random, "@", "@ | tail -5", "@ | tail -1 | cat", "@; echo $?", "@ || echo no", "@ && echo yes", "! @", "(@) | cat", "echo piped | @",
		`out=$(@); echo "$? $out"`, "if @; then echo yes; fi", "for i in 1 2; do @ | cat; done", "@ >log; cat log", "{ @; } | sort", "@ & wait $!")
	return before + strings.Replace(form, "@", line, 1), argv
}

func TestNotesAreTrueAndLinesBehaveAsBefore(t *testing.T) {
	_, noTimeout := exec.LookPath("timeout")
	eachShell(t, func(t *testing.T, w *world, shell string) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 100 {
			line, argv := generateLine(random, noTimeout == nil)
			want := w.run(shell, line, false)
			w.write("truth", "")
			e := w.open("c", line, argv)
			got := w.run(shell, line, true)
			// A shell's report of a death has the process's id and the command's text.
			if argv[1] == "TERM" || argv[1] == "KILL" {
				got.stderr, want.stderr = "", ""
				got.stdout, want.stdout = withoutReports(got.stdout), withoutReports(want.stdout)
			}
			if got != want {
				t.Errorf("%s\n gives %#v\n  want %#v", line, got, want)
			}
			var truth []string
			for _, end := range strings.Fields(string(must(os.ReadFile(w.home + "/truth")))) {
				truth = append(truth, cmp.Or(map[string]string{"0": "passed", "141": "unknown", "PIPE": "unknown"}[end], "failed"))
			}
			if noted := w.statuses(e); noted != strings.Join(truth, " ") {
				t.Errorf("%s is noted as %q, want %q", line, noted, truth)
			}
		}
	})
}

func withoutReports(output string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(output)), func(line string) bool {
		return strings.Contains(line, "Terminated") || strings.Contains(line, "Killed")
	}), "")
}

func TestLinesWithMoreThanACheck(t *testing.T) {
	eachShell(t, func(t *testing.T, w *world, shell string) {
		w.write("bin/other", "#!/bin/sh\ncheck 0 >/dev/null 2>&1\n")
		w.write("bin/outer", "#!/bin/sh\n[ -n \"$INNER\" ] && exit 0\nINNER=1 outer\nexit 1\n")
		w.write("bin/three", "#!/bin/sh\necho three >&3\n")
		w.write("bin/bare", "echo no first line\n")
		w.write("bin/endless", "#!/bin/sh\ntrap '' PIPE\nwhile echo line; do :; done 2>/dev/null\nexit 1\n")
		for _, c := range []struct{ line, check, want string }{
			{"check 1; check 0 -v", "check 0", ""},
			{"other; check 0", "check 0", "passed"},
			{"outer | cat", "outer", "failed"},
			{"bare | cat", "bare", "passed"},
			{"yes | head -1", "yes", "unknown"},
			{"endless | head -1", "endless", "unknown"},
			{"sh -c 'check 0' | cat", "check 0", "passed"},
			{"if command -v absent; then absent; fi", "absent", ""},
			{"absent 2>/dev/null", "absent", ""},
			{"t=absent; env sh -c \"command -v $t\"; absent 2>/dev/null", "absent", ""},
			{"./absent 2>/dev/null", "./absent", ""},
			{"test -e sub | cat", "test -e sub", ""},
			{"three 3>&1", "three", "passed"},
			{"sleep 600 & kill $!; wait", "sleep 1", ""},
		} {
			want := w.run(shell, c.line, false)
			e := w.open("c", c.line, strings.Fields(c.check))
			if got := w.run(shell, c.line, true); got != want {
				t.Errorf("%s\n gives %#v\n  want %#v", c.line, got, want)
			}
			if got := w.statuses(e); got != c.want {
				t.Errorf("%s is noted as %q, want %q", c.line, got, c.want)
			}
		}
	})
}

func TestTheProgramRunsWithoutSkillgate(t *testing.T) {
	eachShell(t, func(t *testing.T, w *world, shell string) {
		const line = "check 3; env check 3; ./gradlew 0"
		for _, name := range []string{"bin/check", "gradlew"} {
			w.write(name, "#!/bin/sh\necho \"$0 $PATH\"; cat; exit $1\n")
		}
		want := w.run(shell, line, false)
		w.write("broken", "#!/bin/sh\necho broken >&2; exit 1\n")
		w.write("empty", "")
		for _, name := range []string{"broken", "empty", "gone"} {
			w.program = w.home + "/" + name
			e := w.open("c", line, []string{"check", "3"}, []string{"./gradlew", "0"})
			got := w.run(shell, line, true)
			if noted := w.statuses(e); got != want || noted != "missed" {
				t.Errorf("with a program that is %s: %#v, noted as %q; want %#v", name, got, noted, want)
			}
		}
	})
}

func TestTheUsersOwnStartupFilesAreRead(t *testing.T) {
	eachShell(t, func(t *testing.T, w *world, shell string) {
		w.write(".zshenv", "check() { echo mine; }")
		w.open("c", "check", []string{"check"})
		command := w.command(shell, "check", true)
		command.Env = append(command.Env, standin.OwnBashEnv+"=$HOME/.zshenv")
		if got := string(must(command.Output())); got != "mine\n" {
			t.Errorf("the user's function gives %q", got)
		}
	})
}

func TestSignalsReachTheProgram(t *testing.T) {
	w := newWorld(t)
	w.write("bin/waiting", "#!/bin/sh\ntrap 'echo caught; exit 7' TERM INT HUP USR1\necho ready\nwhile :; do sleep 0.01; done\n")
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGKILL} {
		// Under nohup, or in a script's background, no child can catch it.
		if ossignal.Ignored(signal) {
			continue
		}
		want, wantStatus, wantNote := "caught\n", 7, "failed"
		if signal == syscall.SIGKILL {
			if runtime.GOOS != "linux" {
				continue
			}
			want, wantStatus, wantNote = "", -1, ""
		}
		e := w.open("c", "exec waiting", []string{"waiting"})
		command := w.command("bash", "exec waiting", true)
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		output := bufio.NewReader(must(command.StdoutPipe()))
		must(0, command.Start())
		must(output.ReadString('\n'))
		must(0, command.Process.Signal(signal))
		got := string(must(io.ReadAll(output)))
		_ = command.Wait()
		if noted := w.statuses(e); got != want || command.ProcessState.ExitCode() != wantStatus || noted != wantNote {
			t.Errorf("%v: the program says %q, ends with %v, and is noted as %q", signal, got, command.ProcessState, noted)
		}
	}
}

func TestTheProgramKeepsTheTerminal(t *testing.T) {
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("it needs the script of util-linux")
	}
	w := newWorld(t)
	w.write("bin/terminal", "#!/bin/sh\ntest -t 0 && test -t 1 && test -t 2 && stty -a </dev/tty >/dev/null\n")
	e := w.open("c", "terminal", []string{"terminal"})
	command := w.command("bash", "", true)
	command.Path, command.Args = must(exec.LookPath("script")), []string{"script", "-qec", "bash -c terminal", "/dev/null"}
	must(command.Output())
	if got := w.statuses(e); got != "passed" {
		t.Errorf("it is noted as %q", got)
	}
}

func TestANoteCountsOnlyForItsOwnCall(t *testing.T) {
	w := newWorld(t)
	w.write("bin/suite", "#!/bin/sh\ntest -n \"$NARROW\"\n")
	const line = "suite | tail"
	suite := []string{"suite"}
	want := func(name, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}

	e := w.open("parallel", line, suite)
	w.run("bash", "NARROW=1 "+line, true)
	w.run("bash", line, true)
	w.run("bash", "NARROW=1 suite", true)
	want("beside parallel calls", w.statuses(e), "failed")
	want("a second result", w.statuses(e), "")

	w.open("again", line, suite)
	w.run("bash", line, true)
	want("an id that is used again", w.statuses(w.open("again", line, suite)), "missed")

	earlier := w.command("bash", "echo ready; read -r _; NARROW=1 "+line, true)
	input, output := must(earlier.StdinPipe()), bufio.NewReader(must(earlier.StdoutPipe()))
	w.open("earlier", line, suite)
	must(0, earlier.Start())
	must(output.ReadString('\n'))
	e = w.open("later", line, suite)
	input.Close()
	must(0, earlier.Wait())
	want("a shell that began before the call", w.statuses(e), "missed")

	e = w.open("background", line, suite)
	e.Tool.Background = true
	want("the start of a job", w.statuses(e), "")
	w.EndTurn("s", "")
	w.run("bash", line, true)
	e.Tool.Background, e.Tool.Command = false, ""
	want("the end of a job", w.statuses(e), "failed")

	e = w.open("rewritten", line, suite)
	e.Tool.Command = "nice suite 2>&1"
	began := time.Now()
	w.run("bash", e.Tool.Command, true)
	runs, _ := w.Close(e)
	if len(runs) != 1 || runs[0].Cwd != w.home || !slices.Equal(runs[0].Argv, suite) || runs[0].Started.Before(began) {
		t.Errorf("a rewritten call has the runs %+v", runs)
	}
	want("the files that are left", strings.Join(w.files("calls", "", 0), " "), "")
}

func TestNotesGoToGitsFolderWhenTmpIsHidden(t *testing.T) {
	w := newWorld(t)
	w.write(".git/HEAD", "")
	e := w.open("c", "check 0 | cat", []string{"check", "0"})
	must(0, os.RemoveAll(readCall(w.stem(e) + ".json").Folders[0]))
	w.run("bash", e.Tool.Command, true)
	if got := w.statuses(e); got != "passed" || len(must(os.ReadDir(w.home+"/.git"))) != 1 {
		t.Errorf("it is noted as %q, and git's folder has %v", got, must(os.ReadDir(w.home+"/.git")))
	}
}

func TestOnlyPlainWordsGetAStandIn(t *testing.T) {
	w := newWorld(t)
	for _, word := range []string{"", "a b", "a;b", "$(a)", "a'b", "-a", "..", "a/..", "a/", "a\n", "*", "a=b", "é", "a b/c", "skillgate"} {
		w.open("c", word, []string{word})
		if made := slices.Concat(w.files("calls", "", 0), w.files(standin.Folder, "", 0)); made != nil {
			t.Errorf("%q makes %v", word, made)
		}
	}
}

func TestADeathIsPassedOn(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"TERM", "PIPE", "USR1", "KILL"} {
		line := "exec check " + name
		w.open("c", line, []string{"check", name})
		if got, want := w.command("bash", line, true).Run(), w.command("bash", line, false).Run(); got.Error() != want.Error() {
			t.Errorf("%s ends with %v, want %v", line, got, want)
		}
	}
}

func TestTrial(t *testing.T) {
	if err := newWorld(t).Try(t.Context()); err != nil {
		t.Error(err)
	}
}
