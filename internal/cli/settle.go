package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "settle",
			Category:  groupSwitch,
			Usage:     "record how an action ended, if skillgate still takes it to be running",
			ArgsUsage: "COMMAND|ID",
			Description: "An id settles every pending action of that step. With --succeeded the files are hashed now, and the receipt says that it rests on your word.\n\n" +
				example("skillgate settle --failed 'sh align.sh S01'", "skillgate settle --succeeded align"),
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "failed", Usage: "it died or was cancelled, and may run again"},
				&cli.BoolFlag{Name: "succeeded", Usage: "it ran to its end"}, policyFlag(), jsonFlag(),
			},
			Action: settle,
		}
	})
}

type settled struct {
	Command string `json:"command"`
	// Complete is about its receipt, and Lack says what keeps that from being so.
	Complete bool   `json:"complete"`
	Lack     string `json:"lack,omitempty"`
}

func settle(c *cli.Context) error {
	if c.NArg() != 1 || c.Bool("failed") == c.Bool("succeeded") {
		return usageError(c, errors.New("give --failed or --succeeded, and a command in quotes or a step's id"), false)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	w.cwd = w.root
	if err := w.storeLock(c.Context); err != nil {
		return fmt.Errorf("nothing is settled: %w", err)
	}
	return w.withEngine(c.Context, announcing(c, func(engine *core.Engine) error {
		all, err := w.settleNamed(c.Context, engine, c.Args().First(), c.Bool("succeeded"))
		if err != nil {
			return err
		}
		if c.Bool("json") {
			return printJSON(c, all)
		}
		for _, one := range all {
			receipt := "It has no complete receipt, and may run again."
			if one.Complete {
				receipt = "Its receipt is complete."
			}
			printf(textOut(c), "Settled `%s`. %s\n", one.Command, strings.TrimSpace(receipt+" "+one.Lack))
		}
		return nil
	}))
}

func (w *workspace) settleNamed(ctx context.Context, engine *core.Engine, name string, succeeded bool) (all []settled, err error) {
	registers, err := w.loadRegisters(ctx, engine)
	if err != nil {
		return nil, err
	}
	isKnown := false
	for _, register := range registers {
		for _, action := range register.Named(name) {
			isKnown = true
			one, err := w.settleOne(ctx, engine, action.Command, succeeded)
			if err != nil {
				return nil, err
			}
			all = append(all, one...)
		}
	}
	switch {
	case !isKnown:
		return nil, fmt.Errorf("no action has the id or the command %q; `skillgate actions` lists them", name)
	case all == nil:
		return nil, fmt.Errorf("%q is not pending", name)
	}
	return all, nil
}

// settleOne gives nothing for an action that is not pending.
func (w *workspace) settleOne(ctx context.Context, engine *core.Engine, command string, succeeded bool) ([]settled, error) {
	request := ungated(w.actionRequest(hostSettle, command))
	before := engine.Decide(ctx, request)
	if before.Failure != nil {
		return nil, errors.New(before.Failure.Cause)
	}
	if len(recordsOf[struct{}](before, "action-settled")) == 0 {
		return nil, nil
	}
	request.Event.Event, request.Event.Result = event.ToolAfter, &event.Result{OK: &succeeded}
	after := engine.Decide(ctx, request)
	if after.Failure != nil {
		return nil, errors.New(after.Failure.Cause)
	}
	one := settled{Command: command}
	receipts := recordsOf[struct{ ReceiptComplete bool }](after, stageReceipt)
	switch {
	case !succeeded:
	case len(receipts) == 0:
		one.Lack = "Its `skillgate run` never started, or used another store."
	default:
		one.Complete, one.Lack = receipts[0].ReceiptComplete, receiptLack(after)
	}
	return []settled{one}, nil
}
