package core

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// briefWait is how long the store may take to record what was let through in spite of a failure.
const briefWait = 300 * time.Millisecond

var errNotAwaited = errors.New("the store or a file is slow to answer, and nothing waits for them while the gates are off")

// Patience is how long a request may take while the gates are off: a second, unless the deadline is long.
func (r *Request) Patience() time.Duration {
	return max(time.Second, r.Environment.Variables.Deadline()/30)
}

// IsHurried reports whether the request gets only its Patience, because the gates are off or it switches them off.
func (r *Request) IsHurried() bool {
	switch {
	case r.DryRun:
		return false
	case r.Control != nil:
		return r.Control.Action == "off"
	}
	return (r.sessionIsOff != nil && r.sessionIsOff.Load()) || r.Environment.Variables.OffSwitch() != ""
}

// noteSessionSwitch only shortens a wait. What the switch lifts is for Rego to say.
func (d *decision) noteSessionSwitch() {
	if d.request.sessionIsOff != nil {
		d.request.sessionIsOff.Store(d.in.Evidence.Session["switches"]["off"] != nil)
	}
}

// decideUnlessOff gives up early while the gates are off, also if they are switched off while it waits.
func (e *Engine) decideUnlessOff(ctx context.Context, request *Request) (*Outcome, error) {
	request.sessionIsOff = &atomic.Bool{}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	asked := *request
	slow := time.AfterFunc(asked.Patience(), func() {
		for ctx.Err() == nil && !asked.IsHurried() {
			time.Sleep(briefWait)
		}
		giveUp(errNotAwaited)
	})
	defer slow.Stop()
	outcome, err := watch(ctx, func() (*Outcome, error) { return e.decide(ctx, request) })
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	return outcome, err
}
