package core

import (
	"context"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// switchesSection is where the switches gate keeps a session's own switch.
const switchesSection = "switches"

func isSwitchedOff(session input.Document) bool { return session[switchesSection]["off"] != nil }

// SessionsOff lists the sessions that were switched off alone, those that were active last first.
func SessionsOff(ctx context.Context, s *store.Store) (ids []string, err error) {
	at, _ := newDocuments(s, &input.Input{}).address(sessionPlace) // Its scope is a known one.
	candidates, err := s.SessionsHolding(ctx, at.Name, `"`+switchesSection+`"`)
	if err != nil {
		return nil, err
	}
	for _, session := range candidates {
		evidence, err := newDocuments(s, &input.Input{Session: session.ID}).get(ctx, sessionPlace)
		if err != nil {
			return nil, err
		}
		if isSwitchedOff(evidence) {
			ids = append(ids, session.ID)
		}
	}
	return ids, nil
}

// HasBegun reports whether a session has had an event. A command of the user's is none.
func HasBegun(ctx context.Context, s *store.Store, session string) (bool, error) {
	record, err := newDocuments(s, &input.Input{Session: session}).get(ctx, recordPlace)
	return len(record) > 0, err
}

// Waivers gives the rules that are waived in an outcome's project, each with the time at which that ends.
func (e *Engine) Waivers(ctx context.Context, outcome *Outcome) (map[string]time.Time, error) {
	ends := map[string]time.Time{}
	// Those without a root hold in every project.
	for _, root := range []string{"", outcome.Input.Root} {
		in := *outcome.Input
		in.Facts = []input.Fact{}
		d := &decision{Engine: e, in: &in, evidence: newDocuments(e.store, &in)}
		if err := d.addWaivers(ctx, root); err != nil {
			return nil, err
		}
		var found map[string]int64
		if err := e.bundle.Eval(ctx, "gates.switches", "waivers", input.Full{Input: in, Policies: outcome.Layers.Policies()}, &found); err != nil {
			return nil, err
		}
		for rule, until := range found {
			ends[rule] = time.UnixMilli(until)
		}
	}
	return ends, nil
}

// LatestSession gives the session that was active last in a project, or "". An id that only a switch has named is passed over.
func LatestSession(ctx context.Context, s *store.Store, project string) (string, error) {
	latest, err := s.LatestSession(ctx, project)
	if latest == "" || err != nil {
		return "", err
	}
	if begun, err := HasBegun(ctx, s, latest); begun || err != nil {
		return latest, err
	}
	const enough = 100
	sessions, err := s.NewestSessions(ctx, project, nil, enough)
	for _, session := range sessions {
		if begun, err := HasBegun(ctx, s, session.ID); err != nil || (begun && session.Machine == s.Machine()) {
			return session.ID, err
		}
	}
	return "", err
}
