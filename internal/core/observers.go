package core

import "context"

// Observer is told of each decision after its commit and before its reply. It cannot change the decision,
// and must return at once when it has nothing to do: it is on every call's path.
type Observer func(context.Context, *Engine, *Request, *Outcome)

var observers []Observer

// Observe adds an observer to all engines. Call it from an init function.
func Observe(observer Observer) { observers = append(observers, observer) }

func (e *Engine) notify(ctx context.Context, request *Request, outcome *Outcome) {
	defer func() { _ = recover() }() // The decision is made and recorded, and must still reach the host.
	for _, observer := range observers {
		observer(ctx, e, request, outcome)
	}
}
