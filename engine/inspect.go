package engine

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
)

// Explanation is a recorded decision and what lay behind it. Secrets have been taken out, as in the ledger.
type Explanation struct {
	Decision Decision
	// Understood lists the programs that the call runs and the files that it touches.
	Understood []string
	// Lookups says what was found, by what the rules looked for.
	Lookups map[string]string
	// Text is all of it for people, as `skillgate explain` prints it, with each rule's line and the session's evidence.
	Text string
}

// Explain says why the decision with this ID came out as it did. It reads the ledger, so later changes make no difference.
// For an ID that the store does not have, errors.Is(err, fs.ErrNotExist) holds.
func (e *Engine) Explain(ctx context.Context, id string) (Explanation, error) {
	recorded, err := explain.Recorded(ctx, e.core.Store(), id)
	if err != nil {
		return Explanation{}, err
	}
	lookups := map[string]string{}
	for _, lookup := range recorded.Lookups {
		lookups[lookup.LookedFor] = lookup.Found
	}
	var text strings.Builder
	recorded.Print(terminal.SafeWriter(&text), func(path string) string { return path })
	return Explanation{Decision: recorded.Decision, Understood: recorded.Understood, Lookups: lookups, Text: text.String()}, nil
}

// Evidence is what the engine knows of a session.
type Evidence struct {
	// Skills are those that the main agent has loaded, sorted.
	Skills []string
	// Reads are the absolute paths of the files that the main agent has read whole, sorted.
	Reads []string
	// Checks says, by a check's command, whether its last run in the project passed. A check that has not run is absent.
	// DryRun tells whether a pass still holds.
	Checks map[string]bool
	// Counts has the calls that count towards an atMost, by the rule's id as a Finding gives it.
	Counts map[string]int
	// Documents is all of it as Rego stores it, that of sub-agents too, by name. Its form may change between releases.
	Documents map[string]json.RawMessage
}

// Evidence gives a session's evidence as it is now.
// For a session that the store does not have, errors.Is(err, fs.ErrNotExist) holds.
func (e *Engine) Evidence(ctx context.Context, session string) (Evidence, error) {
	held, err := e.core.Held(ctx, e.environment, session)
	return Evidence(held), err
}
