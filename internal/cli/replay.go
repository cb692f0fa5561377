package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/replay"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(func() *cli.Command {
		return &cli.Command{
			Name:      "replay",
			Category:  groupLedger,
			Usage:     "show which past decisions a policy would change",
			ArgsUsage: "[--transcripts [PATH...]]",
			Description: "Without --policy, the ledger is replayed under the policy of its time. Nothing is recorded.\n\n" +
				example("skillgate replay --policy draft.json --project . --since 30d", "skillgate replay --transcripts", "skillgate replay --policy draft.json --transcripts ~/.claude/projects"),
			Flags: append(scopeFlags(), policyFlag(),
				&cli.BoolFlag{Name: "transcripts", Usage: "replay the hosts' transcripts of this project, or those in the files and folders given"},
				&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "list `N` decisions for each change of a rule; 0 for all", DefaultText: "5, or all with --json"},
				jsonFlag()),
			Action: runReplay,
		}
	})
}

func runReplay(c *cli.Context) error {
	w, err := newWorkspace(c)
	if err != nil {
		return err
	}
	report := &replay.Report{Examples: c.Int("limit"), Groups: []*replay.Group{}}
	if report.Examples < 0 {
		return errors.New("--limit cannot be negative; 0 lists all")
	}
	if !c.IsSet("limit") && !c.Bool("json") {
		report.Examples = 5
	}
	// Evaluation makes much garbage beside a small heap.
	heapGrowth.Store(300)
	meter := progressMeter{out: c.App.ErrWriter, next: time.Now().Add(time.Second)}
	report.Progress = func(fraction float64) { meter.show(fraction, report.Decisions) }
	if c.Bool("transcripts") {
		err = replayTranscripts(c, w, report)
	} else {
		err = withLedger(func(c *cli.Context, s *store.Store) error { return replayLedger(c, s, w, report) })(c)
	}
	if meter.clear(); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, report)
	}
	printReplay(textOut(c), report, c.Bool("transcripts") && !c.IsSet("limit"))
	return nil
}

func replayLedger(c *cli.Context, s *store.Store, w *workspace, report *replay.Report) error {
	filter, err := readFilter(c, s)
	if err != nil {
		return err
	}
	var project *core.Location
	if path := w.environment.Policy; path != "" {
		project = &core.Location{Name: policy.Project, Path: path, Named: true}
	}
	return replay.Ledger(c.Context, s, filter, project, report)
}

func replayTranscripts(c *cli.Context, w *workspace, report *replay.Report) error {
	filter, err := readFilter(c, nil)
	if err != nil {
		return err
	}
	if !c.Args().Present() {
		filter.Project = projectAround(cmp.Or(filter.Project, w.root))
	}
	return replay.Transcripts(c.Context, c.Args().Slice(), filter, w.environment, report)
}

// projectAround takes the checkout for the project, where no policy marks one yet.
func projectAround(root string) string {
	_, hasPolicy := paths.FindUp(root, policy.FolderName)
	checkout, isCheckout := paths.FindUp(root, ".git")
	if hasPolicy || !isCheckout {
		return root
	}
	return checkout
}

// progressMeter keeps one line up to date on a terminal, and elsewhere prints a line now and then.
type progressMeter struct {
	out   io.Writer
	next  time.Time
	drawn bool
}

func (m *progressMeter) show(fraction float64, decisions int) {
	if time.Now().Before(m.next) {
		return
	}
	format, pause := "Replaying: %.0f%%, %d decisions\n", 10*time.Second
	m.drawn = terminal.Is(m.out)
	if m.drawn {
		format, pause = "\rReplaying: %.0f%%, %d decisions", 200*time.Millisecond
	}
	fmt.Fprintf(m.out, format, 100*fraction, decisions)
	m.next = time.Now().Add(pause)
}

func (m *progressMeter) clear() {
	if m.drawn {
		fmt.Fprintf(m.out, "\r%60s\r", "")
	}
}
