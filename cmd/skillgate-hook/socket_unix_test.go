//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/serve/resident"
)

func TestStuckEngineIsGivenUp(t *testing.T) {
	w := newWorld(t)
	pid := w.start()
	w.must(syscall.Kill(pid, syscall.SIGSTOP))
	w.wantDenied(true)
	w.must(syscall.Kill(pid, syscall.SIGCONT))
	w.awaitEnd(pid)
	w.wantRows(2)
}

func TestEngineLeaves(t *testing.T) {
	for name, cause := range map[string]func(*world){
		"state folder gone": func(w *world) { w.must(os.RemoveAll(w.variables.StateDir())) },
		"stopped":           func(w *world) { w.run("", "skillgate", "serve", "--stop") },
		"terminated":        func(w *world) { w.must(syscall.Kill(w.engine().PID, syscall.SIGTERM)) },
		"store moved aside": func(w *world) {
			for _, suffix := range []string{"", "-wal", "-shm"} {
				w.must(os.Rename(w.home+"/state/skillgate.db"+suffix, w.home+"/old"+suffix))
			}
			w.wantDenied(true)
			w.wantRows(1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pid := w.start()
			cause(w)
			w.awaitEnd(pid)
			w.start()
		})
	}
}

func TestUpgradeTakesOverAtOnce(t *testing.T) {
	w := newWorld(t)
	w.install("skillgate", "skillgate-hook")
	old := w.start()
	w.install("skillgate")
	if w.start() == old {
		t.Error("the old engine answered")
	}
	w.awaitEnd(old)
}

func TestSocketIsPrivateWhereverTheStateIs(t *testing.T) {
	for name, state := range map[string]string{"relative": "here", "long": strings.Repeat("long/", 30)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.variables["SKILLGATE_HOME"] = state
			w.wantDenied(true)
			w.variables["SKILLGATE_HOME"] = w.project + "/" + state
			info, err := os.Stat(w.place().Socket)
			if w.must(err); info.Mode().Perm() != 0o600 || w.engine().Requests != 1 {
				t.Errorf("mode %v, engine %+v", info.Mode(), w.engine())
			}
			w.wantRows(1)
		})
	}
}

func TestFallsBackToOneProcess(t *testing.T) {
	for name, obstacle := range map[string]func(*world){
		"switched off": func(w *world) { w.variables["SKILLGATE_RESIDENT"] = "0" },
		"open folder": func(w *world) {
			w.must(os.MkdirAll(w.home+"/state/run", 0o700))
			w.must(os.Chmod(w.home+"/state/run", 0o777))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			obstacle(w)
			w.wantDenied(true)
			w.wantRows(1)
			if reply := w.run("", "skillgate", "serve", "--status"); !strings.Contains(reply.Stdout, "not used") {
				t.Errorf("%+v", reply)
			}
		})
	}
}

func TestWithoutSkillgateOnlyToolsAreRefused(t *testing.T) {
	w := newWorld(t)
	w.install("skillgate-hook")
	for payload, want := range map[string]int{w.payload("ls"): 2, `{"hook_event_name": "Stop"}`: 1} {
		if reply := w.run(payload, "skillgate-hook", "claude"); reply.Status != want || !strings.Contains(reply.Stderr, "PATH") {
			t.Errorf("%s: %+v", payload, reply)
		}
	}
	w.bin = built
}

func TestEngineHoldsNoPipeOfTheHost(t *testing.T) {
	w := newWorld(t)
	reading, writing, err := os.Pipe()
	w.must(err)
	command := w.command(w.payload("ls"), "skillgate-hook", "claude")
	command.ExtraFiles = []*os.File{writing, writing, nil, writing}
	w.must(command.Run())
	w.must(writing.Close())
	_, err = io.ReadAll(reading)
	if w.must(err); w.engine().Requests != 1 {
		t.Error("no engine answered")
	}
}

func TestClientStaysLight(t *testing.T) {
	for _, system := range []string{runtime.GOOS, "windows"} {
		t.Setenv("GOOS", system)
		imports, err := exec.Command("go", "list", "-deps", ".").Output()
		if err != nil || resident.MaxPayloadBytes != event.MaxBytes {
			t.Fatalf("%v; the size limits must agree", err)
		}
		for _, heavy := range []string{"\nnet\n", "\nencoding/json\n", "\nfmt\n", "\ncrypto/"} {
			if bytes.Contains(imports, []byte(heavy)) {
				t.Errorf("on %s the client imports %q", system, heavy)
			}
		}
	}
}

// install gives the world its own copies of programs.
func (w *world) install(programs ...string) {
	w.bin = w.home
	for _, name := range programs {
		// Another process writes the file: one that is open here could leak into a child, and be busy.
		w.must(exec.Command("cp", filepath.Join(built, name), w.home+"/new").Run())
		w.must(os.Rename(w.home+"/new", filepath.Join(w.home, name)))
	}
}
