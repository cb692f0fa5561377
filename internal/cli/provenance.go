package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/provenance"
	"github.com/skillgate-dev/skillgate/internal/core"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "provenance",
			Category:  groupLedger,
			Usage:     "show the chain of receipts behind an output, or export it as an RO-Crate",
			ArgsUsage: "FILE",
			Description: example("skillgate provenance results/table.tsv",
				"skillgate provenance results/table.tsv --crate crate --author 'A. Name' --license https://spdx.org/licenses/CC-BY-4.0"),
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "crate", Usage: "write a Process Run Crate, with copies of the files, into this new `FOLDER`", TakesFile: true},
				&cli.StringFlag{Name: "author", Usage: "who ran the analysis, as a `NAME` or an ORCID's URL"},
				&cli.StringFlag{Name: "license", Usage: "the crate's license, as a `NAME` or a URL"},
				&cli.UintFlag{Name: "max-copy-mib", Usage: "a file of more than `N` MiB is described, and not copied", Value: 100},
				jsonFlag(),
			},
			Action: showProvenance,
		}
	})
}

func showProvenance(c *cli.Context) error {
	if c.NArg() != 1 {
		return usageError(c, errors.New("name one output file or folder"), false)
	}
	if c.String("crate") == "" && slices.ContainsFunc([]string{"crate", "author", "license", "max-copy-mib"}, c.IsSet) {
		return usageError(c, errors.New("name the crate's folder with --crate"), false)
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	return w.withReader(c, w.storeLock(c.Context), func(engine *core.Engine) error {
		project := provenance.Project{Store: engine.Store(), Hasher: engine.Hasher(), Root: w.root, Home: w.home()}
		chain, err := project.Of(c.Context, w.policyPathOf(c.Args().First()))
		switch {
		case err != nil:
			return err
		case c.IsSet("crate"):
			return exportCrate(c, chain)
		case c.Bool("json"):
			return printJSON(c, chain)
		}
		chain.Print(textOut(c))
		return nil
	})
}

func exportCrate(c *cli.Context, chain *provenance.Chain) error {
	options := provenance.CrateOptions{
		Author: c.String("author"), License: c.String("license"), MaxCopyBytes: int64(min(c.Uint("max-copy-mib"), math.MaxInt32)) << 20, Now: time.Now(),
	}
	done, err := chain.WriteCrate(c.String("crate"), options)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, done)
	}
	out := textOut(c)
	printf(out, "Wrote %s: %s, %s copied and %d only described.\n", c.String("crate"), counted(done.Runs, "run"), counted(done.Copied, "file"), done.Described)
	if len(chain.Changed)+len(chain.Unexplained) > 0 {
		fmt.Fprintln(out, "Some of its files have changed since, or lack a receipt. The same command without --crate names them.")
	}
	return nil
}
