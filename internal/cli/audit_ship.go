package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/store/fleet"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func shipCommand() *cli.Command {
	return &cli.Command{
		Name:  "ship",
		Usage: "send this machine's new rows to the team's copy in PostgreSQL",
		Description: "It may be stopped and run again at any time. From its first run on, no prune removes a row that is still to be sent.\n\n" +
			example("skillgate audit ship", "skillgate audit ship --to postgres://skillgate_sender@db.example.com/skillgate"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "the copy's postgres:// `URL`", DefaultText: `that of "ship" in the system layer or the user's`},
			&cli.BoolFlag{Name: "forget", Usage: "send nothing, and stop keeping old rows for the copy"},
			jsonFlag(),
		},
		Action: withoutArguments(func(c *cli.Context) error {
			w, err := newWorkspace(c)
			if err != nil {
				return err
			}
			return w.withEngine(c.Context, func(engine *core.Engine) error {
				engine.RecordWaiting(c.Context, w.environment)
				return shipNow(c, engine, engine.OwnLayers(c.Context, w.environment))
			})
		}),
	}
}

func shipNow(c *cli.Context, engine *core.Engine, own *core.Outcome) error {
	if c.Bool("forget") {
		return forgetShipping(c, engine, own)
	}
	url := c.String("to")
	if url == "" {
		section := own.ShipSection()
		if section == nil {
			return whyNoDestination(own)
		}
		url = section.To
	}
	done, err := fleet.Ship(c.Context, engine.Store(), url, own.Input.Layers)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, done)
	}
	_, err = fmt.Fprintf(textOut(c), "Shipped %s to %s.\n", counted(done.Rows, "new row"), done.To)
	return err
}

func whyNoDestination(own *core.Outcome) error {
	if own.Failure != nil {
		return errors.New(own.Failure.Cause)
	}
	for _, layer := range own.Input.Layers {
		if layer.Error != "" {
			return fmt.Errorf("the %s policy does not load: %s", layer.Name, layer.Error)
		}
	}
	return errors.New(`neither the system layer nor the user's has "ship"; add it there, or give --to URL`)
}

func forgetShipping(c *cli.Context, engine *core.Engine, own *core.Outcome) error {
	if own.ShipSection() != nil {
		return errors.New(`the system layer or the user's still has "ship"; take it out first`)
	}
	if err := ledger.StopShipping(c.Context, engine.Store()); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, map[string]bool{"shipping": false})
	}
	_, err := fmt.Fprintln(textOut(c), "Old rows are no longer kept for a copy.")
	return err
}
