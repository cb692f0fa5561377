package core

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Rerun is one past event on its way through a scratch store, by the code that keeps a live session's evidence.
type Rerun struct{ d *decision }

// NewRerun gives in the evidence that the events before it left in scratch.
func NewRerun(ctx context.Context, scratch *store.Store, in *input.Input) (*Rerun, error) {
	d := &decision{Engine: &Engine{store: scratch}, request: &Request{}, in: in}
	d.evidence = newDocuments(scratch, in)
	err := d.evidence.preload(ctx, sessionPlace, agentPlace, callPlace)
	if err == nil {
		in.Evidence.Call, err = d.pair(ctx)
	}
	in.Evidence.Session, _ = d.evidence.get(ctx, sessionPlace) // Both were preloaded.
	in.Evidence.Agent, _ = d.evidence.get(ctx, agentPlace)
	return &Rerun{d}, err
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
	return r.d.store.Apply(ctx, r.d.in.Session, r.d.evidence.changes())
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
