package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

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
			Usage:       "show the switches, the waivers, the layers, and a session's evidence and denials",
			Description: "The exit status is 1 if the store fails, or another program keeps it locked.\n\n" + example("skillgate status"),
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
	// StoreError says why no decision can be recorded now.
	StoreError string `json:"storeError,omitempty"`
	// SessionsOff are those that were switched off alone, in any project.
	SessionsOff []string `json:"sessionsOff,omitempty"`
	// Waivers gives, for each rule that is waived in this project, the time at which that ends.
	Waivers map[string]time.Time `json:"waivers,omitempty"`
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
	lock := w.storeLock(c.Context)
	return w.withReader(c, lock, func(engine *core.Engine) error {
		report := statusReport{Version: version.String(), Store: engine.Store().Location(), Session: c.String("session")}
		if report.Session == "" {
			report.Session, err = core.LatestSession(c.Context, engine.Store(), w.root)
			if err != nil {
				return err
			}
		} else {
			warnOfUnknownSession(c, engine.Store(), report.Session)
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
		report.Waivers, err = engine.Waivers(c.Context, outcome)
		if err != nil {
			return err
		}
		report.SessionsOff, err = core.SessionsOff(c.Context, engine.Store())
		if err != nil {
			return err
		}
		return report.answer(c, lock)
	})
}

func (r *statusReport) answer(c *cli.Context, lock error) error {
	if lock != nil {
		r.StoreError = lock.Error()
	}
	if !c.Bool("json") {
		r.print(textOut(c))
	} else if err := printJSON(c, r); err != nil {
		return err
	}
	if lock != nil {
		return exitStatus(1)
	}
	return nil
}

func (r *statusReport) print(out io.Writer) {
	state := "on"
	if !r.Enabled {
		state = "off (by " + r.OffBy + ")" + explain.ExceptLocked(r.Layers)
	}
	printf(out, "skillgate %s: the gates are %s\nProject: %s\nStore:   %s\nSkills:  %d installed\n", r.Version, state, r.Root, r.Store, r.Skills)
	if r.StoreError != "" {
		printf(out, "Problem: no call can be recorded: %s\n", r.StoreError)
	}
	for _, layer := range r.Layers {
		printf(out, "Policy:  %s\n", describeLayer(layer))
		if layer.Error != "" {
			printf(out, "         %s\n", layer.Error)
		}
	}
	for _, note := range r.Notes {
		printf(out, "Note:    %s\n", note)
	}
	for _, holdup := range r.Holdups {
		printf(out, "Too slow: %s.\n", holdup)
	}
	for _, rule := range slices.Sorted(maps.Keys(r.Waivers)) {
		printf(out, "Waived:  %s until %s\n", rule, r.Waivers[rule].Format(time.DateTime))
	}
	printSessionsOff(out, r.SessionsOff)
	if r.Session == "" {
		fmt.Fprintln(out, "No session has been seen in this project.")
		return
	}
	session := r.summary
	printf(out, "Session: %s\n  skills loaded: %s\n", r.Session, cmp.Or(strings.Join(session.Skills, ", "), "none"))
	if session.Proofs > 0 {
		fmt.Fprintf(out, "  proofs (an action's check passed, or a program's help was shown): %d\n", session.Proofs)
	}
	if session.Running > 0 {
		fmt.Fprintf(out, "  actions still running: %d\n", session.Running)
	}
	for _, skill := range slices.Sorted(maps.Keys(session.Denials)) {
		printf(out, "  denials for %s: %s\n", skill, session.Denials[skill])
	}
}
