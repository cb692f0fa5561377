package cli

import (
	"cmp"
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "packs",
			Category:  groupAuthor,
			Usage:     "list the packs of rules that ship with skillgate, or print one",
			ArgsUsage: "[NAME]",
			Description: `A policy takes packs with "use", and leaves some of their rules out with "skip".` + "\n\n" +
				example("skillgate packs", "skillgate packs git-safety"),
			Flags:  []cli.Flag{jsonFlag()},
			Action: showPacks,
		}
	})
}

func showPacks(c *cli.Context) error {
	switch c.NArg() {
	case 0:
		return listPacks(c)
	case 1:
		return printPack(c, c.Args().First())
	}
	return usageError(c, errors.New("name one pack, or none"), false)
}

func printPack(c *cli.Context, name string) error {
	pack, text, err := policy.ReadPack(name)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, pack)
	}
	_, err = c.App.Writer.Write(text)
	return err
}

func listPacks(c *cli.Context) error {
	packs, err := policy.Packs()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, packs)
	}
	out := tabwriter.NewWriter(textOut(c), 0, 0, 2, ' ', 0)
	for _, pack := range packs {
		printf(out, "%s: %s\n", pack.Name, pack.Summary)
		for _, rule := range pack.Parsed() {
			printf(out, "  rule.%s\t%s\t%s\n", rule.ID, cmp.Or(rule.Effect, "deny"), rule.Reason)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "`skillgate packs NAME` prints a pack's rules with their examples.")
	return out.Flush()
}
