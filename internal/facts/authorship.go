package facts

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	// authorRows is how far back the ledger is read: from now, and from the time of a file that is older than that.
	authorRows = 1000
	// maxAuthored is how many files are looked up. Any further one is taken for a session's.
	maxAuthored = 200
	// clockSlack is how far the file system's clock lags.
	clockSlack = 10 * time.Millisecond
)

// authorship looks in the ledger for the calls that wrote a file.
type authorship struct {
	*Source
	checkout *content.Checkout
	recent   []writingCall
	// horizon is the time before which recent has nothing.
	horizon time.Time
	asked   int
	err     error
}

// writingCall is one that was let through, and that names files which it writes or may write others.
type writingCall struct {
	// to is its result's time. For a call without one it is that of the session's next event, or the zero time.
	from, to time.Time
	files    []input.File
	mayWrite bool
}

// sessionWrote reports whether a recorded call named a file since its last commit, or was running when it last changed.
func (a *authorship) sessionWrote(ctx context.Context, path string) bool {
	if a.asked == 0 {
		a.recent, a.horizon = a.callsUntil(ctx, 0)
	}
	a.asked++
	if a.asked > maxAuthored {
		return true
	}
	file, calls := a.checkout.Top+"/"+path, a.recent
	var changed time.Time
	// For a file that is gone, its folder has the time.
	for at := file; changed.IsZero() && at != paths.Dir(at); at = paths.Dir(at) {
		if info, err := os.Lstat(at); err == nil {
			changed = info.ModTime()
		}
	}
	if changed.Before(a.horizon) {
		older, _ := a.callsUntil(ctx, changed.Add(time.Hour).UnixMilli())
		calls = slices.Concat(calls, older)
	}
	committed := sync.OnceValue(func() time.Time { return a.checkout.LastCommitted(ctx, path) })
	return slices.ContainsFunc(calls, func(call writingCall) bool {
		isNamed := slices.ContainsFunc(call.files, func(written input.File) bool {
			return written.Real == file || (written.Recursive && strings.HasPrefix(file, written.Real+"/"))
		})
		wasRunning := !changed.Before(call.from.Add(-clockSlack)) && (call.to.IsZero() || !changed.After(call.to))
		// A commit's time has whole seconds.
		return (wasRunning && (isNamed || call.mayWrite)) || (isNamed && call.from.After(committed().Add(time.Second)))
	})
}

func (a *authorship) callsUntil(ctx context.Context, until int64) (calls []writingCall, horizon time.Time) {
	rows, err := a.Store.Newest(ctx, store.Filter{Project: a.Input.Root, Until: until}, authorRows)
	a.err = cmp.Or(a.err, err)
	if len(rows) == authorRows {
		horizon = time.UnixMilli(rows[len(rows)-1].Time)
	}
	ends, next := map[[2]string]time.Time{}, map[string]time.Time{}
	for i := range rows {
		recorded, err := ledger.Decode(&rows[i])
		if err != nil {
			continue
		}
		in, at := &recorded.Input, time.UnixMilli(rows[i].Time)
		key := [2]string{in.Session, in.Call}
		switch {
		case in.Event == event.ToolAfter:
			ends[key] = at.Add(time.Millisecond)
		case in.Event == event.ToolBefore && recorded.Entry.Decision.Effect != event.Deny:
			// This session's calls came after the state in which the file was already as it is.
			mayWrite := in.Session != a.Input.Session && in.Shell != nil && slices.ContainsFunc(in.Shell.Calls, func(call *shell.Call) bool { return call.MayWrite })
			calls = append(calls, writingCall{at, cmp.Or(ends[key], next[in.Session]), in.Writes, mayWrite})
		}
		next[in.Session] = at
	}
	return calls, horizon
}
