package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Unknown is the verdict of a rule that needs a fact which was never recorded.
const Unknown = "unknown"

// Report sums up a replay. Set its first three fields, and read the rest afterwards.
type Report struct {
	// Examples limits the changes kept for each group; 0 keeps all.
	Examples int `json:"-"`
	// Progress, if set, is told what fraction of the work is done.
	Progress func(float64) `json:"-"`
	// Watch, if set, sees every step.
	Watch func(*Step) `json:"-"`

	Decisions int `json:"decisions"`
	// Changed counts the decisions in which some rule's verdict changes, and Unknown those in which one is unknown.
	Changed     int `json:"changed"`
	Unknown     int `json:"unknown"`
	Approximate int `json:"approximate"`
	// Failures counts the rows in which the engine failed. They are not replayed.
	Failures int `json:"failures"`
	// Groups are in the order of their rules.
	Groups []*Group `json:"groups"`
	// Skipped sums up what could not be read of the transcripts, and Unsure what was replayed with a doubt. Each has a line for each cause.
	Skipped []string `json:"skipped,omitempty"`
	Unsure  []string `json:"unsure,omitempty"`
	// Habits is set for transcripts.
	Habits *Habits `json:"habits,omitempty"`
}

// Group is the decisions in which one rule's verdict changes in one way.
type Group struct {
	Rule string `json:"rule"`
	// From and To are effects, such as "deny" or "observe:deny" for a muted one. To may be Unknown.
	From    string   `json:"from"`
	To      string   `json:"to"`
	Count   int      `json:"count"`
	Changes []Change `json:"changes"`
}

// Change is one decision in a group.
type Change struct {
	ID          string    `json:"id"`
	Session     string    `json:"session"`
	Time        time.Time `json:"time"`
	Event       string    `json:"event"`
	Subject     string    `json:"subject,omitempty"`
	Reason      string    `json:"reason"`
	Approximate bool      `json:"approximate,omitempty"`
}

func (r *Report) advance(fraction float64) {
	if r.Progress != nil {
		r.Progress(fraction)
	}
}

func (r *Report) add(step *Step, p *parts) {
	if step == nil {
		r.Failures++
		return
	}
	if r.Decisions++; r.Watch != nil {
		r.Watch(step)
	}
	if step.Approximate {
		r.Approximate++
	}
	if len(step.Unknown) > 0 {
		r.Unknown++
	}
	changes := changesOf(step, p)
	if slices.ContainsFunc(changes, func(c ruleChange) bool { return c.to != Unknown }) {
		r.Changed++
	}
	for _, change := range changes {
		group := r.group(&Group{Rule: change.rule, From: change.from, To: change.to})
		if group.Count++; r.Examples == 0 || len(group.Changes) < r.Examples {
			// A transcript has its secrets still in it.
			in, redactor := step.Input, core.SecretsOf(step.Input)
			group.Changes = append(group.Changes, Change{
				step.ID, in.Session, time.UnixMilli(in.Time), string(in.Event), redactor.Text(subject(step)), redactor.Text(change.reason), step.Approximate,
			})
		}
	}
}

func subject(step *Step) string {
	if tool := step.Input.Tool; tool != nil && tool.Kind != event.KindShell {
		return strings.TrimSpace(tool.Name + " " + ledger.Subject(step.Input))
	}
	return ledger.Subject(step.Input)
}

func (r *Report) group(like *Group) *Group {
	at, found := slices.BinarySearchFunc(r.Groups, like, func(a, b *Group) int {
		return cmp.Or(strings.Compare(a.Rule, b.Rule), strings.Compare(a.To, b.To), strings.Compare(a.From, b.From))
	})
	if !found {
		r.Groups = slices.Insert(r.Groups, at, like)
	}
	return r.Groups[at]
}

type ruleChange struct{ rule, from, to, reason string }

func changesOf(step *Step, p *parts) (changes []ruleChange) {
	for _, part := range slices.Sorted(maps.Keys(step.Unknown)) {
		var then event.Finding
		if at := slices.IndexFunc(step.Then.Findings, func(f event.Finding) bool { return part == anyRule || p.owner(f.Rule) == part }); at >= 0 {
			then = step.Then.Findings[at]
		}
		changes = append(changes, ruleChange{part, verdict(then), Unknown, step.Unknown[part]})
	}
	then, now := strictest(p.without(step.Then.Findings, step.Unknown)), strictest(step.Now.Findings)
	rules := maps.Clone(then)
	maps.Copy(rules, now)
	for rule, finding := range rules {
		if from, to := verdict(then[rule]), verdict(now[rule]); from != to {
			changes = append(changes, ruleChange{rule, from, to, finding.Reason})
		}
	}
	return changes
}

// strictest picks each rule's first finding: they come strictest first.
func strictest(findings []event.Finding) map[string]event.Finding {
	byRule := map[string]event.Finding{}
	for _, finding := range slices.Backward(findings) {
		byRule[finding.Rule] = finding
	}
	return byRule
}

func verdict(finding event.Finding) string {
	if finding.Muted != "" {
		return finding.Muted + ":" + string(finding.Would)
	}
	return string(cmp.Or(finding.Effect, event.Allow))
}
