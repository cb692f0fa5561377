// Package replay decides past events again, under the policy of their time or another. It changes no state.
package replay

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Step is one event, decided again.
type Step struct {
	// ID is that of the ledger row, or the place in a transcript.
	ID    string
	Input *input.Input
	// Then is the decision that was made. A transcript has none.
	Then event.Decision
	// Now is the new decision, without the findings that Unknown covers.
	Now event.Decision
	// Unknown says, for each rule or family of rules that cannot be judged, why not.
	Unknown map[string]string
	// Approximate says that the input is not wholly the one of the time.
	Approximate bool
}

// anyRule stands in Unknown for every rule.
const anyRule = "*"

// past is what is known of an event besides its input.
type past struct {
	bundle *evaluator.Bundle
	layers evaluator.Layers
	// fact answers a need other than one for evidence, if the answer is known.
	fact recall
	// document gives evidence that cannot be rebuilt, in place of what the scratch store has.
	document func(need) (input.Fact, bool)
	// ownEvidence keeps the evidence that the input came with.
	ownEvidence bool
	// variants, if set, gives other inputs that the event may have had, by what is not known of it.
	variants func(*input.Input) map[string]input.Input
}

// need is a request for a fact, with the members that replay looks at.
type need struct {
	input.Place
	Kind, Path, File, Dir string
	AnyRef                bool

	raw json.RawMessage
}

// recall answers a need about a past event, given the evidence as it has been rebuilt.
type recall func(context.Context, need, documentReader) (input.Fact, bool)

type documentReader = func(context.Context, input.Place) (input.Document, error)

func readNeed(raw json.RawMessage) need {
	n := need{raw: raw}
	_ = json.Unmarshal(raw, &n) // One of another form is answered by its text, or not at all.
	return n
}

// key is the same for a need as Rego gives it and as a row keeps it.
func (n need) key() string {
	var value any
	_ = json.Unmarshal(n.raw, &value) // Both are valid JSON.
	// How long a need would wait is no part of what it asks.
	if fields, is := value.(map[string]any); is {
		delete(fields, "brief")
		delete(fields, "withinMs")
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// machine replays the events that shared evidence, in their order.
type machine struct {
	scratch *store.Store
	doubts  doubts
	parts   *parts
	rules   map[*evaluator.Layer]map[string]*evaluator.Layer
}

func newMachine(ctx context.Context, p *parts) (*machine, error) {
	scratch, err := store.OpenMemory(ctx)
	return &machine{scratch, doubts{}, p, map[*evaluator.Layer]map[string]*evaluator.Layer{}}, err
}

// trial evaluates one event, with what is known and with what is only supposed.
type trial struct {
	past
	in    *input.Input
	rerun *core.Rerun
}

// play fills in a step's Now and Unknown. Evidence follows what happened, not what the new verdict would have made happen:
// a call that was denied then never ran, and one that is denied only now did run.
func (m *machine) play(ctx context.Context, step *Step, p past) (updates []input.Update, err error) {
	t := &trial{past: p, in: step.Input}
	p.layers.ShowChecks(t.in)
	own := t.in.Evidence
	t.rerun, err = core.NewRerun(ctx, m.scratch, t.in)
	if err != nil {
		return nil, err
	}
	if p.ownEvidence {
		t.in.Evidence = own
	}
	t.in.Facts, step.Unknown = []input.Fact{}, map[string]string{}
	out, err := t.evaluate(ctx, t.in, t.known)
	if err == nil {
		err = m.findUnknown(ctx, t, out, step.Unknown)
	}
	if err == nil && p.variants != nil {
		err = m.compareVariants(ctx, t, out, step.Unknown)
	}
	if err != nil {
		step.Unknown[anyRule], out = "a rule failed: "+err.Error(), &input.Output{}
	}
	out.Findings = m.parts.without(out.Findings, step.Unknown)
	step.Now = evaluator.Decision(step.Then.ID, out)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return out.Updates, t.rerun.Keep(ctx, step.Then.Effect, out.Updates)
}

type answerer func(context.Context, need) (input.Fact, bool)

// known answers a need from the rebuilt evidence or from the record.
func (t *trial) known(ctx context.Context, n need) (input.Fact, bool) {
	if n.Kind != input.EvidenceKind {
		return t.fact(ctx, n, t.rerun.Document)
	}
	if t.document != nil {
		if fact, kept := t.document(n); kept {
			return fact, true
		}
	}
	fact, err := (&facts.Source{Document: t.rerun.Document}).Fill(ctx, n.raw)
	return fact, err == nil
}

// evaluate answers needs until only those are left that have no answer.
func (t *trial) evaluate(ctx context.Context, in *input.Input, answer answerer) (*input.Output, error) {
	// More than a live decision gets, and still an end for a rule that always asks for something new.
	const maxRounds = 8
	for round := 0; ; round++ {
		out, err := t.bundle.Evaluate(ctx, in, t.layers)
		if err != nil || round == maxRounds {
			return out, err
		}
		answered := map[string]bool{}
		for _, raw := range out.Needs {
			if answered[string(raw)] {
				continue
			}
			if fact, has := answer(ctx, readNeed(raw)); has {
				fact.Need, answered[string(raw)] = raw, true
				in.Facts = append(in.Facts, fact)
			}
		}
		if len(answered) == 0 {
			return out, nil
		}
	}
}

// suppose gives the findings there would be if every unknown fact were an error; with blank, also if there were no evidence.
func (t *trial) suppose(ctx context.Context, blank bool) ([]event.Finding, error) {
	in := *t.in
	in.Facts = []input.Fact{}
	if blank {
		in.Evidence = input.Evidence{Session: input.Document{}, Agent: input.Document{}, Call: maps.Clone(in.Evidence.Call)}
	}
	out, err := t.evaluate(ctx, &in, func(ctx context.Context, n need) (input.Fact, bool) {
		if blank && n.Kind == input.EvidenceKind {
			return input.Fact{Missing: true}, true
		}
		if fact, has := t.known(ctx, n); has {
			return fact, true
		}
		return input.Fact{Error: "it was not recorded"}, true
	})
	if err != nil {
		return nil, err
	}
	return out.Findings, nil
}
