package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/decisionid"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "run",
			Category:  groupSwitch,
			Usage:     "run a check and record its true status",
			ArgsUsage: "-- [NAME=VALUE…] COMMAND [ARGUMENT…]",
			Description: "The check then counts however its output is piped, and from your own terminal too. Exits as the command does.\n\n" +
				example("skillgate run -- go test ./... | tail -5"),
			SkipFlagParsing: true,
			Action:          runCheck,
		}
	})
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func runCheck(c *cli.Context) error {
	words := c.Args().Slice()
	switch c.Args().First() {
	case "--help", "-h":
		return cli.ShowSubcommandHelp(c)
	case "--":
		words = words[1:]
	}
	start := slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) })
	if start < 0 {
		return errors.New("name the check to run: skillgate run -- COMMAND")
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	var engine localEngine
	defer engine.close()
	request := runRequest(w, shell.Line(words[:start], words[start:]))
	before := engine.Decide(c.Context, ungated(request))
	result, status := execute(c, words[:start], words[start:])
	request.Event.Event, request.Event.Result = event.ToolAfter, result
	after := engine.Decide(c.Context, request)
	switch notes := terminal.SafeWriter(c.App.ErrWriter); {
	case before.Failure != nil || after.Failure != nil:
		fmt.Fprintln(notes, "skillgate: this run is not recorded:", cmp.Or(before.Failure, after.Failure).Cause)
	case after.Decision.Context != "":
		fmt.Fprintln(notes, "skillgate:", after.Decision.Context)
	case len(after.Input.Evidence.Call) == 0:
		fmt.Fprintln(notes, "skillgate: no rule requires this command here, so its run proves nothing.")
	}
	return exitStatus(status)
}

// runRequest describes the check as a call in a session of its own.
func runRequest(w *workspace, line string) core.Request {
	request := core.Request{Environment: w.environment}
	request.Environment.Host = "run"
	request.Event = event.Event{
		Event: event.ToolBefore, Session: core.OwnSession + "run:" + decisionid.New(time.Now()), Cwd: w.cwd,
		Tool: &event.Tool{Kind: event.KindShell, Name: "skillgate run", Command: line},
	}
	return request
}

// ungated gathers evidence without objecting. The run's session knows nothing of what the agent has loaded or read,
// and an agent's `skillgate run` has been judged already, as the agent's own call.
func ungated(request core.Request) core.Request {
	request.Environment.Variables = maps.Clone(request.Environment.Variables)
	request.Environment.Variables["SKILLGATE"] = "0"
	return request
}

// execute runs a command on the caller's streams. One that is killed or cannot start has no known result.
func execute(c *cli.Context, env, words []string) (*event.Result, int) {
	var output keptOutput
	command := exec.Command(words[0], words[1:]...)
	command.Env, command.Stdin = append(os.Environ(), env...), c.App.Reader
	command.Stdout, command.Stderr = output.tee(c.App.Writer), output.tee(c.App.ErrWriter)
	command.WaitDelay = time.Second // A daemon that the check left behind may hold its output open.
	// The check outlives a reader that leaves early, as head does, and is told to stop when we are.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGPIPE, syscall.SIGTERM, os.Interrupt)
	defer signal.Stop(signals)
	if err := command.Start(); err != nil {
		fmt.Fprintln(terminal.SafeWriter(c.App.ErrWriter), "skillgate:", err)
		return &event.Result{}, 127
	}
	go func() {
		for received := range signals {
			if received != syscall.SIGPIPE {
				_ = command.Process.Signal(received) // It may have ended already.
			}
		}
	}()
	_ = command.Wait() // The status says it all.
	result := &event.Result{Output: output.text.String(), Truncated: output.text.Len() >= event.MaxBytes}
	status := command.ProcessState.ExitCode()
	if status < 0 {
		return result, 1
	}
	result.OK = new(status == 0)
	return result, status
}

// keptOutput holds what a command printed on both of its streams.
type keptOutput struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (k *keptOutput) tee(out io.Writer) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		k.mutex.Lock()
		defer k.mutex.Unlock()
		if k.text.Len() < event.MaxBytes {
			k.text.Write(p)
		}
		_, _ = out.Write(p) // A closed pipe must not fail the check.
		return len(p), nil
	})
}
