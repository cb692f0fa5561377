package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

func init() {
	for name, usage := range map[string]string{"off": "stop all gates but those of a locked policy, on the record", "on": "start the gates again"} {
		register(func() *cli.Command {
			return &cli.Command{
				Name:        name,
				Category:    groupSwitch,
				Usage:       usage,
				Description: example("skillgate "+name, "skillgate "+name+" --session 2f791870-da4e-4c4f-baaa-c087485d7dc2"),
				Flags:       []cli.Flag{&cli.StringFlag{Name: "session", Usage: "for the session with this `ID` alone"}, jsonFlag()},
				Action:      flip,
			}
		})
	}
}

func flip(c *cli.Context) error {
	if c.Args().Present() {
		return fmt.Errorf("%s takes no argument; name a session with --session", c.Command.Name)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	action, session, variables := c.Command.Name, c.String("session"), w.environment.Variables
	if session == "" {
		if err := setOffFile(variables, action == "off"); err != nil {
			return err
		}
	}
	var engine localEngine
	defer engine.close()
	outcome := engine.Decide(c.Context, w.controlRequest(session, &input.Control{Action: action, Session: session != ""}))
	// The switch for all sessions is the way out of a broken store, so it does not depend on being recorded.
	switch notes := terminal.SafeWriter(c.App.ErrWriter); {
	case outcome.Failure == nil:
	case session != "":
		return fmt.Errorf("%s; without --session, the switch needs no store", outcome.Failure.Cause)
	case outcome.RecordedLater:
		fmt.Fprintln(notes, "skillgate: the switch is not on the record until the store works:", outcome.Failure.Cause)
	default:
		fmt.Fprintln(notes, "skillgate: the switch works, but the engine fails:", outcome.Failure.Cause)
	}
	if by := variables.OffSwitch(); action == "on" && by != "" {
		return fmt.Errorf("the gates are still off: unset %s", by)
	}
	report := switchReport{Enabled: action == "on", Locked: input.Locked(outcome.Input.Layers)}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	if !report.Enabled {
		action += explain.ExceptLocked(outcome.Input.Layers)
	}
	fmt.Fprintf(textOut(c), "The gates are %s.\n", action)
	return nil
}

type switchReport struct {
	Enabled bool `json:"enabled"`
	// Locked names the layers whose rules hold either way.
	Locked []string `json:"locked,omitempty"`
}

func setOffFile(variables settings.Variables, off bool) (err error) {
	if off {
		if err := os.MkdirAll(variables.StateDir(), 0o700); err != nil {
			return fmt.Errorf("%w; setting SKILLGATE=0 also stops the gates", err)
		}
		return os.WriteFile(variables.OffFile(), nil, 0o600)
	}
	for _, file := range []string{variables.OffFile(), variables.PluginOffFile()} {
		if removeErr := os.Remove(file); !textfile.IsAbsent(removeErr) {
			err = errors.Join(err, removeErr)
		}
	}
	return err
}

// controlRequest is a command of the user's for the engine, which records it. session may be empty.
func (w *workspace) controlRequest(session string, control *input.Control) core.Request {
	return core.Request{Event: event.Event{Session: cmp.Or(session, core.OwnSession+"control"), Cwd: w.cwd}, Environment: w.environment, Control: control}
}

// statusRequest finds the switches and the layers in force, and records nothing.
func (w *workspace) statusRequest(session string) core.Request {
	request := w.controlRequest(session, &input.Control{Action: "status"})
	request.DryRun = true
	return request
}
