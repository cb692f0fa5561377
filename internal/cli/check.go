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
			Name:      "check",
			Category:  groupAuthor,
			Usage:     "find the mistakes in every policy layer",
			ArgsUsage: "[PATH]",
			Description: "Errors are what stops a layer from loading or an action from running, such as a stale pin; they make it exit 1.\n" +
				"Warnings are rules that cannot fire or be met, and skills that are not installed.\n\n" + example("skillgate check --strict"),
			Flags:  []cli.Flag{&cli.BoolFlag{Name: "strict", Usage: "exit 1 on warnings too"}, policyFlag(), jsonFlag()},
			Action: checkLayers,
		}
	})
}

type checkReport struct {
	Layers   []*authoring.Report `json:"layers"`
	Errors   int                 `json:"errors"`
	Warnings int                 `json:"warnings"`
}

func checkLayers(c *cli.Context) error {
	w, err := takeLayerArgument(c)
	if err != nil {
		return err
	}
	return w.withAuthoring(c, func(project authoring.Project) error {
		report := checkReport{Layers: []*authoring.Report{}}
		for _, location := range w.environment.Locations(w.root) {
			if layer := project.Check(c.Context, location); layer != nil {
				report.add(layer)
			}
		}
		if !c.Bool("json") {
			report.print(c, w)
		} else if err := printJSON(c, report); err != nil {
			return err
		}
		if report.Errors > 0 || (c.Bool("strict") && report.Warnings > 0) {
			return exitStatus(1)
		}
		return nil
	})
}

func (r *checkReport) add(layer *authoring.Report) {
	r.Layers = append(r.Layers, layer)
	for _, problem := range layer.Problems {
		if problem.Warning {
			r.Warnings++
		} else {
			r.Errors++
		}
	}
}

func (r *checkReport) print(c *cli.Context, w *workspace) {
	out := textOut(c)
	if len(r.Layers) == 0 {
		fmt.Fprintln(out, "There is no policy here, so only the built-in gates apply. `skillgate init` writes one.")
		return
	}
	for _, layer := range r.Layers {
		printf(out, "The %s policy (%s)", layer.Name, w.shown(layer.Path))
		if layer.Rules+layer.Actions > 0 {
			printf(out, ": %s, %s", counted(layer.Rules, "rule"), counted(layer.Actions, "action"))
		}
		if layer.Packs != nil {
			printf(out, ", with %s", strings.Join(layer.Packs, ", "))
		}
		fmt.Fprintln(out)
		w.printProblems(out, layer.Problems)
	}
	fmt.Fprintf(out, "%s, %s\n", counted(r.Errors, "error"), counted(r.Warnings, "warning"))
}
