package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "explain",
			Category:  groupAuthor,
			Usage:     "show why a past decision came out as it did",
			ArgsUsage: "ID",
			Description: "Shows each rule that fired, the evidence that was looked for and what was found. `skillgate log` lists the ids.\n\n" +
				example("skillgate explain my2nqpb4cxjoklfgoc"),
			Flags:  []cli.Flag{copyFlag(), jsonFlag()},
			Action: explainDecision,
		}
	})
}

func explainDecision(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("name one decision by its id; `skillgate log` lists them")
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	return onLedger(c, func(c *cli.Context, s *store.Store) error {
		explanation, err := explain.Recorded(c.Context, s, c.Args().First())
		if err != nil {
			return err
		}
		return w.printExplanation(c, explanation)
	})
}

func (w *workspace) printExplanation(c *cli.Context, explanation *explain.Explanation) error {
	if c.Bool("json") {
		return printJSON(c, explanation)
	}
	explanation.Print(textOut(c), w.shown)
	return nil
}
