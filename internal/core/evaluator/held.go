package evaluator

import (
	"context"
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// Held is a session's evidence, and what the bundle says that it means.
type Held struct {
	Skills    []string                   `json:"skills"`
	Reads     []string                   `json:"reads"`
	Checks    map[string]bool            `json:"checks"`
	Counts    map[string]int             `json:"counts"`
	Documents map[string]json.RawMessage `json:"documents"`
}

// Held sums up a session's documents, with those of its checkout, which shared reads by name.
func (b *Bundle) Held(ctx context.Context, in *input.Input, layers Layers, own map[string][]byte, shared func(string) ([]byte, error)) (Held, error) {
	seen := struct {
		input.Full
		Documents map[string]json.RawMessage `json:"documents"`
	}{input.Full{Input: *in, Policies: layers.Policies()}, map[string]json.RawMessage{}}
	var shelves []string
	if err := b.Eval(ctx, "summary", "shelves", seen, &shelves); err != nil {
		return Held{}, err
	}
	for _, name := range shelves {
		body, err := shared(name)
		if err != nil {
			return Held{}, err
		}
		if body != nil {
			seen.Documents[name] = body
		}
	}
	for name, body := range own {
		seen.Documents[name] = body
	}
	var held Held
	err := b.Eval(ctx, "summary", "held", seen, &held)
	return held, err
}
