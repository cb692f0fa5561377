package witness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Try runs a failing check behind a pipe in bash, and says why the witness did not see it fail.
func (w *Witness) Try(ctx context.Context) error {
	program, err := FindProgram()
	if err != nil {
		return err
	}
	// The pipe's reader leaves at once, which makes a failure unknown, so the output goes elsewhere.
	const line = "/bin/sh -c 'exit 3' >/dev/null | :"
	e := &event.Event{Session: "trial", Call: decisionid.New(time.Now()), Cwd: w.home, Tool: &event.Tool{Kind: event.KindShell, Command: line}}
	if _, err := w.Open(e, Expectation{Runs: [][]string{{"/bin/sh", "-c", "exit 3"}}, Root: w.home, Program: program}); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, w.variables.Deadline())
	defer cancel()
	bash, err := exec.LookPath("bash")
	if err != nil {
		bash = "/bin/bash"
	}
	shell := exec.CommandContext(limited, bash, "-c", line)
	shell.Dir = w.home
	shell.Env = append(os.Environ(), "BASH_ENV="+w.startupFile(), "SKILLGATE_SHELL=")
	err = shell.Run()
	runs, _ := w.Close(e)
	if err == nil && (len(runs) != 1 || runs[0].OK == nil || *runs[0].OK) {
		return errors.New(program + " did not note a run")
	}
	return err
}
