package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/fleet"
)

const groupLedger = "The ledger"

func withoutArguments(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.Args().Present() {
			return usageError(c, fmt.Errorf("%q is not an option", c.Args().First()), false)
		}
		return action(c)
	}
}

// withLedger makes a command that takes no arguments and reads a ledger.
func withLedger(work func(*cli.Context, *store.Store) error) cli.ActionFunc {
	return withoutArguments(func(c *cli.Context) error { return onLedger(c, work) })
}

// onLedger runs work on the copy that the command names, or else on the user's store.
func onLedger(c *cli.Context, work func(*cli.Context, *store.Store) error) error {
	if c.String("copy") != "" {
		return withCopy(c, func(opened *fleet.Copy) error { return work(c, opened.Store) })
	}
	s, err := openStore(c.Context, settings.FromProcess())
	if err != nil {
		return err
	}
	if err := work(c, s); err != nil {
		_ = s.Close() // The first error is the one to report, and may be an exit status.
		return err
	}
	return s.Close()
}

// scopeFlags choose sessions and a period.
func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "session", Usage: "only sessions whose id contains this `TEXT`"},
		&cli.StringFlag{Name: "project", Usage: "only the project that contains this `FOLDER`", TakesFile: true},
		&cli.StringFlag{Name: "since", Usage: "from this `TIME` on: an age such as 90m or 7d, a date, or RFC 3339"},
		&cli.StringFlag{Name: "until", Usage: "before this `TIME`"},
		copyFlag(),
	}
}

func filterFlags() []cli.Flag {
	return append(scopeFlags(),
		&cli.StringFlag{Name: "rule", Usage: "only decisions with a finding of this `RULE`; 'action.*' covers a family"},
		&cli.StringFlag{Name: "machine", Usage: "in a copy, only the rows from the machine with this host `NAME`"},
		&cli.StringFlag{Name: "effect", Usage: "only decisions with this `EFFECT`: allow, warn, ask or deny"})
}

// readFilter completes a session's id from the store, if there is one.
func readFilter(c *cli.Context, s *store.Store) (f store.Filter, err error) {
	f = store.Filter{Rule: c.String("rule"), Effect: c.String("effect"), Machine: c.String("machine")}
	if f.Machine != "" && s.IsLocal() {
		return f, errors.New("this ledger has only this machine's rows; --machine goes with --copy")
	}
	if f.Effect != "" && event.Strictness(event.Effect(f.Effect)) < 0 {
		return f, fmt.Errorf("--effect is %q, not allow, warn, ask or deny", f.Effect)
	}
	if folder := c.String("project"); folder != "" {
		folder, err = filepath.Abs(folder)
		if err != nil {
			return f, err
		}
		f.Project = core.FindRoot(folder)
	}
	var sinceErr, untilErr error
	f.Since, sinceErr = timeFlag(c, "since")
	f.Until, untilErr = timeFlag(c, "until")
	f.Session = c.String("session")
	if f.Session != "" && s != nil {
		f.Session, err = completeSession(c, s, f.Session)
	}
	return f, errors.Join(sinceErr, untilErr, err)
}

// completeSession also tells of the other chains that a copy has for the session.
func completeSession(c *cli.Context, s *store.Store, part string) (string, error) {
	session, err := s.CompleteSession(c.Context, part)
	if err != nil {
		return "", err
	}
	others, err := s.Namesakes(c.Context, session)
	for _, other := range others {
		fmt.Fprintf(terminal.SafeWriter(c.App.ErrWriter), "skillgate: %s has more rows with this session's id; see them with --session %q\n", oneLine(other.Machine, 80), other.ID)
	}
	return session, err
}

// timeFlag gives milliseconds since 1970; 0 if the flag is not set.
func timeFlag(c *cli.Context, name string) (int64, error) {
	if !c.IsSet(name) {
		return 0, nil
	}
	moment, understood := parseMoment(c.String(name), time.Now())
	if !understood {
		return 0, fmt.Errorf("--%s is %q; give an age such as 90m or 7d, a date such as 2026-01-31, or an RFC 3339 time", name, c.String(name))
	}
	return max(1, moment.UnixMilli()), nil
}

func parseMoment(text string, now time.Time) (time.Time, bool) {
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(count, 10, 16)
		return now.AddDate(0, 0, -int(days)), err == nil
	}
	if age, err := time.ParseDuration(text); err == nil {
		return now.Add(-age), age >= 0 && text != "0"
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

// oneLine shortens text for a list. Without line breaks, an agent's text cannot pass for a line of ours.
func oneLine(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

func counted[N int | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
