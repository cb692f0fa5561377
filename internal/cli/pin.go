package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/pin"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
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
				"skillgate pin 'sh count.sh {s}' --id count --param s=S01,S02 --protect-runs count.sh --script count.sh \\",
				"  --from 'align=bam/{s}.bam' --output 'counts/{s}.tsv'",
				"skillgate pin --all"),
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "all", Usage: "refresh the hashes of every action"},
				&cli.StringFlag{Name: "id", Usage: "the step's `NAME`, for --from"},
				list("param", "the values of a {placeholder}, as `NAME=A,B,C`; they replace the earlier ones"),
				list("from", "an input that an earlier step makes, as `ID=FILE`"),
				list("input", "a data `FILE`, folder or glob that it reads"), list("script", "a `FILE` of code that it runs"),
				list("reference", "a reference `FILE` that it reads"), list("output", "a `FILE`, folder or glob that it writes"),
				list("check", "a `COMMAND` that must pass first"), list("expect", "`TEXT` that the check must print; one for each --check"),
				list("protect", "deny every unregistered command that contains this `TEXT`"),
				list("protect-runs", "deny every unregistered command that runs this `PROGRAM` or script"),
				&cli.StringFlag{Name: "file-version", Usage: "the `VERSION` of the scripts and references that are given"},
				&cli.StringFlag{Name: "generated-at", Usage: "when they were made: a date, an RFC 3339 `TIME`, or now"},
				list("generated-from", "a `FILE` that they were made from"),
				&cli.StringFlag{Name: "ruling", Usage: "a `FILE` with a decision that the command must follow"},
				&cli.StringFlag{Name: "quote", Usage: "the `WORDS` of that decision"}, list("required", "`TEXT` that the decision requires in the command"),
				cost("wall-seconds", "its estimated run time, in `SECONDS`"), cost("cpu-seconds", "its estimated processor time, in `SECONDS`"),
				cost("output-bytes", "its estimated output, in `BYTES`"), cost("network-requests", "its estimated `NUMBER` of requests"),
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
	return w.withReader(c, w.storeLock(c.Context), func(engine *core.Engine) error {
		hash := func(path string) (string, error) {
			sum, _, err := engine.Hasher().Path(c.Context, w.root, w.home(), path, hashProgress(c.App.ErrWriter, path))
			return sum, err
		}
		covered, position := true, -1
		if command != "" {
			action, err := w.describedAction(c, command)
			more, moreErr := w.additions(c, hash)
			if err != nil || moreErr != nil {
				return errors.Join(err, moreErr)
			}
			covered = editor.Protect(c.StringSlice("protect"), c.StringSlice("protect-runs"), command)
			position = editor.Register(action, more)
		}
		changes, err := editor.Refresh(position, hash)
		if err == nil {
			report.Changed, err = editor.Save(w.home())
		}
		if err != nil {
			return err
		}
		report.Pins = append([]pin.Change{}, changes...)
		report.Problems = append(policy.Problems{}, w.authoring(engine).CheckAction(c.Context, location, position)...)
		if c.Bool("json") {
			return printJSON(c, report)
		}
		report.print(textOut(c), w, covered)
		return nil
	})
}

func (r *pinReport) print(out io.Writer, w *workspace, covered bool) {
	const shown = 40
	for _, change := range r.Pins[:min(shown, len(r.Pins))] {
		was := "new"
		if change.Was != "" {
			was = fmt.Sprintf("was %.12s", change.Was)
		}
		printf(out, "Pinned %s at %.12s (%s)\n", change.Path, change.SHA256, was)
	}
	if len(r.Pins) > shown {
		fmt.Fprintf(out, "Pinned %d more, which --json lists\n", len(r.Pins)-shown)
	}
	if r.Changed {
		printf(out, "Changed %s\n", w.shown(r.Policy))
	} else {
		fmt.Fprintln(out, "Nothing changed.")
	}
	w.printProblems(out, r.Problems)
	if !covered {
		fmt.Fprintln(out, "No protect string occurs in this command, so a variant of it runs unchecked; add one with --protect or --protect-runs.")
	}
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
		fmt.Fprintf(out, "Hashing %s: %d%% of %d MiB%s", terminal.Line(path), done*100/total, total>>20, end)
	}
}
