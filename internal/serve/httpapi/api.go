// Package httpapi gives decisions over HTTP, to agents that are not written in Go.
package httpapi

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/schema"
)

// The limits on requests.
const (
	MaxBodyBytes = 32 << 20
	MaxInFlight  = 64
)

const healthTimeout = 3 * time.Second

// Store is what health and the metrics ask of the engine's store.
type Store interface {
	Ping(context.Context) error
	Failures() uint64
}

// Engine is what the API serves.
type Engine struct {
	Decider     hosts.Decider
	Store       Store
	Environment core.Environment
	// Explain gives the explanation of a recorded decision, or an fs.ErrNotExist.
	Explain func(ctx context.Context, id string) (any, error)
}

type api struct {
	Engine
	tokenHash [sha256.Size]byte
	routes    map[string]route
	inFlight  chan struct{}
	metrics   *metrics
}

type route struct {
	method string
	handle http.HandlerFunc
}

func newAPI(engine Engine, token string) *api {
	a := &api{Engine: engine, tokenHash: sha256.Sum256([]byte(token)), inFlight: make(chan struct{}, MaxInFlight), metrics: newMetrics(engine.Store)}
	a.routes = map[string]route{
		"/v1/decide":       {http.MethodPost, a.limited(a.decide)},
		"/v1/dry-run":      {http.MethodPost, a.limited(a.dryRun)},
		"/v1/explain":      {http.MethodGet, a.limited(a.explain)},
		"/v1/health":       {http.MethodGet, a.health},
		"/v1/openapi.json": {http.MethodGet, describe},
		"/metrics":         {http.MethodGet, a.metrics.handler.ServeHTTP},
	}
	return a
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch route, known := a.routes[r.URL.Path]; {
	case !a.authorized(r):
		w.Header().Set("WWW-Authenticate", `Bearer realm="skillgate"`)
		a.reject(w, http.StatusUnauthorized, "send the server's token in the header Authorization: Bearer TOKEN")
	case !known:
		a.reject(w, http.StatusNotFound, "there is no such path; /v1/openapi.json lists them")
	case r.Method != route.method:
		w.Header().Set("Allow", route.method)
		a.reject(w, http.StatusMethodNotAllowed, "this path takes "+route.method)
	default:
		route.handle(w, r)
	}
}

// authorized compares hashes, so that the time taken tells neither the token's bytes nor its length.
func (a *api) authorized(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	hash := sha256.Sum256([]byte(strings.TrimSpace(token)))
	return subtle.ConstantTimeCompare(hash[:], a.tokenHash[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}

// timedHandler is told when its request came, since it may have had to wait.
type timedHandler func(w http.ResponseWriter, r *http.Request, started time.Time)

// limited gives a handler a place among the decisions under way.
func (a *api) limited(handle timedHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		if !a.admit(r.Context()) {
			w.Header().Set("Retry-After", "1")
			a.reject(w, http.StatusServiceUnavailable, fmt.Sprintf("%d decisions are under way; send this one again", MaxInFlight))
			return
		}
		defer func() { <-a.inFlight }()
		handle(w, r, started)
	}
}

func (a *api) decide(w http.ResponseWriter, r *http.Request, started time.Time) {
	outcome := a.judge(w, r, core.Request{Environment: a.Environment})
	if outcome == nil {
		return
	}
	a.metrics.observe(outcome.Decision, time.Since(started))
	reply(w, http.StatusOK, outcome.Decision)
}

func (a *api) dryRun(w http.ResponseWriter, r *http.Request, _ time.Time) {
	outcome := a.judge(w, r, core.Request{Environment: a.Environment, DryRun: true})
	if outcome == nil {
		return
	}
	// No row has its id.
	outcome.Decision.ID = ""
	reply(w, http.StatusOK, outcome.Decision)
}

// judge decides on the event in a request's body. It gives nil once it has turned the request away.
func (a *api) judge(w http.ResponseWriter, r *http.Request, request core.Request) *core.Outcome {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		a.reject(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the event is too large: the limit is %d bytes", MaxBodyBytes))
		return nil
	}
	if err != nil {
		a.reject(w, http.StatusBadRequest, "the body cannot be read: "+err.Error())
		return nil
	}
	// A result is evidence even if its sender hangs up. The engine has a deadline of its own.
	ctx := context.WithoutCancel(r.Context())
	request.Event, err = event.Decode(textfile.Decode(body))
	if err != nil {
		return a.Decider.Refuse(ctx, request, err)
	}
	return a.Decider.Decide(ctx, request)
}

func (a *api) explain(w http.ResponseWriter, r *http.Request, _ time.Time) {
	id := r.URL.Query().Get("id")
	if id == "" {
		a.reject(w, http.StatusBadRequest, "name a decision, as in /v1/explain?id=ID")
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), a.Environment.Variables.Deadline())
	defer cancel()
	explanation, err := a.Explain(ctx, id)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		a.reject(w, http.StatusNotFound, "the ledger has no decision with this id; it may have been pruned")
	case err != nil:
		a.reject(w, http.StatusServiceUnavailable, err.Error())
	default:
		reply(w, http.StatusOK, explanation)
	}
}

// admit takes a place among the decisions under way. It waits out a burst, but not an overload.
func (a *api) admit(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, a.Environment.Variables.Deadline()/5)
	defer cancel()
	select {
	case a.inFlight <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (a *api) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
	defer cancel()
	if err := a.Store.Ping(ctx); err != nil {
		reply(w, http.StatusServiceUnavailable, problem{err.Error()})
		return
	}
	reply(w, http.StatusOK, struct {
		Status string `json:"status"`
	}{"ok"})
}

func describe(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, json.RawMessage(schema.OpenAPI()))
}

type problem struct {
	Error string `json:"error"`
}

func (a *api) reject(w http.ResponseWriter, status int, cause string) {
	a.metrics.rejected.WithLabelValues(fmt.Sprint(status)).Inc()
	reply(w, status, problem{cause})
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(terminal.SafeWriter(w)).Encode(value) // A client that has gone cannot be told.
}
