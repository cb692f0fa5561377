package core

import (
	"context"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// ShipSection gives the one that counts; nil if there is none. A project's never does, since it could send a user's commands anywhere.
func (o *Outcome) ShipSection() *policy.Ship {
	for _, name := range []string{policy.System, policy.User} {
		if layer := o.Layers[name]; layer != nil && layer.Policy.Ship != nil {
			return layer.Policy.Ship
		}
	}
	return nil
}

// OwnLayers gives an outcome with the layers that are in force outside any project. Nothing is recorded.
func (e *Engine) OwnLayers(ctx context.Context, environment Environment) *Outcome {
	return e.Decide(ctx, Request{
		Event: event.Event{Session: OwnSession + "ship", Cwd: "/"}, Environment: environment, Control: &input.Control{Action: "status"}, DryRun: true,
	})
}
