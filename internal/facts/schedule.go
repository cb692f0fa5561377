package facts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// longestBrief is for a command of the user's, whose deadline is hours away.
const longestBrief = 10 * time.Second

// schedule shares a decision's time among the facts that may be late, so that a slow one fails only the rules that asked for it.
type schedule struct {
	// end is when all of them must be known, and briefEnd when the brief ones must.
	end, briefEnd time.Time
	hasRunLate    bool
}

// HasRunLate reports whether a fact has taken all its time.
func (s *Source) HasRunLate() bool { return s.schedule.hasRunLate }

// limit keeps an eighth of the time for the verdict, and lets no fact take all of the rest. Brief ones get a fifth together.
func (s *schedule) limit(deadline time.Time, isBrief bool) time.Time {
	now := time.Now()
	if s.end.IsZero() {
		s.end = deadline.Add(-deadline.Sub(now) / 8)
	}
	if !isBrief {
		return s.end.Add(-s.end.Sub(now) / 4)
	}
	if s.briefEnd.IsZero() {
		s.briefEnd = now.Add(min(deadline.Sub(now)/5, longestBrief))
	}
	return s.briefEnd
}

func (s *Source) provideInTime(ctx context.Context, k registered, need json.RawMessage, isBrief bool) (any, error) {
	deadline, has := ctx.Deadline()
	if !has || !k.MayBeLate {
		return k.provide(ctx, s, need)
	}
	limited, cancel := context.WithDeadline(ctx, s.schedule.limit(deadline, isBrief || k.OnlyRecorded))
	defer cancel()
	value, err := k.provide(limited, s, need)
	if errors.Is(limited.Err(), context.DeadlineExceeded) {
		// A question to git that was cut off may have been taken for a no, so nothing that rests on one is kept.
		s.repositories, s.foreseen, s.changes = nil, nil, nil
		value, err, s.schedule.hasRunLate = nil, lateness(err), true
	}
	if cure := cureOf(err); cure != "" && k.ForReceipt && s.Input.Event == event.ToolAfter {
		return nil, fatal{fmt.Errorf("%s; a run with such files gets its receipt through `skillgate run`, or from `skillgate settle`", err.Error())}
	}
	return value, err
}

// curable is the error of a fact that takes too long.
type curable interface {
	error
	Cure() string
}

func cureOf(err error) string {
	if known, is := errors.AsType[curable](err); is {
		return known.Cure()
	}
	return ""
}

// lateness gives the error of a fact whose time is up, given what its provider said. It is never fatal.
func lateness(cause error) error {
	if known, is := errors.AsType[curable](cause); is {
		return known
	}
	if unread, is := errors.AsType[*fs.PathError](cause); is {
		return late{"there is no time to read " + unread.Path, "If no check reads it, add it to .gitignore"}
	}
	return late{"there is no time to look at all the files", hashing.IgnoreMore}
}

type late struct{ cause, cure string }

func (l late) Error() string { return l.cause }
func (l late) Cure() string  { return l.cure }
