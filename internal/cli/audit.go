package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "audit",
			Category:    groupLedger,
			Usage:       "verify, export, prune or ship the ledger",
			Description: example("skillgate audit verify"),
			Subcommands: []*cli.Command{{
				Name:        "verify",
				Usage:       "name the first row that was edited, removed or reordered",
				Description: "Exits 0 if the ledger is intact, 2 if it was changed, and 1 if it could not run.\n\n" + example("skillgate audit verify --checkpoint ledger.checkpoint"),
				Flags:       []cli.Flag{&cli.StringFlag{Name: "checkpoint", Usage: "also compare with this `FILE`", TakesFile: true}, copyFlag(), jsonFlag()},
				Action:      withLedger(verifyLedger),
			}, {
				Name:        "checkpoint",
				Usage:       "verify the ledger, then print where each chain ends, for you to keep elsewhere",
				Description: example("skillgate audit checkpoint > ledger.checkpoint"),
				Flags:       []cli.Flag{copyFlag(), jsonFlag()},
				Action:      withLedger(writeCheckpoint),
			}, {
				Name:        "export",
				Usage:       "print whole rows as NDJSON",
				Description: example("skillgate audit export --since 30d > ledger.ndjson", "skillgate audit export --after 1042.1767268800000.9f86d081884c7d65"),
				Flags: append(filterFlags(),
					&cli.StringFlag{Name: "after", Usage: "only the rows that follow the line with this `CURSOR`; empty or 0 for all"}, jsonFlag()),
				Action: withLedger(exportLedger),
			}, {
				Name:        "prune",
				Usage:       "remove old rows, and the evidence and policies that only they needed",
				Description: "Receipts of managed actions stay unless --receipts names them.\n\n" + example("skillgate audit prune --before 30d", "skillgate audit prune --receipts align --before 1d"),
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "before", Aliases: []string{"older-than"}, Usage: "an age such as 30d, a date, or an RFC 3339 `TIME`", DefaultText: "SKILLGATE_RETENTION_DAYS, or 90d"},
					&cli.StringSliceFlag{Name: "receipts", Usage: "prune only this project's receipts with this `NAME`: a step's id, a command, an output, a receipt's id, or all", KeepSpace: true},
					copyFlag(), jsonFlag(),
				},
				Action: withoutArguments(prune),
			}, shipCommand(), setUpCommand(), metricsCommand()},
		}
	})
}

func verifyLedger(c *cli.Context, s *store.Store) error {
	verdict, err := ledger.Verify(c.Context, s)
	if err != nil {
		return err
	}
	if c.IsSet("checkpoint") {
		// A pipe will do, so that a checkpoint can come straight from another machine.
		file, err := os.Open(c.String("checkpoint"))
		if err != nil {
			return err
		}
		defer file.Close()
		if err := verdict.Compare(c.Context, s, file, ledger.RetentionCutoff(settings.FromProcess(), time.Now())); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	if c.Bool("json") {
		err = printJSON(c, verdict)
	} else {
		printAuditVerdict(textOut(c), verdict, c.IsSet("checkpoint"))
	}
	if err == nil && !verdict.Intact {
		return exitStatus(2)
	}
	return err
}

func printAuditVerdict(out io.Writer, v *ledger.Verdict, compared bool) {
	if v.Intact {
		fmt.Fprintf(out, "The ledger is intact: %s in %s.\n", counted(v.Rows, "row"), counted(v.Sessions, "session"))
	} else {
		fmt.Fprintf(out, "The ledger was changed (%s). The first:\n  %s\n", counted(v.Faults, "fault"), oneLine(v.First.Error(), 500))
	}
	if v.PrunedBefore != 0 {
		fmt.Fprintf(out, "Rows from before %s were pruned.\n", time.UnixMilli(v.PrunedBefore).Format(time.DateTime))
	}
	if compared {
		fmt.Fprintf(out, "Compared %s with the checkpoint; %d more are past retention.\n", counted(v.Compared, "session"), v.Expired)
	}
}

func writeCheckpoint(c *cli.Context, s *store.Store) error {
	verdict, err := ledger.Verify(c.Context, s)
	if err != nil {
		return err
	}
	if !verdict.Intact {
		return fmt.Errorf("no checkpoint of a changed ledger: %w", verdict.First)
	}
	return ledger.WriteCheckpoint(c.Context, s, time.Now(), c.App.Writer)
}

func exportLedger(c *cli.Context, s *store.Store) error {
	filter, err := readFilter(c, s)
	if err != nil {
		return err
	}
	out := dataOut(c)
	if !c.IsSet("after") {
		return ledger.Export(c.Context, s, filter, out)
	}
	after, err := ledger.ParseCursor(c.String("after"))
	if err != nil {
		return fmt.Errorf("--after: %w", err)
	}
	startedOver, err := ledger.ExportAfter(c.Context, s, filter, after, out)
	if startedOver {
		fmt.Fprintln(c.App.ErrWriter, "skillgate: this ledger does not have the cursor's row, as after a restore, so the export started over; drop repeated rows by their hash.")
	}
	return err
}

func prune(c *cli.Context) error {
	cutoff, err := timeFlag(c, "before")
	if err != nil {
		return err
	}
	if !c.IsSet("before") {
		cutoff = ledger.RetentionCutoff(settings.FromProcess(), time.Now())
		if cutoff == 0 {
			return errors.New("SKILLGATE_RETENTION_DAYS keeps everything; say what to remove with --before")
		}
	}
	if c.String("copy") != "" {
		return pruneCopy(c, cutoff)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	return w.withEngine(c.Context, func(engine *core.Engine) error { return w.pruneOwn(c, engine, cutoff) })
}

func (w *workspace) pruneOwn(c *cli.Context, engine *core.Engine, cutoff int64) error {
	s := engine.Store()
	if s.IsLocal() && engine.OwnLayers(c.Context, w.environment).ShipSection() != nil {
		if _, err := ledger.StartShipping(c.Context, s); err != nil {
			return err
		}
	}
	if c.IsSet("receipts") {
		return w.pruneReceipts(c, s, cutoff)
	}
	done, err := ledger.Prune(c.Context, s, cutoff, time.Now(), nil)
	if err != nil {
		return err
	}
	return printPruned(c, done)
}

func printPruned(c *cli.Context, done ledger.Pruned) error {
	if c.Bool("json") {
		return printJSON(c, done)
	}
	fmt.Fprintf(textOut(c), "Removed %s, %s and %s from before %s.\n", counted(done.Rows, "row"), counted(done.Sessions, "whole session"),
		counted(done.Blobs, "blob"), time.UnixMilli(done.Before).Format(time.DateTime))
	printUnshipped(c, done)
	return nil
}

func printUnshipped(c *cli.Context, done ledger.Pruned) {
	if done.Unshipped > 0 {
		fmt.Fprintf(textOut(c), "Later rows stay, with %s still to ship; run `skillgate audit ship`, and prune again.\n", counted(done.Unshipped, "row"))
	}
}

func (w *workspace) pruneReceipts(c *cli.Context, s *store.Store, cutoff int64) error {
	done, err := ledger.PruneReceipts(c.Context, s, w.root, c.StringSlice("receipts"), cutoff, time.Now())
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, done)
	}
	fmt.Fprintf(textOut(c), "Removed %s, in %s from before %s.\n", counted(done.Receipts, "receipt"), counted(done.Rows, "row"), time.UnixMilli(done.Before).Format(time.DateTime))
	printUnshipped(c, done.Pruned)
	if done.Kept > 0 {
		fmt.Fprintf(textOut(c), "Kept %d with that name: newer than that, or part of the chain by which another receipt verifies.\n", done.Kept)
	}
	return nil
}
