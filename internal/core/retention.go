package core

import (
	"context"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	// retentionSlice is how long one event goes on removing rows. The next one takes up the rest.
	retentionSlice = 50 * time.Millisecond
	// retentionLimit also covers waiting for the store's lock, and the daily sweep of blobs.
	retentionLimit = time.Second
)

// applyRetention leaves a shared store alone: one member's setting must not delete a team's history.
func (e *Engine) applyRetention(ctx context.Context, request *Request, outcome *Outcome) {
	if name := request.Event.Event; (name != event.SessionStart && name != event.Prompt) || outcome.Failure != nil || !e.store.IsLocal() {
		return
	}
	// An event that says it is from the past must not find its own session expired.
	now := e.clock()
	if request.Event.Time.Before(now) {
		now = request.Event.Time
	}
	cutoff := ledger.RetentionCutoff(request.Environment.Variables, now)
	if cutoff == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, retentionLimit)
	defer cancel()
	start := time.Now()
	// Rows wait for a copy from the moment that a layer names one, even if it has never been reached.
	if outcome.ShipSection() != nil {
		if _, err := ledger.StartShipping(ctx, e.store); err != nil {
			return
		}
	}
	// What fails here is tried again at the next prompt, and `skillgate audit prune` reports it.
	_, _ = ledger.Prune(ctx, e.store, cutoff, now, func() bool { return time.Since(start) < retentionSlice })
}
