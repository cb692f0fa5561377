package core

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Rerun is one past event on its way through a Scratch, by the code that keeps a live session's evidence.
type Rerun struct {
	d       *decision
	scratch Scratch
}

// NewRerun gives in the evidence that the events before it left in scratch.
func NewRerun(ctx context.Context, scratch Scratch, in *input.Input) (*Rerun, error) {
	d := &decision{request: &Request{}, in: in, evidence: newDocuments(nil, in)}
	d.evidence.fetch = func(_ context.Context, at store.Address) (input.Document, error) { return scratch.get(at), nil }
	var err error
	in.Evidence.Call, err = d.pair(ctx)
	in.Evidence.Session, _ = d.evidence.get(ctx, sessionPlace) // A Scratch cannot fail.
	in.Evidence.Agent, _ = d.evidence.get(ctx, agentPlace)
	return &Rerun{d, scratch}, err
}

// Document gives an evidence document, empty if there is none.
func (r *Rerun) Document(ctx context.Context, place input.Place) (input.Document, error) {
	return r.d.evidence.get(ctx, place)
}

// Keep makes the updates that are due after a decision with this effect.
func (r *Rerun) Keep(ctx context.Context, effect event.Effect, all []input.Update) error {
	updates, _ := splitRecords(r.d.settle(effect, secretsOf(r.d.in).cleanUpdates(all)))
	if err := r.d.evidence.apply(ctx, updates...); err != nil {
		return err
	}
	r.scratch.take(r.d.evidence)
	return nil
}

// Describe gives the input of an event in a project, without layers, evidence or facts.
func Describe(request *Request, root string) (*input.Input, error) {
	request = asEvident(request)
	in := sketch(request)
	in.Root = root
	if err := analyse(in, request); err != nil {
		return in, err
	}
	locateFiles(in, request, watched{})
	return in, nil
}
