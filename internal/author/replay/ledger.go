package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// ledgerRun is one replay of a ledger.
type ledgerRun struct {
	store *store.Store
	// project replaces the project layer; nil keeps the recorded layers and the recorded bundle.
	project  *core.Location
	policies *policies
	bundles  map[string]*evaluator.Bundle
	machines map[string]*ledgerMachine
	sessions map[string]*ledgerSession
}

type ledgerMachine struct {
	*machine
	// written holds the shared documents that the replay has changed.
	written map[string]bool
}

type ledgerSession struct {
	*ledgerMachine
	// trimmed says that pruning took the rows from which the evidence would be rebuilt.
	trimmed bool
	// redacted says that some row so far was, and so perhaps the evidence.
	redacted bool
}

// Ledger replays the rows that a filter selects. The others of their project are played too, for the evidence that they leave.
func Ledger(ctx context.Context, s *store.Store, f store.Filter, project *core.Location, report *Report) (err error) {
	run := &ledgerRun{store: s, project: project, bundles: map[string]*evaluator.Bundle{}, machines: map[string]*ledgerMachine{}, sessions: map[string]*ledgerSession{}}
	run.policies, err = newPolicies()
	if err != nil {
		return err
	}
	if project != nil {
		// A broken policy is an error even where there is nothing to replay.
		if _, err := run.policies.at(*project, "/"); err != nil {
			return err
		}
	}
	defer func() {
		for _, m := range run.machines {
			err = errors.Join(err, m.scratch.Close())
		}
	}()
	played := store.Filter{Project: f.Project, Until: f.Until}
	if f.Session != "" {
		session, err := s.Session(ctx, f.Session)
		if err != nil || session == nil {
			return errors.Join(err, fmt.Errorf("there is no session %q in the ledger", f.Session))
		}
		// skillgate's own sessions have rows in every project.
		if !strings.HasPrefix(session.ID, core.OwnSession) && f.Project == "" {
			played.Project = session.Project
		}
	}
	last, err := s.Newest(ctx, store.Filter{}, 1)
	if len(last) == 0 {
		return err
	}
	played.Before = last[0].Position + 1
	return s.Walk(ctx, played, func(row *store.Row) error {
		if row.Event == ledger.EventPrune {
			return nil
		}
		step, err := run.play(ctx, row)
		if err == nil && row.Time >= f.Since && (f.Session == "" || row.Session == f.Session) {
			report.add(step, run.policies.parts)
		}
		report.advance(float64(row.Position) / float64(played.Before))
		return err
	})
}

// play gives nil for a row that records a failure of the engine: no policy had a part in it.
func (r *ledgerRun) play(ctx context.Context, row *store.Row) (*Step, error) {
	recorded, err := ledger.Decode(row)
	if err != nil && r.store.IsCopy() {
		// One machine's row must not end the replay of all the others.
		in := &input.Input{Session: row.Session, Time: row.Time, Event: event.Name(row.Event)}
		return &Step{ID: row.ID, Input: in, Unknown: map[string]string{anyRule: "the row is damaged, or of a newer skillgate"}}, nil
	} else if err != nil {
		return nil, err
	}
	session, err := r.session(ctx, recorded)
	if err != nil || recorded.Entry.Failure != nil {
		return nil, err
	}
	in := &recorded.Input
	step := &Step{ID: row.ID, Input: in, Then: recorded.Entry.Decision, Approximate: recorded.Entry.Redacted || session.trimmed}
	p := session.pastOf(in)
	p.bundle, p.layers, err = r.policyOf(ctx, recorded)
	if errors.Is(err, errNotStored) || errors.Is(err, errNotLoaded) {
		step.Unknown = map[string]string{anyRule: err.Error()}
		return step, nil
	} else if err != nil {
		return nil, err
	}
	updates, err := session.play(ctx, step, p)
	for _, update := range updates {
		if update.Scope == input.ScopeShared {
			session.written[update.Doc] = true
		}
	}
	step.Approximate = step.Approximate || (session.redacted && len(changesOf(step, r.policies.parts)) > 0)
	session.redacted = session.redacted || recorded.Entry.Redacted
	return step, err
}

func (r *ledgerRun) session(ctx context.Context, first *ledger.Recorded) (*ledgerSession, error) {
	id := first.Row.Session
	if session := r.sessions[id]; session != nil {
		return session, nil
	}
	head, err := r.store.Session(ctx, id)
	if err != nil || head == nil {
		return nil, errors.Join(err, fmt.Errorf("the session of the row %s is not listed; run `skillgate audit verify`", first.Row.ID))
	}
	if r.machines[head.Machine] == nil {
		m, err := newMachine(ctx, r.policies.parts)
		if err != nil {
			return nil, err
		}
		r.machines[head.Machine] = &ledgerMachine{m, map[string]bool{}}
	}
	evidence := first.Input.Evidence
	r.sessions[id] = &ledgerSession{ledgerMachine: r.machines[head.Machine], trimmed: first.Row.Seq > 1 && len(evidence.Session)+len(evidence.Agent)+len(evidence.Call) > 0}
	return r.sessions[id], nil
}

func (s *ledgerSession) pastOf(in *input.Input) past {
	recorded := map[string]input.Fact{}
	for _, fact := range in.Facts {
		recorded[readNeed(fact.Need).key()] = fact
	}
	return past{
		ownEvidence: s.trimmed,
		fact: func(_ context.Context, n need, _ documentReader) (input.Fact, bool) {
			fact, has := recorded[n.key()]
			return fact, has
		},
		// A shared document that no replayed row wrote was left by one that has been pruned.
		document: func(n need) (input.Fact, bool) {
			fact, has := recorded[n.key()]
			if n.Scope == input.ScopeShared {
				return fact, has && !s.written[n.Doc]
			}
			return fact, has && s.trimmed
		},
	}
}

var (
	errNotStored = errors.New("the policy of the time is no longer in the store")
	errNotLoaded = errors.New("this skillgate cannot load the policy of the time; replay with the release that wrote the row")
)

// policyOf gives the Rego and the layers for a row, and makes its input say so.
func (r *ledgerRun) policyOf(ctx context.Context, recorded *ledger.Recorded) (bundle *evaluator.Bundle, layers evaluator.Layers, err error) {
	in := &recorded.Input
	bundle, layers = r.policies.bundle, evaluator.Layers{}
	if r.project != nil {
		in.Layers = slices.DeleteFunc(in.Layers, func(layer input.Layer) bool { return layer.Name == policy.Project })
	} else if bundle, err = r.recordedBundle(ctx, recorded.Entry.Bundle); err != nil {
		return nil, nil, err
	}
	for _, state := range in.Layers {
		if state.Digest == "" {
			continue
		}
		layers[state.Name], err = r.policies.compile(bundle, state.Digest, in.Home, strings.Clone, func() (policy.Source, error) { return r.source(ctx, state.Digest) })
		if _, isUnfit := errors.AsType[policy.Problems](err); isUnfit {
			return nil, nil, fmt.Errorf("%w (%w)", errNotLoaded, err)
		} else if err != nil {
			return nil, nil, err
		}
	}
	if r.project != nil {
		layers[policy.Project], err = r.policies.at(*r.project, in.Home)
		if err != nil {
			return nil, nil, err
		}
		in.Layers = append(in.Layers, stateOf(policy.Project, paths.Join(in.Root, policy.FolderName), layers[policy.Project]))
	}
	return bundle, layers, nil
}

func (r *ledgerRun) recordedBundle(ctx context.Context, digest string) (bundle *evaluator.Bundle, err error) {
	if digest == r.policies.bundle.Digest {
		return r.policies.bundle, nil
	}
	if r.bundles[digest] == nil {
		source, err := r.source(ctx, digest)
		if err != nil {
			return nil, err
		}
		r.bundles[digest], err = evaluator.NewBundle(source)
		if err != nil {
			return nil, fmt.Errorf("%w (%w)", errNotLoaded, err)
		}
	}
	return r.bundles[digest], nil
}

func (r *ledgerRun) source(ctx context.Context, digest string) (policy.Source, error) {
	encoded, err := r.store.Blob(ctx, digest)
	switch {
	case err != nil:
		return nil, err
	case encoded == nil:
		return nil, errNotStored
	case store.Digest(encoded) != digest:
		return nil, fmt.Errorf("the stored policy %s was edited; run `skillgate audit verify`", digest)
	}
	source, err := policy.DecodeSource(encoded)
	if err != nil {
		return nil, errNotLoaded
	}
	return source, nil
}
