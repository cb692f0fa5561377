package ledger

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	// EventPrune is the event of the row that records a prune. No host can send it.
	EventPrune   = "prune"
	auditSession = "skillgate:audit"

	defaultRetentionDays = 90
	maxRetentionDays     = 36500
	day                  = 24 * time.Hour
)

// RetentionCutoff is the time before which rows are not kept; 0 if all are. It moves once a day.
func RetentionCutoff(variables settings.Variables, now time.Time) int64 {
	days := defaultRetentionDays
	if variables.Get("SKILLGATE_RETENTION_DAYS") != "" {
		// A value that is no count of days keeps everything: a typing error must not delete history.
		set := variables.Count("SKILLGATE_RETENTION_DAYS", 1)
		if set == nil {
			return 0
		}
		days = min(*set, maxRetentionDays)
	}
	return max(0, now.Add(-time.Duration(days)*day).Truncate(day).UnixMilli())
}

// Pruned counts what Prune removed.
type Pruned struct {
	Before   int64 `json:"before"`
	Rows     int64 `json:"rows"`
	Sessions int64 `json:"sessions"`
	Blobs    int64 `json:"blobs"`
	// Unshipped counts the rows that wait to be shipped, if Before was moved back for them.
	Unshipped int64 `json:"unshipped,omitempty"`
}

type pruneRecord struct {
	Stage  string `json:"stage"`
	Before int64  `json:"before"`
}

// CheckCutoff refuses one that is in the future.
func CheckCutoff(cutoff int64, now time.Time) error {
	if cutoff > now.UnixMilli() {
		return fmt.Errorf("%s is in the future", time.UnixMilli(cutoff).Format(time.RFC3339))
	}
	return nil
}

// Prune removes what is older than the cutoff, and than every row that waits to be shipped. It stops when more says so, between two short transactions,
// and the ledger verifies at each such point. more may be nil.
func Prune(ctx context.Context, s *store.Store, cutoff int64, now time.Time, more func() bool) (Pruned, error) {
	done := Pruned{Before: cutoff}
	if err := CheckCutoff(cutoff, now); err != nil {
		return done, err
	}
	// Most calls find nothing old, and must not pay for a look at the rows that wait.
	old, err := s.StartedBefore(ctx, cutoff)
	if err == nil && old != nil {
		err = done.spareUnshipped(ctx, s)
	}
	if err != nil || (old == nil && more != nil) {
		return done, err
	}
	cutoff = done.Before
	for started := false; ; started = true {
		session, err := s.StartedBefore(ctx, cutoff)
		switch {
		case err != nil, session == nil && !started && more != nil:
			return done, err
		case session == nil:
			done.Blobs, err = s.SweepBlobs(ctx)
			return done, err
		case !started:
			err = recordPrune(ctx, s, cutoff, now)
		case more != nil && !more():
			return done, nil
		}
		if err != nil {
			return done, err
		}
		rows, gone, err := s.Trim(ctx, session.ID, cutoff)
		if err != nil {
			return done, err
		}
		done.Rows += rows
		if gone {
			done.Sessions++
		}
	}
}

// recordPrune puts the cutoff on the record before any row goes.
func recordPrune(ctx context.Context, s *store.Store, cutoff int64, now time.Time) error {
	if before, err := PrunedBefore(ctx, s); err != nil || before >= cutoff {
		return err
	}
	return s.Commit(ctx, store.Commit{Row: PruneRow(cutoff, now), Version: store.AnyVersion})
}

// PruneRow is the record of a cutoff, not yet linked into its chain.
func PruneRow(cutoff int64, now time.Time) *store.Row {
	id := EventPrune + "-" + strings.ToLower(rand.Text()[:12])
	// These types always encode.
	in, _ := json.Marshal(input.Input{Event: EventPrune, Session: auditSession, Time: now.UnixMilli()})
	record, _ := json.Marshal(pruneRecord{EventPrune, cutoff})
	body, _ := json.Marshal(input.Entry{
		Input: in, Decision: event.Decision{ID: id, Effect: event.Allow, Findings: []event.Finding{}}, Records: []json.RawMessage{record},
		Author: ThisProcess(),
	})
	return &store.Row{ID: id, Session: auditSession, Time: now.UnixMilli(), Event: EventPrune, Effect: string(event.Allow), Body: body}
}

// PrunedBefore is the latest cutoff on the record; 0 if nothing was ever pruned.
func PrunedBefore(ctx context.Context, s *store.Store) (before int64, err error) {
	// Two prunes at once may be recorded in either order.
	const recent = 8
	rows, err := s.Newest(ctx, store.Filter{Session: auditSession, Event: EventPrune}, recent)
	for _, row := range rows {
		var entry struct{ Records []pruneRecord }
		if json.Unmarshal(row.Body, &entry) == nil && len(entry.Records) == 1 {
			before = max(before, entry.Records[0].Before)
		}
	}
	return before, err
}
