package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/profilelint"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "agents",
			Category:    groupSetUp,
			Usage:       "work with sub-agent profiles",
			Description: example("skillgate agents lint .claude/agents"),
			Subcommands: []*cli.Command{{
				Name:      "lint",
				Usage:     "report every problem in profiles, given as files or folders",
				ArgsUsage: "PATH...",
				Description: "The exit status is 1 if a profile has an error.\n\n" +
					example("skillgate agents lint .claude/agents", "skillgate agents lint --source plugin --sarif my-plugin/agents"),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "source", Usage: "the profiles' `SOURCE`: host or plugin", DefaultText: "plugin for a file in a plugin, else host"},
					&cli.BoolFlag{Name: "strict", Usage: "make errors of unknown keys"},
					&cli.BoolFlag{Name: "sarif", Usage: "print SARIF 2.1.0"},
					jsonFlag(), policyFlag(),
				},
				Action: lintAgents,
			}},
		}
	})
}

func lintAgents(c *cli.Context) error {
	source := profile.Source(c.String("source"))
	switch {
	case source != "" && source != profile.Host && source != profile.Plugin:
		return usageError(c, fmt.Errorf("--source is %q, and must be host or plugin", source), true)
	case !c.Args().Present():
		return usageError(c, errors.New("name a profile or a folder of them"), true)
	case c.Bool("json") && c.Bool("sarif"):
		return usageError(c, errors.New("choose --json or --sarif"), true)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	reports, err := w.lintProfiles(c.Context, c.Args().Slice(), source, c.Bool("strict"))
	switch {
	case err != nil:
	case c.Bool("sarif"):
		err = printJSON(c, profilelint.SARIF(reports))
	case c.Bool("json"):
		for _, report := range reports {
			err = errors.Join(err, printJSON(c, report))
		}
	default:
		printLint(textOut(c), reports)
	}
	if err == nil && slices.ContainsFunc(reports, func(r profilelint.Report) bool { return slices.ContainsFunc(r.Findings, profilelint.Problem.IsError) }) {
		return exitStatus(1)
	}
	return err
}

func (w *workspace) lintProfiles(ctx context.Context, places []string, source profile.Source, strict bool) ([]profilelint.Report, error) {
	policies, err := w.profilePolicies()
	if err != nil {
		return nil, err
	}
	finder := profile.Finder{Root: w.root, Variables: w.environment.Variables}
	return profilelint.Checker{Strict: strict, Policies: policies}.Lint(ctx, places, func(file string) profile.Source {
		if source != "" {
			return source
		}
		return finder.SourceOf(paths.Real(paths.Join(paths.Clean(w.cwd), filepath.ToSlash(file))))
	})
}

// profilePolicies loads the layers. Linting against a part of them would pass what the gate denies.
func (w *workspace) profilePolicies() (map[string]*policy.Policy, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	policies := map[string]*policy.Policy{}
	for _, location := range w.environment.Locations(w.root) {
		var layer *evaluator.Layer
		source, err := location.Read()
		if err == nil {
			layer, err = bundle.Compile(source, location.Place, w.environment.Variables.Home())
		}
		if err != nil {
			return nil, fmt.Errorf("the %s policy does not load: %w", location.Name, err)
		}
		policies[location.Name] = layer.Policy
	}
	return policies, nil
}

func printLint(out io.Writer, reports []profilelint.Report) {
	counts := map[string]int{}
	for _, report := range reports {
		for _, problem := range report.Findings {
			counts[problem.Severity]++
			printf(out, "%s:%d: %s: %s [%s]\n", report.Path, problem.Line, problem.Severity, problem.Message, problem.Check)
		}
	}
	fmt.Fprintf(out, "files: %d, errors: %d, warnings: %d\n", len(reports), counts["error"], counts["warning"])
}
