package input

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Output is what Rego gives. While it has Needs, the rest is provisional.
type Output struct {
	Needs    []json.RawMessage `json:"needs"`
	Findings []event.Finding   `json:"findings"`
	Updates  []Update          `json:"updates"`
	// Context holds paragraphs for the model.
	Context []string           `json:"context"`
	Skills  []event.Suggestion `json:"skills"`
}

// Custom is what a layer's own Rego may give.
type Custom struct {
	Needs    []json.RawMessage `json:"needs"`
	Findings []event.Finding   `json:"findings"`
	// Updates are confined to the layer's own sections.
	Updates []Update `json:"updates,omitempty"`
	// Context holds its lines of the briefing.
	Context []string `json:"context,omitempty"`
}

// TextFields reads a finding or a need that is an object of strings and has no keys but the given ones.
func TextFields(item json.RawMessage, keys ...string) (fields map[string]string, err error) {
	if json.Unmarshal(item, &fields) != nil {
		return nil, fmt.Errorf("is not an object of strings with the keys %s", strings.Join(keys, ", "))
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(keys, key) {
			return nil, fmt.Errorf("has the key %q; its keys may be %s", key, strings.Join(keys, ", "))
		}
	}
	return fields, nil
}
