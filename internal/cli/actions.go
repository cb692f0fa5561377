package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/authoring"
	"github.com/skillgate-dev/skillgate/internal/author/progress"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/lineage"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "actions",
			Category:    groupSwitch,
			Usage:       "show each managed action as done, stale, blocked or ready, with the reason and the next command",
			ArgsUsage:   "[ID|COMMAND]",
			Description: "Checks and the budget are those of the project's latest session.\n\n" + example("skillgate actions", "skillgate actions align --json", "skillgate actions --next"),
			Flags:       []cli.Flag{&cli.BoolFlag{Name: "next", Usage: "print only the checks and actions that can run now, one a line"}, policyFlag(), jsonFlag()},
			Action:      showActions,
		}
	})
}

func showActions(c *cli.Context) error {
	if c.NArg() > 1 {
		return usageError(c, errors.New("name one step, or one command in quotes"), false)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	return w.withReader(c, w.storeLock(c.Context), func(engine *core.Engine) error {
		standings, err := w.standings(c.Context, engine, c.Args().First())
		switch {
		case err != nil:
			return err
		case c.Bool("json"):
			return printJSON(c, standings)
		case c.Bool("next"):
			printNextRuns(textOut(c), standings)
		default:
			printStandings(textOut(c), standings)
		}
		return nil
	})
}

func (w *workspace) standings(ctx context.Context, engine *core.Engine, name string) (standings []progress.Standing, err error) {
	registers, err := w.loadRegisters(ctx, engine)
	if err != nil {
		return nil, err
	}
	session, err := core.LatestSession(ctx, engine.Store(), w.root)
	if err != nil {
		return nil, err
	}
	for _, register := range registers {
		survey := progress.Survey{
			Walker: &lineage.Walker{Register: register, Root: w.root, Home: w.home(), Hasher: engine.Hasher(), Store: engine.Store()},
			Findings: func(ctx context.Context, command string) ([]event.Finding, error) {
				return w.objections(ctx, engine, session, command)
			},
		}
		actions := register.All
		if name != "" {
			actions = register.Named(name)
		}
		for _, action := range actions {
			standing, err := survey.Of(ctx, action)
			if err != nil {
				return nil, err
			}
			standings = append(standings, standing)
		}
	}
	if standings == nil {
		return nil, fmt.Errorf("no action has the id or the command %q", name)
	}
	return standings, nil
}

// objections gives what the gates would say to a command in a session, even while they are off.
func (w *workspace) objections(ctx context.Context, engine *core.Engine, session, command string) ([]event.Finding, error) {
	request := w.actionRequest("", command)
	request.Event.Session, request.Event.Cwd, request.DryRun = cmp.Or(session, request.Event.Session), w.root, true
	outcome := engine.Decide(ctx, request)
	if outcome.Failure != nil {
		return nil, errors.New(outcome.Failure.Cause)
	}
	return authoring.FindingsWhenOn(ctx, outcome)
}

func printStandings(out io.Writer, standings []progress.Standing) {
	counts, step := map[string]int{}, ""
	for _, standing := range standings {
		if standing.ID != step {
			step = standing.ID
			printf(out, "%s:\n", cmp.Or(step, "without an id"))
		}
		counts[standing.State]++
		printf(out, "  %-8s %s\n", standing.State, standing.Command)
		if standing.State != progress.Done {
			fmt.Fprintf(out, "           %s\n", terminal.Line(standing.Reason))
		}
		if standing.Next != "" {
			fmt.Fprintf(out, "           next: %s\n", standing.Next)
		}
	}
	fmt.Fprintf(out, "%d done, %d stale, %d blocked, %d ready.\n", counts[progress.Done], counts[progress.Stale], counts[progress.Blocked], counts[progress.Ready])
}

// printNextRuns leaves out what is for the user to decide: a new pin, and settling.
func printNextRuns(out io.Writer, standings []progress.Standing) {
	printed := map[string]bool{}
	for _, standing := range standings {
		if strings.HasPrefix(standing.Next, "skillgate run ") && !printed[standing.Next] {
			printed[standing.Next] = true
			fmt.Fprintln(out, standing.Next)
		}
	}
}
