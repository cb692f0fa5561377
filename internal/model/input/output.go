package input

import (
	"encoding/json"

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
}
