package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/authoring"
	"github.com/skillgate-dev/skillgate/internal/base/version"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "status",
			Category:    groupSwitch,
			Usage:       "show the switches, the layers, and a session's evidence and denials",
			Description: example("skillgate status"),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "session", Usage: "the session's `ID`", DefaultText: "the project's latest"}, policyFlag(), jsonFlag(),
			},
			Action: status,
		}
	})
}

type statusReport struct {
	Version string `json:"version"`
	Enabled bool   `json:"enabled"`
	// OffBy names the file or variable that stops the gates, or is "session".
	OffBy   string        `json:"offBy,omitempty"`
	Root    string        `json:"root"`
	Store   string        `json:"store"`
	Layers  []input.Layer `json:"layers"`
	Notes   []string      `json:"notes,omitempty"`
	Skills  int           `json:"skills"`
	Session string        `json:"session,omitempty"`
	// Holdups are the files that keep rules from being judged in time.
	Holdups []authoring.Holdup `json:"holdups,omitempty"`
	// Evidence is the session's and its main agent's.
	Evidence input.Evidence `json:"evidence"`

	summary evaluator.Summary
}

func status(c *cli.Context) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	return w.withEngine(c.Context, func(engine *core.Engine) error {
		report := statusReport{Version: version.String(), Store: engine.Store().Location(), Session: c.String("session")}
		if report.Session == "" {
			report.Session, err = engine.Store().LatestSession(c.Context, w.root)
			if err != nil {
				return err
			}
		}
		outcome := engine.Decide(c.Context, w.statusRequest(report.Session))
		if outcome.Failure != nil {
			return errors.New(outcome.Failure.Cause)
		}
		in := outcome.Input
		report.summary, err = engine.Summary(c.Context, in)
		if err != nil {
			return err
		}
		report.Root, report.Layers, report.Evidence, report.OffBy = in.Root, in.Layers, in.Evidence, report.summary.Off
		report.Enabled, report.Skills = report.OffBy == "", len(catalog.Scan("", in.Root, w.environment.Variables))
		report.Notes = w.layerNotes(outcome)
		report.Holdups = w.authoring(engine).Holdups(c.Context, outcome.Layers)
		if c.Bool("json") {
			return printJSON(c, report)
		}
		report.print(textOut(c))
		return nil
	})
}

func (r *statusReport) print(out io.Writer) {
	state := "on"
	if !r.Enabled {
		state = "off (by " + r.OffBy + ")" + explain.ExceptLocked(r.Layers)
	}
	fmt.Fprintf(out, "skillgate %s: the gates are %s\nProject: %s\nStore:   %s\nSkills:  %d installed\n", r.Version, state, r.Root, r.Store, r.Skills)
	for _, layer := range r.Layers {
		fmt.Fprintln(out, "Policy: ", describeLayer(layer))
		if layer.Error != "" {
			fmt.Fprintf(out, "         %s\n", layer.Error)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(out, "Note:   ", note)
	}
	for _, holdup := range r.Holdups {
		fmt.Fprintf(out, "Too slow: %s.\n", holdup)
	}
	if r.Session == "" {
		fmt.Fprintln(out, "No session has been seen in this project.")
		return
	}
	session := r.summary
	fmt.Fprintf(out, "Session: %s\n  skills loaded: %s\n", r.Session, cmp.Or(strings.Join(session.Skills, ", "), "none"))
	if session.Proofs > 0 {
		fmt.Fprintf(out, "  proofs (an action's check passed, or a program's help was shown): %d\n", session.Proofs)
	}
	if session.Running > 0 {
		fmt.Fprintf(out, "  actions still running: %d\n", session.Running)
	}
	for _, skill := range slices.Sorted(maps.Keys(session.Denials)) {
		fmt.Fprintf(out, "  denials for %s: %s\n", skill, session.Denials[skill])
	}
}
