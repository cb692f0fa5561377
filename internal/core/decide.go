package core

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	// maxRounds is how many times one decision may ask for facts.
	maxRounds = 6
	// quickRounds ask only for what the gates need. Later ones also ask for the waivers of provisional findings, so that those take no round of their own.
	quickRounds = 3
)

// decision is the work on one request.
type decision struct {
	*Engine
	request *Request
	in      *input.Input
	facts   *facts.Source

	// These are read afresh for each attempt.
	evidence *documents
	session  sessionRecord
	inForce  evaluator.Layers
	blobs    []store.Blob
	// deferredRecords are those of an ask whose result has now come.
	deferredRecords []json.RawMessage
}

// decide takes no lock while it hashes and evaluates. Instead the commit fails if the session's evidence
// has changed since it was read, and the decision is made again: to everyone else, it is atomic.
func (e *Engine) decide(ctx context.Context, request *Request) (*Outcome, error) {
	request = asEvident(request)
	d := &decision{Engine: e, request: request, in: sketch(request)}
	d.facts = &facts.Source{
		Event: &request.Event, Input: d.in, Variables: request.Environment.Variables, Store: e.store, Hasher: e.hasher, Catalog: d.catalog,
		Profiles: request.Environment.Profiles, Providers: request.Environment.Providers,
		DryRun: request.DryRun,
		Policy: d.policyOf,
		Document: func(ctx context.Context, place input.Place) (input.Document, error) {
			return d.evidence.get(ctx, place)
		},
		Prove: func(ctx context.Context, need input.ProofNeed) (input.Proof, error) {
			return d.bundle.Prove(ctx, *d.in, d.inForce, need, d.facts.Fill)
		},
	}
	if err := analyse(d.in, request); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		outcome, err := d.attempt(ctx)
		if !errors.Is(err, store.ErrConflict) {
			return outcome, err
		}
		time.Sleep(rand.N(time.Duration(min(attempt, 20)) * 500 * time.Microsecond))
	}
}

// policyOf gives nil for a layer that is not in force.
func (d *decision) policyOf(layer string) *policy.Policy {
	if d.inForce[layer] == nil {
		return nil
	}
	return d.inForce[layer].Policy
}

func (d *decision) attempt(ctx context.Context) (*Outcome, error) {
	if err := d.loadSession(ctx); err != nil {
		return nil, err
	}
	d.noteComputing(true)
	if err := d.loadLayers(ctx); err != nil {
		return nil, err
	}
	d.followTasks()
	locateFiles(d.in, d.request, d.watched())
	d.in.Facts = nil
	d.inForce.ShowChecks(d.in)
	out, err := d.evaluate(ctx)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Decision: evaluator.Decision(d.request.ID, out), Input: d.in, Layers: d.inForce, quote: d.facts.Quote}
	if d.request.DryRun {
		return outcome, nil
	}
	return outcome, d.commit(ctx, outcome, out.Updates)
}

func (d *decision) evaluate(ctx context.Context) (*input.Output, error) {
	d.in.Facts = []input.Fact{}
	evaluation := d.bundle.Start(d.in, d.inForce)
	needs := evaluation.Expected()
	for round := 0; ; round++ {
		d.noteComputing(false)
		if err := d.fill(ctx, needs); err != nil {
			return nil, err
		}
		d.noteComputing(true)
		evaluate := evaluation.Round
		if round < quickRounds {
			evaluate = evaluation.QuickRound
		}
		out, err := evaluate(ctx)
		d.noteComputing(false)
		if err != nil || len(out.Needs) == 0 {
			return out, errors.Join(err, ctx.Err())
		}
		needs = out.Needs
		if round == maxRounds {
			return nil, fmt.Errorf("a rule still needs %s after %d rounds of facts", needs[0], maxRounds)
		}
	}
}

// fill answers each need once, though several passes may raise it.
func (d *decision) fill(ctx context.Context, needs []json.RawMessage) error {
	filled := map[string]bool{}
	for _, need := range needs {
		if filled[string(need)] {
			continue
		}
		fact, err := d.facts.Fill(ctx, need)
		if err != nil {
			return err
		}
		filled[string(need)], d.in.Facts = true, append(d.in.Facts, fact)
	}
	return nil
}
