package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "log",
			Category:    groupLedger,
			Usage:       "list past decisions, oldest first",
			Description: example("skillgate log --effect deny --since 7d", "skillgate log --project . --follow"),
			Flags: append(filterFlags(),
				&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Value: 50, Usage: "the last `N` decisions; 0 for all"},
				&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "go on printing new decisions"},
				jsonFlag()),
			Action: withLedger(printLog),
		}
	})
}

func printLog(c *cli.Context, s *store.Store) error {
	filter, err := readFilter(c, s)
	if err != nil {
		return err
	}
	if c.Int("limit") < 0 {
		return errors.New("--limit cannot be negative; 0 lists all")
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	empty := true
	err = ledger.Tail(ctx, s, filter, c.Int("limit"), c.Bool("follow"), func(row *store.Row) error {
		empty = false
		if c.Bool("json") {
			return printJSON(c, ledger.LineOf(row))
		}
		return printLogLine(textOut(c), ledger.LineOf(row))
	})
	if err == nil && empty && !c.Bool("json") && !c.Bool("follow") {
		fmt.Fprintln(c.App.ErrWriter, "No decision matches.")
	}
	return err
}

func printLogLine(out io.Writer, line ledger.Line) error {
	// Some hosts' ids start with the time, so their ends tell them apart best.
	session := []rune(line.Session)
	text := fmt.Sprintf("%s  %s  %-8s  %-5s  %-13s %s%s\n", line.Time.Format(time.DateTime), oneLine(line.ID, 40),
		oneLine(string(session[max(0, len(session)-8):]), 8), line.Effect, line.Event, shippedBy(line), oneLine(line.Tool+" "+line.Subject, 100))
	if line.Off != "" {
		text += "    " + oneLine("The gates were off (by "+line.Off+").", 240) + "\n"
	}
	if line.Control != nil && line.Control.Action == "waive" {
		until := "until " + time.UnixMilli(line.Control.Until).Format(time.DateTime)
		text += "    " + oneLine(until+": "+cmp.Or(line.Control.Reason, "no reason was given"), 240) + "\n"
	}
	for _, finding := range line.Findings {
		rule := finding.Rule
		if finding.Muted != "" {
			rule += fmt.Sprintf(" (%s, would %s)", finding.Muted, finding.Would)
		}
		text += "    " + oneLine(rule+": "+finding.Reason, 240) + "\n"
	}
	_, err := io.WriteString(out, text)
	return err
}

// shippedBy is empty except in a copy. A row of the first release names no user and no machine.
func shippedBy(line ledger.Line) string {
	switch {
	case line.Sender == "":
		return ""
	case line.User == "":
		return oneLine(line.Sender, 60) + "  "
	}
	return oneLine(line.User+"@"+line.Machine, 60) + "  "
}
