package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/author/authoring"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "try",
			Category:  groupAuthor,
			Usage:     "show the decision on a call, without running or recording it",
			ArgsUsage: "COMMAND",
			Description: "It sees the evidence of the project's latest session. Exits 0 on allow or warn, and 2 on ask or deny.\n\n" +
				example("skillgate try 'git push --force'", "skillgate try --read .env", "skillgate try --input 'docker run app' > .skillgate/fixtures/run/data.json"),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "read", Usage: "try reading `FILE` with a file tool", TakesFile: true},
				&cli.StringFlag{Name: "write", Usage: "try changing `FILE` with a file tool", TakesFile: true},
				&cli.StringFlag{Name: "content", Usage: "the `TEXT` that --write leaves in the file"},
				&cli.StringFlag{Name: "old", Usage: "the `TEXT` that --write replaces"},
				&cli.StringFlag{Name: "new", Usage: "the `TEXT` that takes its place"},
				&cli.StringFlag{Name: "message", Usage: "give the command `TEXT` with -m; without a command, try a commit"},
				&cli.StringFlag{Name: "tool", Usage: "try calling the host's tool `NAME`"},
				&cli.StringFlag{Name: "args", Usage: "the tool's arguments, as a `JSON` object"},
				&cli.StringFlag{Name: "start", Usage: "try starting a sub-agent of this `TYPE`"},
				&cli.StringFlag{Name: "agent", Usage: "make the call as a sub-agent of this `TYPE`"},
				&cli.BoolFlag{Name: "finish", Usage: "try finishing the turn"},
				&cli.StringFlag{Name: "dialect", Usage: "the command's `LANGUAGE`, such as powershell", DefaultText: "bash; on Windows powershell, except in Git Bash"},
				&cli.StringFlag{Name: "session", Usage: "use the evidence of the session `ID`; an unknown one has none", DefaultText: "the project's latest"},
				&cli.BoolFlag{Name: "input", Usage: "print the Rego input instead, as a fixture for tests"},
				&cli.BoolFlag{Name: "trace", Usage: "show OPA's trace of the layers' own Rego, besides what it prints"},
				policyFlag(), jsonFlag(),
			},
			OnUsageError: func(c *cli.Context, err error, _ bool) error {
				return usageError(c, fmt.Errorf("%w; put the command to try in quotes, or after --", err), false)
			},
			Action: tryCall,
		}
	})
}

// lineOf takes one argument as a command line, and several as its words.
func lineOf(words []string, dialect string) string {
	if len(words) == 1 {
		return words[0]
	}
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, quoteWord(word, dialect))
	}
	line := strings.Join(quoted, " ")
	if dialect == powerShell && strings.HasPrefix(line, "'") {
		return "& " + line
	}
	return line
}

func quoteWord(word, dialect string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	switch {
	case err != nil:
		return word
	case dialect == powerShell && (quoted != word || strings.ContainsAny(word, ",@")):
		return "'" + strings.ReplaceAll(word, "'", "''") + "'"
	}
	return quoted
}

const powerShell = "powershell"

// usualDialect is that of the shell which the user most likely typed in. Git Bash sets MSYSTEM.
func usualDialect(system, msystem string) string {
	if system == "windows" && msystem == "" {
		return powerShell
	}
	return ""
}

func triedEvent(c *cli.Context) (event.Event, error) {
	given := func(flag string) *string {
		if !c.IsSet(flag) {
			return nil
		}
		return new(c.String(flag))
	}
	dialect := c.String("dialect")
	if dialect == "" && c.Args().Present() {
		dialect = usualDialect(runtime.GOOS, os.Getenv("MSYSTEM"))
	}
	example := policy.Example{
		Command: lineOf(c.Args().Slice(), dialect), Dialect: dialect, Message: c.String("message"),
		Read: c.String("read"), Write: c.String("write"), Content: given("content"), Old: given("old"), New: given("new"),
		Tool: c.String("tool"), Start: c.String("start"), Agent: c.String("agent"), Finish: c.Bool("finish"),
	}
	if c.IsSet("args") {
		example.Input = json.RawMessage(c.String("args"))
	}
	tried, err := authoring.EventOf(example)
	if err != nil {
		return tried, usageError(c, err, false)
	}
	return tried, nil
}

func tryCall(c *cli.Context) error {
	tried, err := triedEvent(c)
	if err != nil {
		return err
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	return w.withReader(c, w.storeLock(c.Context), func(engine *core.Engine) error {
		latest, err := core.LatestSession(c.Context, engine.Store(), w.root)
		if err != nil {
			return err
		}
		// A policy that is only being tried out has no last good version in a session.
		if c.IsSet("policy") {
			latest = ""
		}
		tried.Session, tried.Cwd = cmp.Or(c.String("session"), latest, core.OwnSession+"try"), w.cwd
		outcome := engine.Decide(c.Context, core.Request{Event: tried, Environment: w.environment, DryRun: true})
		if c.Bool("input") {
			return printRegoInput(c, outcome)
		}
		if err := w.watchRego(c, outcome); err != nil {
			return err
		}
		explanation, err := explain.New(c.Context, outcome.Decision, outcome.Input, outcome.Layers.Policies())
		if err != nil {
			return err
		}
		if err := w.printExplanation(c, explanation); err != nil {
			return err
		}
		return statusOf(outcome.Decision)
	})
}

func printRegoInput(c *cli.Context, outcome *core.Outcome) error {
	if outcome.Failure != nil {
		return errors.New(outcome.Failure.Cause)
	}
	encoder := json.NewEncoder(textOut(c))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(authoring.RegoInput(outcome))
}
