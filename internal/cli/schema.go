package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/schema"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "schema",
			Category:    groupAuthor,
			Usage:       "print the JSON Schema of a policy, an event, a decision or the Rego input",
			ArgsUsage:   "policy|event|decision|input",
			Description: example("skillgate schema policy > .skillgate/policy.schema.json"),
			Flags:       []cli.Flag{jsonFlag()},
			Action:      printSchema,
		}
	})
}

func printSchema(c *cli.Context) error {
	if c.NArg() != 1 {
		return errors.New("name one schema: policy, event, decision or input")
	}
	source, err := schema.Source(schema.Name(c.Args().First()))
	if err == nil {
		_, err = c.App.Writer.Write(append(source, '\n'))
	}
	return err
}
