package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const (
	receiptsPerPage  = 20
	decisionsPerPage = 50
	// SQLite has no index on a row's event, so one request looks for it among this many rows.
	scannedRows = 20_000
)

func bounds(query url.Values) (store.Filter, error) {
	before, beforeErr := number(query, "before")
	after, afterErr := number(query, "after")
	return store.Filter{Before: before, After: after}, errors.Join(beforeErr, afterErr)
}

type hitsPage struct {
	ledger.Hits
	// Settled is the value of `after` that asks for what is new since this answer.
	Settled int64 `json:"settled"`
}

func (a api) search(ctx context.Context, q ledger.Query, query url.Values, limit int) (page hitsPage, err error) {
	within, err := bounds(query)
	if err != nil {
		return page, err
	}
	q.Before, q.After = within.Before, within.After
	q.Project, q.Rule, q.Text = query.Get("project"), query.Get("rule"), query.Get("q")
	last, err := a.store.Newest(ctx, store.Filter{}, 1)
	if err != nil {
		return page, err
	}
	var end int64
	if len(last) > 0 {
		end = last[0].Position
	}
	if q.Event != "" && a.store.IsLocal() {
		q.After = max(q.After, cmp.Or(q.Before, end)-scannedRows)
	}
	page.Settled = within.After
	if within.Before == 0 {
		if behind, known := a.awaitWriters(ctx); known {
			page.Settled = max(0, end-behind)
		}
	}
	page.Hits, err = ledger.Search(ctx, a.store, q, limit)
	if page.Next == 0 && q.After > within.After {
		page.Next = q.After + 1
	}
	return page, err
}

func (a api) receipts(ctx context.Context, query url.Values) (hitsPage, error) {
	return a.search(ctx, ledger.Query{Filter: store.Filter{Receipts: true}}, query, receiptsPerPage)
}

func (a api) decisions(ctx context.Context, query url.Values) (hitsPage, error) {
	var q ledger.Query
	switch effect := query.Get("effect"); effect {
	case "", "allow", "warn", "ask", "deny":
		q.Effect = effect
	case "muted":
		q.Muted = true
	case "off":
		q.Off = true
	case "control":
		q.Event = string(input.EventControl)
	default:
		return hitsPage{}, fmt.Errorf("the effect %q %w: it must be allow, warn, ask, deny, muted, off or control", effect, errBadRequest)
	}
	return a.search(ctx, q, query, decisionsPerPage)
}

type choicesPage struct {
	Projects []string `json:"projects"`
	Rules    []string `json:"rules"`
}

// choices lists what the filters offer.
func (a api) choices(ctx context.Context, _ url.Values) (choicesPage, error) {
	projects, projectsErr := a.store.RecentProjects(ctx)
	rules, rulesErr := a.store.RecentRules(ctx)
	return choicesPage{projects, rules}, errors.Join(projectsErr, rulesErr)
}

type denialsPage struct {
	Denials  []ledger.Denial `json:"denials"`
	Complete bool            `json:"complete"`
}

func (a api) denials(ctx context.Context, query url.Values) (page denialsPage, err error) {
	since, err := number(query, "since")
	if err == nil {
		page.Denials, page.Complete, err = ledger.Denials(ctx, a.store, store.Filter{Since: since, Project: query.Get("project"), Rule: query.Get("rule")})
	}
	return page, err
}
