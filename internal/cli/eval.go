package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/routescore"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "eval",
			Category:  groupDecide,
			Usage:     "score the router on labelled prompts",
			ArgsUsage: "FIXTURES",
			Description: "FIXTURES is a JSON array or JSONL of {\"prompt\" or \"query\", \"expect\": [skills]}.\n" +
				"Without --catalog, a catalog.jsonl beside it is used if there is one.\n\n" + example("skillgate eval prompts.jsonl --catalog .claude/skills --cases"),
			Flags: append(routingFlags(),
				&cli.StringFlag{Name: "router", Value: routescore.Lexical, Usage: "score this `ROUTER`: lexical, judge or both"},
				&cli.StringFlag{Name: "part", Value: routescore.All, Usage: "score this `PART` of the prompts: all, tuning (two thirds) or held-out (the rest)"},
				&cli.BoolFlag{Name: "cases", Usage: "list every case"},
				&cli.BoolFlag{Name: "host-model", Usage: "for a host's plugin: print the judge's requests, and read the replies from standard input"},
			),
			Action: evalRouter,
		}
	})
}

func evalRouter(c *cli.Context) error {
	routers := map[string][]string{
		routescore.Lexical: {routescore.Lexical}, routescore.Judge: {routescore.Judge}, "both": {routescore.Lexical, routescore.Judge},
	}[c.String("router")]
	if c.NArg() != 1 || routers == nil {
		return usageError(c, errors.New("give one file of fixtures, and as --router lexical, judge or both"), false)
	}
	file, skills := c.Args().First(), c.String("catalog")
	content, err := textfile.ReadBytes(file, routescore.MaxFileBytes)
	if err != nil {
		return err
	}
	fixtures, skipped, err := routescore.ParseFixtures(content)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	fixtures, err = routescore.Part(fixtures, c.String("part"))
	if err != nil {
		return err
	}
	if skipped > 0 {
		fmt.Fprintf(c.App.ErrWriter, "skillgate: skipped the entries that have no prompt: %d\n", skipped)
	}
	beside := filepath.Join(filepath.Dir(file), "catalog.jsonl")
	if _, err := os.Stat(beside); err == nil && skills == "" {
		skills = beside
	}
	ctx := c.Context
	if c.Bool("host-model") {
		ctx = judge.WithModel(ctx, modelOnStreams(c))
	}
	return withRouting(c, skills, func(engine *core.Engine, request core.Request) error {
		if slices.Contains(routers, routescore.Judge) && judge.ModelFor(ctx, nil, request.Environment.Variables) == nil {
			return errors.New("there is no judge: set SKILLGATE_JUDGE_URL and SKILLGATE_JUDGE_MODEL")
		}
		warnOfStrangers(c, fixtures, request)
		var reports []*routescore.Report
		for _, name := range routers {
			report, err := scoreRouter(ctx, engine, request, name, fixtures)
			if err != nil {
				return err
			}
			reports = append(reports, report)
		}
		return printRouterReports(c, reports)
	})
}

func warnOfStrangers(c *cli.Context, fixtures []routescore.Fixture, request core.Request) {
	skills := request.Event.Skills
	if skills == nil {
		for _, skill := range catalog.Scan(request.Environment.Host, core.FindRoot(request.Event.Cwd), request.Environment.Variables) {
			skills = append(skills, event.Skill(skill))
		}
	}
	if names := routescore.Strangers(fixtures, skills); len(names) > 0 {
		fmt.Fprintf(c.App.ErrWriter, "skillgate: expected but not in the catalog, so always missed: %q\n", names)
	}
}

func scoreRouter(ctx context.Context, engine *core.Engine, request core.Request, name string, fixtures []routescore.Fixture) (*routescore.Report, error) {
	request.Environment.Variables = maps.Clone(request.Environment.Variables)
	request.Environment.Variables["SKILLGATE_JUDGE"] = strconv.FormatBool(name == routescore.Judge)
	report := &routescore.Report{Router: name}
	for _, fixture := range fixtures {
		start := time.Now()
		routing, err := routescore.Route(ctx, engine, request, fixture.Prompt)
		if err != nil {
			return nil, err
		}
		if routing.Catalog == 0 {
			return nil, errors.New("no skill is installed here; name some with --catalog")
		}
		report.Add(fixture, routing, time.Since(start).Milliseconds())
	}
	report.Finish()
	return report, nil
}

// modelOnStreams leaves each call to the program at the other end of standard input and output.
func modelOnStreams(c *cli.Context) judge.Model {
	replies := bufio.NewScanner(c.App.Reader)
	replies.Buffer(nil, 2*judge.MaxReplyBytes)
	return func(_ context.Context, request judge.Request) (reply event.JudgeReply) {
		if printJSON(c, judgeLine{&request}) != nil || !replies.Scan() || json.Unmarshal(replies.Bytes(), &reply) != nil {
			return event.JudgeReply{Error: "the host sent no reply that can be read"}
		}
		return reply
	}
}

func printRouterReports(c *cli.Context, reports []*routescore.Report) error {
	var text strings.Builder
	var records []routescore.Record
	for _, report := range reports {
		report.Print(&text, c.Bool("cases") || c.Bool("host-model"))
		records = append(records, report.Records()...)
	}
	switch {
	case c.Bool("host-model"):
		return printJSON(c, struct {
			Report  string              `json:"report"`
			Records []routescore.Record `json:"records"`
		}{text.String(), records})
	case c.Bool("json"):
		return printJSON(c, struct {
			Reports []*routescore.Report `json:"reports"`
		}{reports})
	}
	_, err := fmt.Fprint(textOut(c), text.String())
	return err
}
