package routescore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/router"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Routing is the engine's decision on a prompt, and the facts behind it.
type Routing struct {
	Skills  []event.Suggestion `json:"skills"`
	Context string             `json:"context,omitempty"`
	Ranks   []router.Match     `json:"ranks"`
	// Catalog is the number of skills.
	Catalog int `json:"catalog"`
	// Judge is absent if no model was asked.
	Judge *judge.Verdict `json:"judge,omitempty"`
}

// Route decides on the request's event as a user's prompt, and records nothing.
func Route(ctx context.Context, engine *core.Engine, request core.Request, prompt string) (Routing, error) {
	request.Event.Event, request.Event.Text, request.DryRun = event.Prompt, prompt, true
	outcome := engine.Decide(ctx, request)
	if outcome.Failure != nil {
		return Routing{}, errors.New(outcome.Failure.Cause)
	}
	if by := outcome.Input.Settings.Off; by != "" {
		return Routing{}, fmt.Errorf("the router is switched off by %s", by)
	}
	routing := Routing{Skills: append([]event.Suggestion{}, outcome.Decision.Skills...), Context: outcome.Decision.Context}
	ranking := facts.Ranking{Matches: []router.Match{}}
	for _, fact := range outcome.Input.Facts {
		var need struct{ Kind string }
		err := json.Unmarshal(fact.Need, &need)
		switch {
		case need.Kind == "ranking" && fact.Error != "":
			err = errors.New(fact.Error)
		case need.Kind == "ranking":
			err = json.Unmarshal(fact.Value, &ranking)
		case need.Kind == "judge" && fact.Value != nil:
			err = json.Unmarshal(fact.Value, &routing.Judge)
		}
		if err != nil {
			return Routing{}, err
		}
	}
	routing.Ranks, routing.Catalog = ranking.Matches, ranking.Trace.Catalog
	return routing, nil
}
