// Package facts fills Rego's needs: typed requests for what is costly to know, or too private to put in every input.
// Each kind of need has a file here, which registers its provider.
package facts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Source is what providers draw on, for one decision.
type Source struct {
	Event     *event.Event
	Input     *input.Input
	Variables settings.Variables
	Store     *store.Store
	Hasher    *hashing.Hasher
	// Catalog gives the session's skills.
	Catalog func(context.Context) ([]catalog.Skill, error)
	// Document gives an evidence document; nil if there is none.
	Document func(context.Context, input.Place) (input.Document, error)
	// Blobs are stored with the decision. A provider may add to them.
	Blobs []store.Blob

	answered map[string]input.Fact
}

// errMissing makes a fact missing, as the error of an absent file does.
var errMissing = errors.New("missing")

// fatal wraps an error that fails the decision, such as the store's. Any other error becomes the fact.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

type provider func(context.Context, *Source, json.RawMessage) (any, error)

var providers = map[string]provider{}

// register makes provide answer the needs of a kind, each decoded into a Need.
func register[Need, Value any](kind string, provide func(context.Context, *Source, Need) (Value, error)) {
	providers[kind] = func(ctx context.Context, s *Source, raw json.RawMessage) (any, error) {
		var need Need
		if err := json.Unmarshal(raw, &need); err != nil {
			return nil, fatal{fmt.Errorf("the need %s has the wrong form: %w", raw, err)}
		}
		return provide(ctx, s, need)
	}
}

// Fill answers a need. An error means that the decision cannot go on.
func (s *Source) Fill(ctx context.Context, need json.RawMessage) (input.Fact, error) {
	if fact, known := s.answered[string(need)]; known {
		return fact, nil
	}
	var head struct{ Kind string }
	if json.Unmarshal(need, &head) != nil || providers[head.Kind] == nil {
		return input.Fact{}, fmt.Errorf("the need %s is of no known kind", need)
	}
	fact := input.Fact{Need: need}
	value, err := providers[head.Kind](ctx, s, need)
	_, isFatal := errors.AsType[fatal](err)
	switch {
	case isFatal || (err != nil && ctx.Err() != nil):
		return fact, err
	case errors.Is(err, errMissing) || textfile.IsAbsent(err):
		fact.Missing = true
	case err != nil:
		fact.Error = err.Error()
	default:
		if fact.Value, err = json.Marshal(value); err != nil {
			return fact, err
		}
	}
	// A decision that lost a race is made again, on fresh evidence but the same files.
	if head.Kind != evidenceKind {
		if s.answered == nil {
			s.answered = map[string]input.Fact{}
		}
		s.answered[string(need)] = fact
	}
	return fact, nil
}

// resolve makes a policy's path absolute.
func (s *Source) resolve(path string) string { return paths.Expand(s.Input.Root, s.Input.Home, path) }
