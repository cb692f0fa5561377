package core

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func (d *decision) commit(ctx context.Context, outcome *Outcome, all []input.Update) error {
	secrets := secretsOf(d.in)
	updates, records := splitRecords(d.settle(outcome.Decision.Effect, secrets.cleanUpdates(all)))
	if err := d.evidence.apply(ctx, updates...); err != nil {
		return err
	}
	if err := d.saveSession(ctx); err != nil {
		return err
	}
	outcome.Records = slices.Concat(d.deferredRecords, records)
	if d.request.onlyLocked {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, briefWait)
		defer cancel()
	}
	return d.store.Commit(ctx, store.Commit{
		Row:     d.row(outcome, secrets.forRecord()),
		Version: d.evidence.version,
		Head:    d.evidence.head,
		Changes: d.evidence.changes(),
		Blobs:   slices.Concat(d.blobs, d.facts.Blobs),
		Durable: slices.ContainsFunc(all, func(update input.Update) bool { return update.Durable }),
	})
}

// row makes the ledger row of an outcome, and redacts the outcome's records.
func (e *Engine) row(outcome *Outcome, redactor *redact.Redactor) *store.Row {
	in, decision := outcome.Input, outcome.Decision
	entry := input.TypedEntry{Input: in, Entry: &input.Entry{Bundle: e.bundle.Digest, Decision: decision, Records: outcome.Records, Failure: outcome.Failure}}
	entry.Author = ledger.ThisProcess()
	body, redacted := redactor.JSON(mustEncode(entry))
	if redacted {
		entry.Redacted = true
		body, _ = redactor.JSON(mustEncode(entry))
		for i, record := range outcome.Records {
			outcome.Records[i], _ = redactor.JSON(record)
		}
	}
	var rules strings.Builder
	for _, finding := range decision.Findings {
		rules.WriteString(" " + finding.Rule + " ")
	}
	return &store.Row{
		ID: decision.ID, Session: in.Session, Time: in.Time, Project: in.Root, Host: in.Host,
		Event: string(in.Event), Effect: string(decision.Effect), Rules: rules.String(), Body: terminal.SafeJSON(body),
	}
}
