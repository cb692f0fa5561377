package ledger

import (
	"context"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// What an agent did after a rule denied its call.
const (
	// Complied: the same call was sent again, and the rule had nothing against it.
	Complied = "complied"
	// Overridden: the rule was unmet but no longer stopped it, or the gates were off.
	Overridden = "overridden"
	// Repeated: it was sent again, and the rule stopped it each time.
	Repeated = "repeated"
	// Dropped: it was not sent again.
	Dropped = "dropped"
)

const (
	// MaxDenied is how many of the latest denied decisions Denials looks at.
	MaxDenied = 2000
	// retryRows is how far into the session the same call is looked for.
	retryRows = 300
)

// Denial is one rule's denial of one call.
type Denial struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Time    int64  `json:"time"`
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
	Outcome string `json:"outcome"`
}

// Denials lists the denials in the rows that a filter selects, newest first. complete is false if it stopped at MaxDenied.
func Denials(ctx context.Context, s *store.Store, f store.Filter) (denials []Denial, complete bool, err error) {
	denials = []Denial{}
	f.Effect = string(event.Deny)
	for read := 0; read < MaxDenied; read += store.PageRows {
		page, err := s.Newest(ctx, f, store.PageRows)
		for i := 0; i < len(page) && err == nil; i++ {
			var found []Denial
			found, err = denialsOf(ctx, s, &page[i])
			denials, f.Before = append(denials, found...), page[i].Position
		}
		if err != nil || len(page) < store.PageRows {
			return denials, true, err
		}
	}
	return denials, false, nil
}

func denialsOf(ctx context.Context, s *store.Store, row *store.Row) (denials []Denial, err error) {
	denied, damage := Decode(row)
	if damage != nil {
		return nil, nil // `audit verify` names it, and the session's timeline shows it.
	}
	if denied.Input.Control != nil {
		return nil, nil // A refused waiver is no call of an agent's.
	}
	f := store.Filter{Session: row.Session, Event: row.Event, After: row.Seq, Before: row.Seq + retryRows}
	if denied.Input.Tool != nil {
		f.Mentions = `"digest":"` + denied.Input.Tool.Digest + `"`
	}
	const mostRetries = 20
	later, err := s.Oldest(ctx, f, mostRetries)
	var retries []*Recorded
	for i := range later {
		if retry, damage := Decode(&later[i]); damage == nil && sameCall(denied, retry) {
			retries = append(retries, retry)
			if !retry.Entry.Decision.Effect.Stops() {
				break
			}
		}
	}
	for _, finding := range denied.Entry.Decision.Findings {
		if finding.Effect == event.Deny && !slices.ContainsFunc(denials, func(d Denial) bool { return d.Rule == finding.Rule }) {
			denials = append(denials, Denial{row.ID, row.Session, row.Time, finding.Rule, shorten(Subject(&denied.Input)), outcome(finding, retries)})
		}
	}
	return denials, err
}

func sameCall(a, b *Recorded) bool {
	return agentOf(a) == agentOf(b) && (a.Input.Tool == nil || (b.Input.Tool != nil && a.Input.Tool.Digest == b.Input.Tool.Digest))
}

func agentOf(r *Recorded) string {
	if r.Input.Agent == nil {
		return ""
	}
	return r.Input.Agent.ID
}

// outcome goes by what the rule itself said of each retry, whatever other rules did.
func outcome(denial event.Finding, retries []*Recorded) string {
	for _, retry := range retries {
		decision := retry.Entry.Decision
		ofRule := slices.DeleteFunc(slices.Clone(decision.Findings), func(f event.Finding) bool { return f.Rule != denial.Rule })
		unjudged := retry.Entry.Failure != nil || (retry.off() != "" && !slices.Contains(input.Locked(retry.Input.Layers), denial.Layer))
		switch {
		case slices.ContainsFunc(ofRule, func(f event.Finding) bool { return f.Effect.Stops() }), unjudged && decision.Effect.Stops():
		case len(ofRule) > 0, unjudged:
			return Overridden
		default:
			return Complied
		}
	}
	if len(retries) > 0 {
		return Repeated
	}
	return Dropped
}
