package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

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
	machines map[string]*machine
	sessions map[string]*ledgerSession

	loading sync.Mutex
	bundles map[string]*evaluator.Bundle
}

type ledgerSession struct {
	*machine
	// trimmed says that pruning took the rows from which the evidence would be rebuilt.
	trimmed bool
	// redacted says that some row so far was, and so perhaps the evidence.
	redacted bool
}

// Ledger replays the rows that a filter selects. The others of their project are played too, for the evidence that they leave.
func Ledger(ctx context.Context, s *store.Store, f store.Filter, project *core.Location, report *Report) (err error) {
	run := &ledgerRun{store: s, project: project, bundles: map[string]*evaluator.Bundle{}, machines: map[string]*machine{}, sessions: map[string]*ledgerSession{}}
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
	var waiting queue
	err = s.Walk(ctx, played, func(row *store.Row) error {
		if row.Event == ledger.EventPrune {
			return nil
		}
		m, err := run.momentOf(ctx, row, func(step *Step) {
			if row.Time >= f.Since && (f.Session == "" || row.Session == f.Session) {
				report.add(step, run.policies.parts)
			}
			report.advance(float64(row.Position) / float64(played.Before))
		})
		if err != nil {
			return err
		}
		return waiting.add(ctx, m)
	})
	return waiting.finish(ctx, err)
}

// momentOf calls done with nil for a row that records a failure of the engine: no policy had a part in it.
func (r *ledgerRun) momentOf(ctx context.Context, row *store.Row, done func(*Step)) (*moment, error) {
	session, err := r.session(ctx, row)
	if err != nil {
		return nil, err
	}
	return &moment{
		machine: session.machine, session: row.Session, bytes: len(row.Body),
		prepare: func() (*Step, *past, error) { return r.prepare(ctx, row, session.trimmed) },
		done: func(step *Step) {
			if step != nil {
				wasRedacted := session.redacted
				session.redacted = wasRedacted || step.Approximate
				step.Approximate = step.Approximate || (wasRedacted && len(changesOf(step, r.policies.parts)) > 0)
			}
			done(step)
		},
	}, nil
}

func (r *ledgerRun) prepare(ctx context.Context, row *store.Row, trimmed bool) (*Step, *past, error) {
	recorded, err := ledger.Decode(row)
	if err != nil && r.store.IsCopy() {
		// One machine's row must not end the replay of all the others.
		in := &input.Input{Session: row.Session, Time: row.Time, Event: event.Name(row.Event)}
		return &Step{ID: row.ID, Input: in, Unknown: map[string]string{anyRule: "the row is damaged, or of a newer skillgate"}}, nil, nil
	}
	if err != nil || recorded.Entry.Failure != nil {
		return nil, nil, err
	}
	step := &Step{ID: row.ID, Input: &recorded.Input, Then: recorded.Entry.Decision, Approximate: recorded.Entry.Redacted || trimmed}
	p := pastOf(step.Input, trimmed)
	p.bundle, p.layers, err = r.policyOf(ctx, recorded)
	if errors.Is(err, errNotStored) || errors.Is(err, errNotLoaded) {
		step.Unknown = map[string]string{anyRule: err.Error()}
		return step, nil, nil
	}
	return step, p, err
}

func (r *ledgerRun) session(ctx context.Context, row *store.Row) (*ledgerSession, error) {
	if session := r.sessions[row.Session]; session != nil {
		return session, nil
	}
	head, err := r.store.Session(ctx, row.Session)
	if err != nil || head == nil {
		return nil, errors.Join(err, fmt.Errorf("the session of the row %s is not listed; run `skillgate audit verify`", row.ID))
	}
	if r.machines[head.Machine] == nil {
		r.machines[head.Machine] = newMachine(r.policies)
	}
	session := &ledgerSession{machine: r.machines[head.Machine]}
	if row.Seq > 1 {
		first, _ := ledger.Decode(row) // A damaged row is reported when it is played.
		evidence := first.Input.Evidence
		session.trimmed = len(evidence.Session)+len(evidence.Agent)+len(evidence.Call) > 0
	}
	r.sessions[row.Session] = session
	return session, nil
}

func pastOf(in *input.Input, trimmed bool) *past {
	p := &past{ownEvidence: trimmed}
	for _, fact := range in.Facts {
		p.recorded = append(p.recorded, recordedFact{readNeed(fact.Need), fact})
	}
	p.fact = func(_ context.Context, n need, _ documentReader) (input.Fact, bool) {
		at := slices.IndexFunc(p.recorded, func(r recordedFact) bool { return bytes.Equal(r.raw, n.raw) })
		if at < 0 {
			at = slices.IndexFunc(p.recorded, func(r recordedFact) bool { return r.Kind == n.Kind && r.key() == n.key() })
		}
		if at < 0 {
			return input.Fact{}, false
		}
		return p.recorded[at].Fact, true
	}
	return p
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
	r.loading.Lock()
	defer r.loading.Unlock()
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
