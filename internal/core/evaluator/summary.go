package evaluator

import (
	"context"
	"encoding/json"

	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Summary is what an input's evidence means, for showing to people. Only Rego knows that.
type Summary struct {
	// Off names the file or variable that stops the gates, or is "session".
	Off string `json:"off"`
	// Skills are those that the agent has loaded, sorted.
	Skills []string `json:"skills"`
	// Proofs counts the session's own, and Running its actions in flight.
	Proofs  int `json:"proofs"`
	Running int `json:"running"`
	// Denials counts, for each skill, the calls that were denied for want of it.
	Denials map[string]json.Number `json:"denials"`
}

// Summary sums up the evidence that every rule sees.
func (b *Bundle) Summary(ctx context.Context, in *input.Input) (summary Summary, err error) {
	seen := input.Input{Settings: in.Settings, Evidence: in.Evidence}
	err = b.Eval(ctx, "summary", "session", seen, &summary)
	return summary, err
}

// Wording says what the need for a document of evidence looked for, and what was found. Either may be empty.
type Wording struct {
	LookedFor string `json:"lookedFor"`
	Found     string `json:"found"`
}

// Documents words the documents among an input's facts, by their positions there.
func (b *Bundle) Documents(ctx context.Context, in *input.Input, policies map[string]*policy.Policy) (worded map[int]Wording, err error) {
	err = b.Eval(ctx, "summary", "documents", input.Full{Input: *in, Policies: policies}, &worded)
	return worded, err
}

// Origins says how to find the decisions that recorded the documents among an input's facts, by their positions there.
func (b *Bundle) Origins(ctx context.Context, in *input.Input) (origins map[int]input.Origin, err error) {
	err = b.Eval(ctx, "summary", "origins", in, &origins)
	return origins, err
}
