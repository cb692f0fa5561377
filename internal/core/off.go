package core

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// briefWait is how long the store may take to record what was let through in spite of a failure.
const briefWait = 300 * time.Millisecond

// whyNotAwaited is the cause of a hurried request's failure. While a switch is being made, the gates may still be on.
func (r *Request) whyNotAwaited() error {
	if r.Control != nil {
		return errors.New("the store or a policy file is slow to answer; close any program that holds the store's lock, and try again")
	}
	return errors.New("the store or a file is slow to answer, and nothing waits for them while the gates are off")
}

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
	return (r.progress != nil && r.progress.sessionIsOff.Load()) || r.Environment.Variables.OffSwitch() != ""
}

// progress is what a decision shows of itself while it is being made.
type progress struct {
	sessionIsOff, isComputing atomic.Bool
}

// noteSessionSwitch only shortens a wait. What the switch lifts is for Rego to say.
func (d *decision) noteSessionSwitch() {
	if p := d.request.progress; p != nil {
		p.sessionIsOff.Store(isSwitchedOff(d.in.Evidence.Session))
	}
}

// noteComputing tells compiling and evaluating from waiting, so that a busy machine loses no evidence while the gates are off.
func (d *decision) noteComputing(is bool) {
	if p := d.request.progress; p != nil {
		p.isComputing.Store(is)
	}
}

// decideUnlessOff gives up early while the gates are off, also if they are switched off while it waits.
func (e *Engine) decideUnlessOff(ctx context.Context, request *Request) (*Outcome, error) {
	request.progress = &progress{}
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	slow := time.AfterFunc(request.Patience()/2, func() {
		request.losePatience(ctx)
		giveUp(request.whyNotAwaited())
	})
	defer slow.Stop()
	outcome, err := watch(ctx, func() (*Outcome, error) { return e.decide(ctx, request) })
	if errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	return outcome, err
}

// losePatience returns once a hurried decision has waited for half its patience more, or has computed for several times as long.
func (r *Request) losePatience(ctx context.Context) {
	const steps, computingWeight, waitingWeight = 5, 1, 8
	for spent := 0; spent < steps*waitingWeight; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(r.Patience() / 2 / steps):
		}
		switch {
		case !r.IsHurried():
		case r.progress.isComputing.Load():
			spent += computingWeight
		default:
			spent += waitingWeight
		}
	}
}
