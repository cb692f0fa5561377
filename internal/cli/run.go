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
	"runtime"
	"slices"
	"strings"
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
			Usage:     "run a check or a registered action, and record how it really ended",
			ArgsUsage: "-- [NAME=VALUE…] COMMAND [ARGUMENT…]",
			Description: "A check then counts however its output is piped, and from your own terminal too. An action is judged first, and gets its receipt, " +
				"in a batch job too. Give one that has a pipe or a redirect as one word. Exits as the command does, or with 2 if the gate refuses it.\n\n" +
				example("skillgate run -- go test ./... | tail -5", "skillgate run -- sh align.sh S01"),
			SkipFlagParsing: true,
			Action:          runCommand,
		}
	})
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

func runCommand(c *cli.Context) error {
	words := c.Args().Slice()
	switch c.Args().First() {
	case "--help", "-h":
		return cli.ShowSubcommandHelp(c)
	case "--":
		words = words[1:]
	}
	first := slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) })
	if first < 0 && (len(words) != 1 || !strings.Contains(words[0], " ")) {
		return errors.New("name the check to run: skillgate run -- COMMAND")
	}
	first = max(first, 0)
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	var engine localEngine
	defer engine.close()
	line := shell.Line(words[:first], words[first:])
	question := w.actionRequest(hostJob, line)
	question.DryRun = true
	judged := engine.Decide(c.Context, question)
	registered, isAction := registeredAs(judged, words)
	start := func(c *cli.Context) (*event.Result, int) { return execute(c, words[:first], words[first:]) }
	if registered != "" && (len(words) == 1 || shell.LiteralWords(registered) == nil) {
		start = func(c *cli.Context) (*event.Result, int) { return execute(c, nil, throughShell(registered)) }
	}
	switch {
	case isAction:
		return runAction(c, w, &engine, registered, start)
	case judged.Failure != nil && !w.mayBeManaged(words):
	case registered == "" && judged.Decision.Effect.Stops():
		return refuse(c, judged.Decision)
	}
	return runCheck(c, &engine, runRequest(w, cmp.Or(registered, line)), start)
}

// launcher runs the command, and gives its result and its exit status.
type launcher func(*cli.Context) (*event.Result, int)

// throughShell prefers bash, as the agents' hosts do. Outside Git Bash, a bash on Windows is usually WSL's.
func throughShell(command string) []string {
	if usualDialect(runtime.GOOS, os.Getenv("MSYSTEM")) == powerShell {
		program := powerShell
		if _, err := exec.LookPath("pwsh"); err == nil {
			program = "pwsh"
		}
		return []string{program, "-NoProfile", "-Command", command}
	}
	if _, err := exec.LookPath("bash"); err == nil {
		return []string{"bash", "-c", command}
	}
	return []string{"sh", "-c", command}
}

func runCheck(c *cli.Context, engine *localEngine, request core.Request, start launcher) error {
	before := engine.Decide(c.Context, ungated(request))
	result, status := start(c)
	request.Event.Event, request.Event.Result = event.ToolAfter, result
	after := engine.Decide(c.Context, request)
	switch notes := terminal.SafeWriter(c.App.ErrWriter); {
	case before.Failure != nil || after.Failure != nil:
		fmt.Fprintln(notes, "skillgate: this run is not recorded:", cmp.Or(before.Failure, after.Failure).Cause)
	case after.Decision.Context != "":
		fmt.Fprintln(notes, "skillgate:", after.Decision.Context)
	case receiptLack(after) != "":
		fmt.Fprintln(notes, "skillgate: this run does not count.", receiptLack(after))
	case len(after.Input.Evidence.Call) == 0:
		fmt.Fprintln(notes, "skillgate: no rule requires this command here, so its run proves nothing.")
	}
	return exitStatus(status)
}

// runRequest describes the check as a call in a session of its own.
func runRequest(w *workspace, line string) core.Request {
	request := core.Request{Environment: patient(w.environment)}
	request.Environment.Host = hostRun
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
	request.Ungated = true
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
