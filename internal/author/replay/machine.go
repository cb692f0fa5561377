package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// machine holds what the events of one computer have left so far.
type machine struct {
	*policies
	scratch core.Scratch
	doubts  doubts
	// isScout marks a copy that plays one session ahead of its turn, and guesses what the others will have written.
	isScout bool
}

func newMachine(p *policies) *machine {
	return &machine{policies: p, scratch: core.Scratch{}, doubts: doubts{partsBy{}, partsBy{}}}
}

func (m *machine) scout(session string) *machine {
	return &machine{m.policies, m.scratch.CopyFor(session), m.doubts.copyFor(session), true}
}

// begin gives a step's input the evidence that this machine has for it.
func (m *machine) begin(ctx context.Context, step *Step, p past) (t *trial, err error) {
	t = &trial{past: p, machine: m, step: step, in: step.Input, read: map[input.Place]input.Document{}}
	own := t.in.Evidence
	t.rerun, err = core.NewRerun(ctx, m.scratch, t.in)
	t.rebuilt = t.in.Evidence
	if p.ownEvidence {
		t.in.Evidence = own
	}
	return t, err
}

// play decides a step, and keeps what it leaves.
func (m *machine) play(ctx context.Context, step *Step, p past) (*trial, error) {
	t, err := m.begin(ctx, step, p)
	if err == nil {
		err = t.decide(ctx)
	}
	if err != nil {
		return nil, err
	}
	return t, t.keep(ctx)
}

// keep lets evidence follow what happened, not what the new verdict would have made happen:
// a call that was denied then never ran, and one that is denied only now did run.
func (t *trial) keep(ctx context.Context) error {
	for part, n := range t.unanswered {
		t.doubts.add(t.in, part, n)
	}
	return t.rerun.Keep(ctx, t.step.Then.Effect, t.updates)
}

// adopt keeps what a scout's trial leaves, if this machine would have shown it just the same. A decision is a pure function, so nothing else can differ.
func (m *machine) adopt(ctx context.Context, scouted *trial) (bool, error) {
	// A layer's own Rego has a time limit, which it may have missed only because the scouts share the cores.
	if slices.ContainsFunc(scouted.step.Now.Findings, func(f event.Finding) bool { return f.Rule == "engine.error" }) {
		return false, nil
	}
	t, err := m.begin(ctx, scouted.step, scouted.past)
	if err != nil {
		return false, err
	}
	own, other := t.rebuilt, scouted.rebuilt
	isSame := sameDocument(own.Session, other.Session) && sameDocument(own.Agent, other.Agent) && sameDocument(own.Call, other.Call)
	for place, seen := range scouted.read {
		document, err := t.document(ctx, place)
		isSame = isSame && err == nil && sameDocument(document, seen)
	}
	if seen, doubted := scouted.doubted, m.doubts.about(t.in); seen != nil {
		isSame = isSame && maps.Equal(seen[0], doubted[0]) && maps.Equal(seen[1], doubted[1])
	}
	if !isSame {
		return false, nil
	}
	t.updates, t.unanswered = scouted.updates, scouted.unanswered
	return true, t.keep(ctx)
}

func sameDocument(a, b input.Document) bool {
	return maps.EqualFunc(a, b, func(a, b map[string]json.RawMessage) bool {
		return maps.EqualFunc(a, b, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) })
	})
}
