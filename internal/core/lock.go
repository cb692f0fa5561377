package core

import (
	"context"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// mayLock is false for a layer that the user can edit, which would bind nobody.
func (l Location) mayLock() bool { return l.Name == policy.System || l.Files != nil }

// Locks reports whether a policy is locked in this place.
func (l Location) Locks(p *policy.Policy) bool { return p.Locked && l.mayLock() }

// Unheeded warns of the keys of a policy that have no effect in this place.
func (l Location) Unheeded(p *policy.Policy) (warnings policy.Problems) {
	if l.Name == policy.System || l.Locks(p) {
		return nil
	}
	warn := func(key string) {
		warning := p.Problem("/"+key, `"`+key+`" has no effect in the `+l.Name+` layer; it works in the system layer`)
		warning.Warning = true
		warnings = append(warnings, warning)
	}
	if p.Locked {
		warn("locked")
	}
	if p.MaxWaiver != nil {
		warn("maxWaiver")
	}
	return warnings
}

// lockedTime is the least time that locked layers get by themselves. No variable shortens it, and with the default deadline
// before it, the reply still comes before a host's timeout.
const lockedTime = 10 * time.Second

// lockedVerdict is what the locked layers say by themselves.
type lockedVerdict struct {
	*Outcome
	isRecorded, withoutEvidence bool
}

// decideLocked judges the locked layers alone, after a decision on all layers has failed; nil if that fails too.
func (e *Engine) decideLocked(ctx context.Context, request Request, storeAnswers bool) *lockedVerdict {
	if event.Validate(&request.Event) != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), max(lockedTime, request.Environment.Variables.Deadline()/2))
	defer cancel()
	request.onlyLocked = true
	judge := func(engine *Engine, request Request) (*Outcome, error) {
		return watch(ctx, func() (*Outcome, error) { return engine.decide(ctx, &request) })
	}
	if storeAnswers {
		outcome, err := judge(e, request)
		if outcome != nil {
			return &lockedVerdict{Outcome: outcome, isRecorded: err == nil}
		}
	}
	scratch, err := e.onScratchStore(ctx)
	if err != nil {
		return nil
	}
	defer scratch.release()
	request.DryRun = true
	outcome, err := judge(scratch, request)
	if err != nil {
		return nil
	}
	return &lockedVerdict{Outcome: outcome, withoutEvidence: true}
}

// onScratchStore gives an engine that has no evidence.
func (e *Engine) onScratchStore(ctx context.Context) (*Engine, error) {
	s, err := store.OpenMemory(ctx)
	if err != nil {
		return nil, err
	}
	return New(s, e.clock)
}

// release closes a scratch store without waiting for work that is past its deadline.
func (e *Engine) release() { go e.store.Close() }
