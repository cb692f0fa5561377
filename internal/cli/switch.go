package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store"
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
	lock := w.storeLock(c.Context)
	outcome := w.recordSwitch(c.Context, session, &input.Control{Action: action, Session: session != ""}, lock)
	// The switch for all sessions is the way out of a broken store, so it does not depend on being recorded.
	switch {
	case outcome.Failure == nil:
	case session != "" && action == "off":
		return fmt.Errorf("session %s is not switched off: %s. `skillgate off` needs no store, and stops the gates for all sessions", shell.QuoteWord(session), outcome.Failure.Cause)
	case session != "":
		return fmt.Errorf("session %s is not switched on: %s", shell.QuoteWord(session), outcome.Failure.Cause)
	case outcome.RecordedLater:
		printf(c.App.ErrWriter, "skillgate: the switch is not on the record until the store works: %s\n", outcome.Failure.Cause)
	default:
		printf(c.App.ErrWriter, "skillgate: the switch works, but the engine fails: %s\n", outcome.Failure.Cause)
	}
	if by := variables.OffSwitch(); action == "on" && by != "" {
		if filepath.IsAbs(by) {
			return errors.New("the gates are still off for all sessions: run `skillgate on`")
		}
		return fmt.Errorf("the gates are still off: unset %s", by)
	}
	report := switchReport{Enabled: action == "on", Locked: input.Locked(outcome.Input.Layers), Session: session}
	if report.Enabled || session != "" {
		if err := report.lookUpSessions(c, w, lock); err != nil {
			printf(c.App.ErrWriter, "skillgate: a session that was switched off alone stays off, and the store cannot say if there is one: %s\n", err)
		}
	}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	if session != "" {
		action += " for session " + shell.QuoteWord(session)
	}
	if !report.Enabled {
		action += explain.ExceptLocked(outcome.Input.Layers)
	}
	if report.SessionsOff != nil {
		action += ", except in " + counted(len(report.SessionsOff), "session")
	}
	printf(textOut(c), "The gates are %s.\n", action)
	printSessionsOff(textOut(c), report.SessionsOff)
	return nil
}

// recordSwitch does not wait again for a lock that has been found.
func (w *workspace) recordSwitch(ctx context.Context, session string, control *input.Control, lock error) *core.Outcome {
	request := w.controlRequest(session, control)
	if lock != nil {
		return core.Fail(ctx, request, input.Failure{Rule: core.RuleEngineError, Cause: lock.Error()})
	}
	var engine localEngine
	defer engine.close()
	return engine.Decide(ctx, request)
}

type switchReport struct {
	Enabled bool `json:"enabled"`
	// Locked names the layers whose rules hold either way.
	Locked []string `json:"locked,omitempty"`
	// Session is set if the switch is for it alone.
	Session string `json:"session,omitempty"`
	// SessionsOff are those that the switch for all sessions leaves off.
	SessionsOff []string `json:"sessionsOff,omitempty"`
}

// lookUpSessions is brief, since the switch has been made already.
func (r *switchReport) lookUpSessions(c *cli.Context, w *workspace, lock error) error {
	ctx, cancel := context.WithTimeout(c.Context, w.patience())
	defer cancel()
	s, err := w.openToRead(ctx, lock)
	if err != nil {
		return err
	}
	defer s.Close()
	if r.Session != "" {
		warnOfUnknownSession(c, s, r.Session)
		return nil
	}
	r.SessionsOff, err = core.SessionsOff(ctx, s)
	return err
}

// warnOfUnknownSession is no error: a program may name a session before its first event.
func warnOfUnknownSession(c *cli.Context, s *store.Store, session string) {
	if begun, err := core.HasBegun(c.Context, s, session); err == nil && !begun {
		printf(c.App.ErrWriter, "skillgate: no session %s is known yet; `skillgate status` shows the whole id of this project's latest.\n", shell.QuoteWord(session))
	}
}

func printSessionsOff(out io.Writer, sessions []string) {
	const shown = 10
	for _, session := range sessions[:min(shown, len(sessions))] {
		printf(out, "Session %[1]s stays off until `skillgate on --session %[1]s`.\n", shell.QuoteWord(session))
	}
	if len(sessions) > shown {
		printf(out, "So do %d more, which --json lists.\n", len(sessions)-shown)
	}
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
