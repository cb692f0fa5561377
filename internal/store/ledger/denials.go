package ledger

import (
	"context"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// What an agent did after a rule denied its call.
const (
	// Complied: the same call was later let through, and the rule had nothing against it.
	Complied = "complied"
	// Overridden: it was let through although the rule still objected, or while the gates were off.
	Overridden = "overridden"
	// Repeated: it was sent again, and never let through.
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

// Denials lists the denials since a time, newest first. complete is false if it stopped at MaxDenied.
func Denials(ctx context.Context, s *store.Store, since int64) (denials []Denial, complete bool, err error) {
	denials = []Denial{}
	f := store.Filter{Effect: string(event.Deny), Since: since}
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
			denials = append(denials, Denial{row.ID, row.Session, row.Time, finding.Rule, shorten(Subject(&denied.Input)), outcome(finding.Rule, retries)})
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

func outcome(rule string, retries []*Recorded) string {
	if len(retries) == 0 {
		return Dropped
	}
	last := retries[len(retries)-1]
	objects := slices.ContainsFunc(last.Entry.Decision.Findings, func(f event.Finding) bool { return f.Rule == rule })
	switch {
	case last.Entry.Decision.Effect.Stops():
		return Repeated
	case objects || last.Entry.Failure != nil || last.hasRecord(map[string]string{"stage": "disabled"}):
		return Overridden
	}
	return Complied
}

// shorten cuts a subject for a list: a command may hold a whole file.
func shorten(subject string) string {
	count := 0
	for offset := range subject {
		if count++; count > 300 {
			return subject[:offset] + "…"
		}
	}
	return subject
}

// Brief is LineOf with a short subject.
func Brief(row *store.Row) Line {
	line := LineOf(row)
	line.Subject = shorten(line.Subject)
	return line
}
