package cli

import (
	"errors"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:     "decide",
			Category: groupDecide,
			Usage:    "read JSON events on stdin and print a decision for each",
			Description: "Exits 0 if the last decision is allow or warn, 2 if it is ask or deny, and 1 if it could not run.\n\n" +
				example(`echo '{"event":"tool.before","session":"s1","cwd":"/tmp","tool":{"kind":"shell","command":"ls"}}' | skillgate decide`),
			Flags:  []cli.Flag{policyFlag(), jsonFlag(), &cli.BoolFlag{Name: "resident", Usage: "decide in the resident engine, starting it if need be"}},
			Action: decide,
		}
	})
}

func decide(c *cli.Context) error {
	if c.Args().Present() {
		return errors.New("decide reads its events on stdin: skillgate decide < FILE")
	}
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	var engine localEngine
	defer engine.close()
	last := event.Decision{Effect: event.Allow}
	for stream := event.NewStream(c.App.Reader); ; {
		next, err := stream.Next()
		request := core.Request{Event: next, Environment: w.environment}
		switch _, malformed := errors.AsType[event.MalformedError](err); {
		case errors.Is(err, io.EOF):
			return statusOf(last)
		case malformed:
			last = engine.Refuse(c.Context, request, err).Decision
		case err != nil:
			return err
		case c.Bool("resident"):
			last = decideResident(c.Context, &engine, request)
		default:
			last = engine.Decide(c.Context, request).Decision
		}
		if terminal.Is(c.App.Writer) && !c.Bool("json") {
			printDecision(textOut(c), last)
		} else if err := printJSON(c, last); err != nil {
			return err
		}
	}
}
