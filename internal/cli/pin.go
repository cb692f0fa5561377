package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/pin"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	list := func(name, usage string) cli.Flag {
		return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
	}
	cost := func(name, usage string) cli.Flag { return &cli.Float64Flag{Name: name, Usage: usage} }
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "pin",
			Category:  groupAuthor,
			Usage:     "register an exact command with its files, checks and costs, or refresh hashes",
			ArgsUsage: "COMMAND",
			Description: "Pinning a command again adds to its entry and refreshes its hashes. Comments and order in the policy stay.\n\n" + example(
				"skillgate pin 'sh align.sh' --protect align.sh --script align.sh --input reads.fq --output out.bam \\",
				"  --check 'sh validate.sh' --expect OK --wall-seconds 120",
				"skillgate pin --all"),
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "all", Usage: "refresh the hashes of every action"},
				list("input", "a data `FILE` that it reads"), list("script", "a `FILE` of code that it runs"),
				list("reference", "a reference `FILE` that it reads"), list("output", "a `FILE` that it writes"),
				list("check", "a `COMMAND` that must pass first"), list("expect", "`TEXT` that the check must print; one for each --check"),
				list("protect", "deny every unregistered command that holds this `TEXT`"),
				&cli.StringFlag{Name: "ruling", Usage: "a `FILE` with a decision that the command must follow"},
				&cli.StringFlag{Name: "quote", Usage: "the `WORDS` of that decision"}, list("required", "`TEXT` that the decision requires in the command"),
				cost("wall-seconds", "estimated run time"), cost("cpu-seconds", "estimated processor time"),
				cost("output-bytes", "estimated size of its output"), cost("network-requests", "estimated number of requests"),
				&cli.StringFlag{Name: "hypothesis", Usage: "what the run should show; an expensive action needs this `TEXT`"},
				&cli.StringFlag{Name: "abort-when", Usage: "when to stop the run; an expensive action needs this `TEXT`"},
				policyFlag(), jsonFlag(),
			},
			Action: pinAction,
		}
	})
}

type pinReport struct {
	Policy  string       `json:"policy"`
	Changed bool         `json:"changed"`
	Pins    []pin.Change `json:"pins"`
	// Problems are those that would still deny an action, such as a missing hypothesis.
	Problems policy.Problems `json:"problems"`
}

func pinAction(c *cli.Context) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	command := c.Args().First()
	describes := slices.ContainsFunc(c.LocalFlagNames(), func(name string) bool { return !slices.Contains([]string{"all", "policy", "json"}, name) })
	if c.NArg() > 1 || c.Bool("all") == (command != "") || (c.Bool("all") && describes) {
		return usageError(c, errors.New("give either a command in quotes, or --all alone"), false)
	}
	location := w.projectLayer()
	report := pinReport{Policy: location.Place(policy.FileName)}
	if c.Bool("all") && !paths.Exists(report.Policy) {
		return fmt.Errorf("there is no policy at %s", report.Policy)
	}
	editor, err := pin.Open(report.Policy)
	if err != nil {
		return err
	}
	covered := true
	if command != "" {
		action, err := w.describedAction(c, command)
		if err != nil {
			return err
		}
		covered = editor.Protect(c.StringSlice("protect"), command)
		editor.Register(action, givenFlags(c, c.String, map[string]string{"hypothesis": "hypothesis", "abort-when": "abortWhen"}))
	}
	return w.withEngine(c.Context, func(engine *core.Engine) error {
		hasher := hashing.New(engine.Store())
		changes, err := editor.Refresh(command, func(path string) (string, error) {
			file, err := hasher.File(c.Context, paths.Real(paths.Expand(w.root, w.home(), path)), hashProgress(c.App.ErrWriter, path))
			return file.SHA256, err
		})
		if err == nil {
			report.Changed, err = editor.Save(w.home())
		}
		if err != nil {
			return err
		}
		report.Pins = append([]pin.Change{}, changes...)
		report.Problems = append(policy.Problems{}, w.authoring(engine).CheckAction(c.Context, location, command)...)
		if c.Bool("json") {
			return printJSON(c, report)
		}
		report.print(textOut(c), w, covered)
		return nil
	})
}

func (r *pinReport) print(out io.Writer, w *workspace, covered bool) {
	for _, change := range r.Pins {
		was := "new"
		if change.Was != "" {
			was = fmt.Sprintf("was %.12s", change.Was)
		}
		fmt.Fprintf(out, "Pinned %s at %.12s (%s)\n", change.Path, change.SHA256, was)
	}
	if r.Changed {
		fmt.Fprintln(out, "Changed", w.shown(r.Policy))
	} else {
		fmt.Fprintln(out, "Nothing changed.")
	}
	w.printProblems(out, r.Problems)
	if !covered {
		fmt.Fprintln(out, "No protect string occurs in this command, so a variant of it runs unchecked; add one with --protect.")
	}
}

// givenFlags gives the values of the flags that are set, under their keys in the policy.
func givenFlags[T any](c *cli.Context, value func(string) T, keys map[string]string) map[string]T {
	values := map[string]T{}
	for flag, key := range keys {
		if c.IsSet(flag) {
			values[key] = value(flag)
		}
	}
	return values
}

func (w *workspace) describedAction(c *cli.Context, command string) (pin.Action, error) {
	action := pin.Action{Command: command, Estimates: givenFlags(c, c.Float64, map[string]string{
		"wall-seconds": "wallSeconds", "cpu-seconds": "cpuSeconds", "output-bytes": "outputBytes", "network-requests": "networkRequests",
	})}
	for name, estimate := range action.Estimates {
		if math.IsNaN(estimate) || math.IsInf(estimate, 0) || estimate < 0 {
			return action, fmt.Errorf("the estimate of %s must be a number from 0 up", name)
		}
	}
	for _, role := range []string{"input", "script", "reference", pin.RoleOutput} {
		for _, path := range c.StringSlice(role) {
			action.Files = append(action.Files, pin.File{Path: w.policyPathOf(path), Role: role})
		}
	}
	checks, expected := c.StringSlice("check"), c.StringSlice("expect")
	if len(checks) != len(expected) {
		return action, errors.New("each --check needs one --expect, the text that it prints when it passes")
	}
	for i, check := range checks {
		action.Assertions = append(action.Assertions, policy.Assertion{Command: check, OutputIncludes: expected[i]})
	}
	if c.IsSet("ruling") != c.IsSet("quote") || c.IsSet("ruling") != c.IsSet("required") {
		return action, errors.New("--ruling, --quote and --required go together")
	}
	if c.IsSet("ruling") {
		action.Rulings = []pin.Ruling{{Path: w.policyPathOf(c.String("ruling")), Quote: c.String("quote"), Required: c.StringSlice("required")}}
	}
	return action, nil
}

// policyPathOf turns a path as typed here into one that holds on another machine: relative to the root, if it is inside.
func (w *workspace) policyPathOf(typed string) string {
	path := paths.Expand(paths.Real(paths.Clean(w.cwd)), w.home(), filepath.ToSlash(typed))
	if rel, inside := paths.Rel(w.root, path); inside {
		return rel
	}
	return path
}

// hashProgress reports each tenth of a large file, on one line if a terminal shows it.
func hashProgress(out io.Writer, path string) func(done, total int64) {
	const large = 64 << 20
	shown := int64(-1)
	return func(done, total int64) {
		if total < large || done*10/total == shown {
			return
		}
		shown = done * 10 / total
		end := "\n"
		if terminal.Is(out) && done < total {
			end = "\r"
		}
		fmt.Fprintf(out, "Hashing %s: %d%% of %d MiB%s", terminal.Safe(path), done*100/total, total>>20, end)
	}
}
