package ui

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	sessionsPerPage = 20
	rowsPerPage     = 300
)

type sessionSummary struct {
	store.Session
	// Findings counts the decisions that have any, by effect.
	Findings map[string]int `json:"findings"`
	// Latest is the session's last decision.
	Latest *ledger.Line `json:"latest,omitempty"`
}

func (a api) summarise(ctx context.Context, session store.Session) (summary sessionSummary, err error) {
	summary.Session = session
	summary.Findings, err = a.store.FindingsByEffect(ctx, session.ID)
	if err != nil {
		return summary, err
	}
	last, err := a.store.Newest(ctx, store.Filter{Session: session.ID}, 1)
	if len(last) > 0 {
		summary.Latest = new(ledger.Brief(&last[0]))
	}
	return summary, err
}

type sessionsPage struct {
	Sessions []sessionSummary `json:"sessions"`
	More     bool             `json:"more"`
}

func (a api) sessions(ctx context.Context, query url.Values) (page sessionsPage, err error) {
	before, err := a.lastListed(ctx, query)
	if err != nil {
		return page, err
	}
	found, err := a.store.NewestSessions(ctx, query.Get("project"), before, sessionsPerPage+1)
	page = sessionsPage{make([]sessionSummary, min(len(found), sessionsPerPage)), len(found) > sessionsPerPage}
	for i := 0; i < len(page.Sessions) && err == nil; i++ {
		page.Sessions[i], err = a.summarise(ctx, found[i])
	}
	return page, err
}

// lastListed is the session that ended the page before; nil for the first page.
// `active` is its last time as it was listed. A caller that only gives `started` has that looked up.
func (a api) lastListed(ctx context.Context, query url.Values) (*store.Session, error) {
	if !query.Has("before") {
		return nil, nil
	}
	active, activeErr := number(query, "active")
	started, startedErr := number(query, "started")
	if err := errors.Join(activeErr, startedErr); err != nil {
		return nil, err
	}
	if active == 0 {
		if known, err := a.store.Session(ctx, query.Get("before")); known != nil || err != nil {
			return known, err
		}
	}
	return &store.Session{ID: query.Get("before"), LastTime: max(active, started)}, nil
}

type timelinePage struct {
	Lines []ledger.Line `json:"lines"`
	// Next is the value of `before` for the earlier rows; 0 if there are none.
	Next int64 `json:"next"`
	// Later says that rows follow these.
	Later   bool           `json:"later"`
	Session sessionSummary `json:"session"`
}

// timeline gives a session's last rows, or those before or after a row's number, or those around a decision.
func (a api) timeline(ctx context.Context, query url.Values) (page timelinePage, err error) {
	session, err := a.store.Session(ctx, query.Get("session"))
	if err != nil {
		return page, err
	}
	if session == nil {
		return page, fmt.Errorf("this session %w", errNotFound)
	}
	f, err := a.window(ctx, session, query)
	if err != nil {
		return page, err
	}
	read := a.store.Newest
	if query.Has("after") {
		read = a.store.Oldest
	}
	rows, err := read(ctx, f, rowsPerPage+1)
	if err != nil {
		return page, err
	}
	more := len(rows) > rowsPerPage
	page.Lines = []ledger.Line{}
	for i := range min(len(rows), rowsPerPage) {
		page.Lines = append(page.Lines, ledger.Brief(&rows[i]))
	}
	if query.Has("after") {
		page.Later = more
	} else {
		slices.Reverse(page.Lines)
		page.Later = f.Before != 0 && f.Before <= session.Seq
		if more {
			page.Next = page.Lines[0].Seq
		}
	}
	page.Session, err = a.summarise(ctx, *session)
	return page, err
}

func (a api) window(ctx context.Context, session *store.Session, query url.Values) (store.Filter, error) {
	f, err := bounds(query)
	f.Session, f.Findings = session.ID, query.Get("only") != ""
	if err != nil || !query.Has("around") {
		return f, err
	}
	row, err := a.store.Row(ctx, query.Get("around"))
	if row != nil && row.Session == session.ID {
		f.Before = row.Seq + rowsPerPage/2
	}
	return f, err
}
