package core

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Held gives a session's evidence as it is now. It changes nothing.
func (e *Engine) Held(ctx context.Context, environment Environment, session string) (evaluator.Held, error) {
	head, err := e.store.Session(ctx, session)
	if err != nil {
		return evaluator.Held{}, err
	}
	if head == nil {
		return evaluator.Held{}, fmt.Errorf("the session %q: %w", session, fs.ErrNotExist)
	}
	// This finds the session's root and the layers in force.
	outcome := e.Decide(ctx, Request{
		Event: event.Event{Session: session, Cwd: head.Project}, Environment: environment, Control: &input.Control{Action: "status"}, DryRun: true,
	})
	if outcome.Failure != nil {
		return evaluator.Held{}, errors.New(outcome.Failure.Cause)
	}
	documents, err := e.store.Documents(ctx, session)
	if err != nil {
		return evaluator.Held{}, err
	}
	shared := func(name string) ([]byte, error) { return e.store.Document(ctx, store.Address{Name: name}) }
	return e.bundle.Held(ctx, outcome.Input, outcome.Layers, documents, shared)
}
