package ui

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillgate-dev/skillgate/internal/store"
)

var (
	errNotFound   = errors.New("is not in the ledger; it may have been pruned")
	errBadRequest = errors.New("is not valid")
)

type api struct{ store *store.Store }

func (a api) register(routes *http.ServeMux) {
	routes.Handle("GET /api/sessions", asJSON(a.sessions))
	routes.Handle("GET /api/timeline", asJSON(a.timeline))
	routes.Handle("GET /api/decision", asJSON(a.decision))
	routes.Handle("GET /api/receipts", asJSON(a.receipts))
	routes.Handle("GET /api/denials", asJSON(a.denials))
	routes.Handle("GET /api/decisions", asJSON(a.decisions))
	routes.Handle("GET /api/choices", asJSON(a.choices))
	routes.Handle("GET /api/pulse", asJSON(a.pulse))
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
		return 0, fmt.Errorf("%s %w: it must be a whole number, 0 or more", name, errBadRequest)
	}
	return int64(value), nil
}
