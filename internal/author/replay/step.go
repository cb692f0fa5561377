// Package replay decides past events again, under the policy of their time or another. It changes no state.
package replay

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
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
	// recorded are the facts that the decision had then. Most will be asked for again, and having them at once saves rounds.
	recorded []recordedFact
	// ownEvidence keeps the evidence that the input came with, and the documents among the recorded facts.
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

type recordedFact struct {
	need
	input.Fact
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

// trial evaluates one event, with what is known and with what is only supposed.
type trial struct {
	past
	*machine
	step  *Step
	in    *input.Input
	rerun *core.Rerun

	// rebuilt, read and doubted are all of the machine's state that the verdict rests on.
	rebuilt input.Evidence
	read    map[input.Place]input.Document
	doubted *[2]map[string]string
	// updates and unanswered are what the event leaves behind.
	updates    []input.Update
	unanswered map[string]need
}

// decide fills in the step's Now and Unknown, and changes nothing else.
func (t *trial) decide(ctx context.Context) error {
	step := t.step
	t.layers.ShowChecks(t.in)
	t.in.Facts, step.Unknown = []input.Fact{}, map[string]string{}
	out, err := t.evaluate(ctx, t.in, t.known)
	if err == nil {
		err = t.findUnknown(ctx, out, step.Unknown)
	}
	if err == nil && t.variants != nil {
		err = t.compareVariants(ctx, out, step.Unknown)
	}
	if err != nil {
		step.Unknown[anyRule], out = "a rule failed: "+err.Error(), &input.Output{}
	}
	out.Findings = t.parts.without(out.Findings, step.Unknown)
	step.Now, t.updates = evaluator.Decision(step.Then.ID, out), out.Updates
	return ctx.Err()
}

// document gives evidence as it has been rebuilt. What cannot be rebuilt, since pruned rows left it, is as it was recorded.
func (t *trial) document(ctx context.Context, place input.Place) (document input.Document, err error) {
	isLost := t.ownEvidence
	if place.Scope == input.ScopeShared {
		isLost = t.isScout || !t.scratch.HasWritten(place.Doc)
	}
	at := slices.IndexFunc(t.recorded, func(r recordedFact) bool { return isLost && r.Kind == input.EvidenceKind && r.Place == place })
	if at < 0 {
		document, err = t.rerun.Document(ctx, place)
	} else if value := t.recorded[at].Value; value != nil {
		err = json.Unmarshal(value, &document)
	}
	t.read[place] = document
	return document, err
}

type answerer func(context.Context, need) (input.Fact, bool)

// known answers a need from the rebuilt evidence or from the record.
func (t *trial) known(ctx context.Context, n need) (input.Fact, bool) {
	if n.Kind != input.EvidenceKind {
		return t.fact(ctx, n, t.document)
	}
	fact, err := (&facts.Source{Document: t.document}).Fill(ctx, n.raw)
	return fact, err == nil
}

// evaluate answers needs until only those are left that have no answer.
func (t *trial) evaluate(ctx context.Context, in *input.Input, answer answerer) (*input.Output, error) {
	return t.evaluateWith(ctx, t.bundle, in, answer)
}

func (t *trial) evaluateWith(ctx context.Context, bundle *evaluator.Bundle, in *input.Input, answer answerer) (*input.Output, error) {
	tried := map[string]bool{}
	fill := func(n need) {
		if tried[string(n.raw)] {
			return
		}
		tried[string(n.raw)] = true
		if fact, has := answer(ctx, n); has {
			fact.Need = n.raw
			in.Facts = append(in.Facts, fact)
		}
	}
	evaluation := bundle.Start(in, t.layers)
	for _, fact := range t.recorded {
		fill(fact.need)
	}
	if t.recorded == nil {
		for _, raw := range evaluation.Expected() {
			fill(readNeed(raw))
		}
	}
	// More than a live decision gets, and still an end for a rule that always asks for something new.
	const maxRounds = 9
	for round, isQuick := 0, true; ; round++ {
		evaluate := evaluation.Round
		if isQuick && round < maxRounds {
			evaluate = evaluation.QuickRound
		}
		out, err := evaluate(ctx)
		if err != nil || len(out.Needs) == 0 || round == maxRounds {
			return out, err
		}
		before := len(in.Facts)
		for _, raw := range out.Needs {
			fill(readNeed(raw))
		}
		isStuck := len(in.Facts) == before
		if isStuck && !isQuick {
			return out, nil
		}
		isQuick = isQuick && !isStuck
	}
}

// suppose gives the findings that some gates would have if every unknown fact were an error; with blank, also if there were no evidence.
func (t *trial) suppose(ctx context.Context, gates *evaluator.Bundle, blank bool) ([]event.Finding, error) {
	in := *t.in
	in.Facts = []input.Fact{}
	if blank {
		in.Evidence = input.Evidence{Session: input.Document{}, Agent: input.Document{}, Call: maps.Clone(in.Evidence.Call)}
	}
	out, err := t.evaluateWith(ctx, gates, &in, func(ctx context.Context, n need) (input.Fact, bool) {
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
