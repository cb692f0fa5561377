package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/author/replay"
)

// printReplay with isBrief gives one line for a rule that cannot be judged, in place of its decisions.
func printReplay(out io.Writer, r *replay.Report, isBrief bool) {
	var unknown []string
	for _, group := range r.Groups {
		heading := fmt.Sprintf("%s: %s → %s, %s", oneLine(group.Rule, 100), group.From, group.To, counted(group.Count, "decision"))
		if isBrief && group.To == replay.Unknown {
			unknown = append(unknown, fmt.Sprintf("%s (%s)\n", heading, oneLine(group.Changes[0].Reason, 160)))
			continue
		}
		fmt.Fprintln(out, heading)
		printChanges(out, group)
	}
	if unknown != nil {
		fmt.Fprintf(out, "%sA transcript does not have the files and branches of its time. --limit N lists these decisions.\n\n", strings.Join(unknown, ""))
	}
	for _, skipped := range r.Skipped {
		fmt.Fprintln(out, "Skipped", oneLine(skipped, 600))
	}
	for _, doubt := range r.Unsure {
		fmt.Fprintln(out, "Unsure of", oneLine(doubt, 600))
	}
	fmt.Fprintf(out, "Replayed %s: %d changed, %d unknown, %d approximate.\n", counted(r.Decisions, "decision"), r.Changed, r.Unknown, r.Approximate)
	if r.Failures > 0 {
		fmt.Fprintf(out, "Left out %s in which the engine had failed.\n", counted(r.Failures, "decision"))
	}
	if r.Habits != nil {
		printHabits(out, r.Habits)
	}
}

func printChanges(out io.Writer, group *replay.Group) {
	for _, change := range group.Changes {
		mark := ""
		if change.Approximate {
			mark = " (approximate)"
		}
		fmt.Fprintf(out, "  %s  %s  %s%s\n      %s\n", change.Time.Format(time.DateTime), oneLine(change.ID, 300),
			oneLine(cmp.Or(change.Subject, change.Event), 100), mark, oneLine(change.Reason, 240))
	}
	if more := group.Count - len(group.Changes); more > 0 {
		fmt.Fprintf(out, "  and %d more; --limit 0 lists all\n", more)
	}
	fmt.Fprintln(out)
}

func printHabits(out io.Writer, habits *replay.Habits) {
	var hosts []string
	total := 0
	for _, host := range slices.Sorted(maps.Keys(habits.Sessions)) {
		hosts = append(hosts, fmt.Sprintf("%s %d", host, habits.Sessions[host]))
		total += habits.Sessions[host]
	}
	if total == 0 {
		fmt.Fprintln(out, "\nNo session has an event to count.")
		return
	}
	fmt.Fprintf(out, "\nIn %s (%s):\n", counted(total, "session"), strings.Join(hosts, ", "))
	printUnchecked(out, &habits.Pushes, "push", "pushes")
	printUnchecked(out, &habits.Dones, `"done"`, `"done"s`)
}

func printUnchecked(out io.Writer, s *replay.Standings, one, many string) {
	noun := many
	if s.Total == 1 {
		noun = one
	}
	var causes []string
	for _, cause := range []struct {
		count int
		words string
	}{{s.None, "with none run"}, {s.Stale, "with code changed since"}, {s.Failed, "after one that failed"}} {
		if cause.count > 0 {
			causes = append(causes, fmt.Sprint(cause.count, " ", cause.words))
		}
	}
	line := fmt.Sprintf("  %d of %d %s followed no passing check", s.Unchecked, s.Total, noun)
	if causes != nil {
		line += ": " + strings.Join(causes, ", ")
	}
	if s.Unknown > 0 {
		line += fmt.Sprintf(". Another %d followed a check whose status is hidden, as behind a pipe", s.Unknown)
	}
	fmt.Fprintln(out, line+".")
}
