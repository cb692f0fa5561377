package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/store/fleet"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func copyFlag() cli.Flag {
	return &cli.StringFlag{Name: "copy", Usage: "work on the team's copy of the ledger, at this postgres:// `URL`", EnvVars: []string{"SKILLGATE_COPY"}, DefaultText: "none"}
}

var errNoCopy = errors.New("name the team's copy of the ledger with --copy URL, or in SKILLGATE_COPY")

func withCopy(c *cli.Context, work func(*fleet.Copy) error) error {
	if c.String("copy") == "" {
		return errNoCopy
	}
	opened, err := fleet.Open(c.Context, c.String("copy"))
	if err != nil {
		return err
	}
	defer opened.Close()
	return work(opened)
}

func setUpCommand() *cli.Command {
	return &cli.Command{
		Name:  "setup",
		Usage: "make a PostgreSQL database the team's copy of the ledger, and give its roles their rights",
		Description: "A role that does not exist is created, without a password. It is safe to run again.\n\n" +
			example("skillgate audit setup --copy postgres://admin@db.example.com/skillgate", "skillgate audit setup --print --reader grafana > setup.sql"),
		Flags: []cli.Flag{
			copyFlag(),
			&cli.StringSliceFlag{Name: "sender", Usage: "a `ROLE` that may only add rows", Value: cli.NewStringSlice("skillgate_sender")},
			&cli.StringSliceFlag{Name: "reader", Usage: "a `ROLE` that may only read", Value: cli.NewStringSlice("skillgate_reader")},
			&cli.BoolFlag{Name: "print", Usage: "print the SQL instead of running it"},
			jsonFlag(),
		},
		Action: withoutArguments(setUpCopy),
	}
}

func setUpCopy(c *cli.Context) error {
	roles := fleet.Roles{Senders: c.StringSlice("sender"), Readers: c.StringSlice("reader")}
	if c.Bool("print") {
		script, err := fleet.SetUpScript(roles)
		if err != nil {
			return err
		}
		_, err = io.WriteString(c.App.Writer, "BEGIN;\n\n"+script+"\nCOMMIT;\n")
		return err
	}
	if c.String("copy") == "" {
		return errNoCopy
	}
	if err := fleet.SetUp(c.Context, c.String("copy"), roles); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, roles)
	}
	out := textOut(c)
	fmt.Fprintln(out, "The copy is ready.")
	for _, role := range roles.Senders {
		printf(out, "  %s may add rows.\n", role)
	}
	for _, role := range roles.Readers {
		printf(out, "  %s may read them.\n", role)
	}
	_, err := fmt.Fprintln(out, `A new role has no password yet. Give it one in psql, with \password ROLE.`)
	return err
}

func metricsCommand() *cli.Command {
	return &cli.Command{
		Name:        "metrics",
		Usage:       "count the team's decisions, waivers, switches and machines, in Prometheus' text format",
		Description: example("skillgate audit metrics --copy postgres://skillgate_reader@db.example.com/skillgate --since 7d"),
		Flags: []cli.Flag{
			copyFlag(), &cli.StringFlag{Name: "since", Usage: "count from this `TIME` on: an age such as 90m or 7d, a date, or RFC 3339", DefaultText: "24h"}, jsonFlag(),
		},
		Action: withoutArguments(func(c *cli.Context) error {
			return withCopy(c, func(from *fleet.Copy) error { return printMetrics(c, from) })
		}),
	}
}

func printMetrics(c *cli.Context, from *fleet.Copy) error {
	now := time.Now()
	since, err := timeFlag(c, "since")
	if err != nil {
		return err
	}
	if since == 0 {
		since = now.Add(-24 * time.Hour).UnixMilli()
	}
	metrics, err := from.Metrics(c.Context, time.UnixMilli(since), now)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, metrics)
	}
	return metrics.WritePrometheus(dataOut(c))
}

func pruneCopy(c *cli.Context, cutoff int64) error {
	if c.IsSet("receipts") && !slices.Equal(c.StringSlice("receipts"), []string{ledger.AllReceipts}) {
		return errors.New("a copy's receipts go only all together; give --receipts all")
	}
	return withCopy(c, func(from *fleet.Copy) error {
		done, err := from.Prune(c.Context, cutoff, time.Now(), c.IsSet("receipts"))
		if err != nil {
			return err
		}
		return printPruned(c, done)
	})
}
