package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

func init() {
	for name, usage := range map[string]string{"off": "stop all gates, on the record", "on": "start the gates again"} {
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
	// The switch for all sessions is the way out of a broken store, so it does not depend on being recorded.
	if err := w.control(c, session, input.Control{Action: action, Session: session != ""}); err != nil && session != "" {
		return err
	} else if err != nil {
		fmt.Fprintln(terminal.SafeWriter(c.App.ErrWriter), "skillgate: the switch is not on the record:", err)
	}
	if by := variables.OffSwitch(); action == "on" && by != "" {
		return fmt.Errorf("the gates are still off: unset %s", by)
	}
	if c.Bool("json") {
		return printJSON(c, map[string]bool{"enabled": action == "on"})
	}
	fmt.Fprintf(textOut(c), "The gates are %s.\n", action)
	return nil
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

// control sends a command of the user's through the engine, which records it. session may be empty.
func (w *workspace) control(c *cli.Context, session string, control input.Control) error {
	if session == "" {
		session = core.OwnSession + "control"
	}
	return w.withEngine(c.Context, func(engine *core.Engine) error {
		request := core.Request{Event: event.Event{Session: session, Cwd: w.cwd}, Environment: w.environment, Control: &control}
		if failure := engine.Decide(c.Context, request).Failure; failure != nil {
			return errors.New(failure.Cause)
		}
		return nil
	})
}
