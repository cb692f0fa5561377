package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/routescore"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:        "route",
			Category:    groupDecide,
			Usage:       "show the skills that a prompt is routed to, with ranks and reasons",
			ArgsUsage:   "PROMPT (or - for standard input)",
			Description: "It records nothing.\n\n" + example(`skillgate route "merge these PDFs"`),
			Flags: append(routingFlags(),
				&cli.StringFlag{Name: "session", Usage: "route as in the session `ID`, with its catalog and loaded skills"},
				&cli.BoolFlag{Name: "judge-request", Usage: "for a host's plugin: print what to ask the host's model"},
			),
			Action: routePrompt,
		}
	})
}

func routingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "catalog", Usage: "a folder of skills, or a JSON or JSONL `FILE` of them", DefaultText: "the installed skills", TakesFile: true},
		&cli.StringFlag{Name: "host", Usage: "look only in this `HOST`'s skill folders"},
		policyFlag(), jsonFlag(),
	}
}

// withRouting runs work with a request that lacks only its prompt. catalog is a path, or "" for the session's skills.
func withRouting(c *cli.Context, catalog string, work func(*core.Engine, core.Request) error) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	w.environment.Host = c.String("host")
	request := core.Request{Event: event.Event{Session: cmp.Or(c.String("session"), core.OwnSession+"route"), Cwd: w.cwd}, Environment: w.environment}
	if catalog != "" {
		scratch, err := os.MkdirTemp("", "skillgate-catalog-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		request.Event.Skills, err = routescore.ReadCatalog(catalog, scratch)
		if err != nil {
			return err
		}
	}
	return w.withEngine(c.Context, func(engine *core.Engine) error { return work(engine, request) })
}

func routePrompt(c *cli.Context) error {
	prompt := strings.Join(c.Args().Slice(), " ")
	switch prompt {
	case "-":
		content, err := io.ReadAll(io.LimitReader(c.App.Reader, routescore.MaxFileBytes))
		if err != nil {
			return err
		}
		prompt = string(textfile.Decode(content))
	case "":
		return usageError(c, errors.New("give a prompt"), false)
	}
	return withRouting(c, c.String("catalog"), func(engine *core.Engine, request core.Request) error {
		if c.Bool("judge-request") {
			return printJudgeRequest(c, engine, request, prompt)
		}
		routing, err := routescore.Route(c.Context, engine, request, prompt)
		if err != nil {
			return err
		}
		if c.Bool("json") {
			return printJSON(c, routing)
		}
		return printRouting(textOut(c), routing)
	})
}

// judgeLine is a line that a host's plugin reads. Without a request, no call is wanted.
type judgeLine struct {
	Request *judge.Request `json:"request,omitempty"`
}

func printJudgeRequest(c *cli.Context, engine *core.Engine, request core.Request, prompt string) error {
	asked := make(chan judge.Request, 1)
	ctx := judge.WithModel(c.Context, func(_ context.Context, request judge.Request) event.JudgeReply {
		asked <- request
		return event.JudgeReply{Error: "left to the host"}
	})
	_, _ = routescore.Route(ctx, engine, request, prompt) // The host's prompt event will report any failure.
	select {
	case request := <-asked:
		return printJSON(c, judgeLine{&request})
	default:
		return printJSON(c, judgeLine{})
	}
}

func printRouting(out io.Writer, routing routescore.Routing) error {
	if len(routing.Skills) == 0 {
		fmt.Fprintf(out, "No skill is suggested, of %d.\n", routing.Catalog)
	} else {
		fmt.Fprintln(out, routing.Context)
	}
	if verdict := routing.Judge; verdict != nil && verdict.Failure != "" {
		printf(out, "The judge failed, so the lexical router decided: %s %s\n", verdict.Failure, verdict.Call.Error)
	}
	if len(routing.Ranks) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nrank\tskill\tfit\tscore\twords")
	for i, match := range routing.Ranks {
		printf(table, "%d\t%s\t%.2f\t%.2f\t%s\n", i+1, match.Name, match.Fit, match.Score, strings.Join(match.Words, ", "))
	}
	return table.Flush()
}
