package cli

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/authoring"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "test",
			Category:    groupAuthor,
			Usage:       "run the project layer's *_test.rego, and the examples in its rules",
			ArgsUsage:   "[PATH]",
			Description: "Exits 1 if a test fails.\n\n" + example("skillgate test", "skillgate test --export /tmp/suite && opa test /tmp/suite"),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "export", Usage: "write the tests, the library and the policy to `DIR` for stock OPA, instead of running them"},
				&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "list the tests that pass too"}, policyFlag(), jsonFlag(),
			},
			Action: testLayer,
		}
	})
}

func testLayer(c *cli.Context) error {
	w, err := takeLayerArgument(c)
	if err != nil {
		return err
	}
	return w.withAuthoring(c, func(project authoring.Project) error {
		suite, err := project.Suite(c.Context, w.projectLayer())
		if err != nil {
			return err
		}
		if dir := c.String("export"); dir != "" {
			if err := suite.Export(dir); err != nil {
				return err
			}
			return printChanged(c, []string{dir})
		}
		results, err := suite.Run(c.Context)
		if err != nil {
			return err
		}
		return w.printResults(c, results)
	})
}

func (w *workspace) printResults(c *cli.Context, results []authoring.Result) (err error) {
	counts, out := map[string]int{}, textOut(c)
	for _, result := range results {
		counts[result.Status]++
		if !c.Bool("json") && (result.Status != authoring.Passed || c.Bool("verbose")) {
			printf(out, "%s %s:%d: %s\n", strings.ToUpper(result.Status), w.shown(result.File), result.Line, result.Name)
			for line := range strings.Lines(result.Detail) {
				fmt.Fprintln(out, "    "+strings.TrimSuffix(line, "\n"))
			}
		}
	}
	switch {
	case c.Bool("json"):
		err = printJSON(c, map[string][]authoring.Result{"tests": results})
	case len(results) == 0:
		fmt.Fprintln(out, `There are no tests: give a rule "examples", or put a *_test.rego beside the policy.`)
	default:
		fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts[authoring.Passed], counts[authoring.Failed], counts[authoring.Skipped])
	}
	if err == nil && counts[authoring.Failed] > 0 {
		return exitStatus(1)
	}
	return err
}
