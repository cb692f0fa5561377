package ui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	sessionsPerPage = 20
	receiptsPerPage = 20
	rowsPerPage     = 300
)

var (
	errNotFound   = errors.New("is not in the ledger; it may have been pruned")
	errBadRequest = errors.New("must be a whole number, 0 or more")
)

type api struct{ store *store.Store }

func (a api) register(routes *http.ServeMux) {
	routes.Handle("GET /api/sessions", asJSON(a.sessions))
	routes.Handle("GET /api/timeline", asJSON(a.timeline))
	routes.Handle("GET /api/decision", asJSON(a.decision))
	routes.Handle("GET /api/receipts", asJSON(a.receipts))
	routes.Handle("GET /api/denials", asJSON(a.denials))
}

func asJSON[T any](answer func(context.Context, url.Values) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch value, err := answer(r.Context(), r.URL.Query()); {
		case errors.Is(err, errNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case errors.Is(err, errBadRequest):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // The browser has gone.
		}
	}
}

// number is 0 for a parameter that is left out.
func number(query url.Values, name string) (int64, error) {
	if query.Get(name) == "" {
		return 0, nil
	}
	value, err := strconv.ParseUint(query.Get(name), 10, 62)
	if err != nil {
		return 0, fmt.Errorf("%s %w", name, errBadRequest)
	}
	return int64(value), nil
}

type sessionSummary struct {
	store.Session
	// Findings counts the decisions that have any, by effect.
	Findings map[string]int `json:"findings"`
}

func (a api) summarise(ctx context.Context, session store.Session) (sessionSummary, error) {
	counts, err := a.store.FindingsByEffect(ctx, session.ID)
	return sessionSummary{session, counts}, err
}

type sessionsPage struct {
	Sessions []sessionSummary `json:"sessions"`
	More     bool             `json:"more"`
}

func (a api) sessions(ctx context.Context, query url.Values) (page sessionsPage, err error) {
	var before *store.Session
	if query.Has("before") {
		before = &store.Session{ID: query.Get("before")}
		before.FirstTime, err = number(query, "started")
		if err != nil {
			return page, err
		}
	}
	found, err := a.store.NewestSessions(ctx, before, sessionsPerPage+1)
	page = sessionsPage{make([]sessionSummary, min(len(found), sessionsPerPage)), len(found) > sessionsPerPage}
	for i := 0; i < len(page.Sessions) && err == nil; i++ {
		page.Sessions[i], err = a.summarise(ctx, found[i])
	}
	return page, err
}

type linesPage struct {
	Lines []ledger.Line `json:"lines"`
	// Next is the value of `before` for the next page; 0 on the last.
	Next int64 `json:"next"`
}

func (a api) lines(ctx context.Context, f store.Filter, query url.Values, limit int) (page linesPage, err error) {
	f.Before, err = number(query, "before")
	if err != nil {
		return page, err
	}
	rows, err := a.store.Newest(ctx, f, limit+1)
	page.Lines = []ledger.Line{}
	if len(rows) > limit {
		rows, page.Next = rows[:limit], f.Key(&rows[limit-1])
	}
	for i := range rows {
		page.Lines = append(page.Lines, ledger.Brief(&rows[i]))
	}
	return page, err
}

func (a api) receipts(ctx context.Context, query url.Values) (linesPage, error) {
	return a.lines(ctx, store.Filter{Receipts: true}, query, receiptsPerPage)
}

type timelinePage struct {
	linesPage
	Session sessionSummary `json:"session"`
}

func (a api) timeline(ctx context.Context, query url.Values) (page timelinePage, err error) {
	session, err := a.store.Session(ctx, query.Get("session"))
	if err != nil {
		return page, err
	}
	if session == nil {
		return page, fmt.Errorf("this session %w", errNotFound)
	}
	page.Session, err = a.summarise(ctx, *session)
	if err == nil {
		page.linesPage, err = a.lines(ctx, store.Filter{Session: session.ID, Findings: query.Get("only") != ""}, query, rowsPerPage)
	}
	slices.Reverse(page.Lines)
	return page, err
}

type decisionPage struct {
	ledger.Line
	Context  string           `json:"context,omitempty"`
	Evidence []*ledger.Ground `json:"evidence"`
	Facts    []input.Fact     `json:"facts"`
	Layers   []input.Layer    `json:"layers"`
	Hash     string           `json:"hash"`
	Input    json.RawMessage  `json:"input"`
}

func (a api) decision(ctx context.Context, query url.Values) (*decisionPage, error) {
	row, err := a.store.Row(ctx, query.Get("id"))
	if err != nil {
		return nil, err
	}
	if row == nil {
		return nil, fmt.Errorf("this decision %w", errNotFound)
	}
	r, err := ledger.Decode(row)
	if err != nil {
		return nil, err
	}
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, err
	}
	origins, err := bundle.Origins(ctx, &r.Input)
	if err != nil {
		return nil, err
	}
	grounds, err := ledger.Grounds(ctx, a.store, r, origins)
	return &decisionPage{
		ledger.LineOf(row), r.Entry.Decision.Context, grounds,
		append([]input.Fact{}, r.Input.Facts...), append([]input.Layer{}, r.Input.Layers...), row.Hash, r.Entry.Input,
	}, err
}

type denialsPage struct {
	Denials  []ledger.Denial `json:"denials"`
	Complete bool            `json:"complete"`
}

func (a api) denials(ctx context.Context, query url.Values) (page denialsPage, err error) {
	since, err := number(query, "since")
	if err == nil {
		page.Denials, page.Complete, err = ledger.Denials(ctx, a.store, since)
	}
	return page, err
}
