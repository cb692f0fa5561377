package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/skillgate-dev/skillgate/engine/agentspec"
	"github.com/skillgate-dev/skillgate/internal/author/profilelint"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

// Host is what an agent runtime brings of its own. Every field may be left out, and [OpenWith] copies the maps.
type Host struct {
	// Profiles holds sub-agents to their profiles, by the Type of an event's Agent. It is what agentspec.LoadDir returns.
	// An entry such as Read(.env) covers every tool of that Kind, whatever its Name.
	// A type that is not here is looked for in the hosts' folders, and without a file there it has no restrictions.
	Profiles map[string]agentspec.AgentSpec
	// Facts provides what Rego in the System or User layer asks for with the need facts.host(name, argument).
	// The value is recorded in the ledger as JSON, and nil is a missing fact.
	// An error, a panic, a value over 64 KiB or a wait of 5 seconds denies the call that asked.
	// A provider must be safe for concurrent use, and must not change the event.
	Facts map[string]func(ctx context.Context, event Event, argument json.RawMessage) (any, error)
	// Logger gets one record for each decision. It has ids and names, and no command, path, prompt, output or reason.
	Logger *slog.Logger

	// This keeps literals keyed, so that a later field breaks no program.
	_ struct{}
}

func (h Host) environment(ctx context.Context) (core.Environment, error) {
	environment := core.Environment{Profiles: profile.Given{}, Providers: maps.Clone(h.Facts)}
	for _, name := range slices.Sorted(maps.Keys(h.Facts)) {
		if h.Facts[name] == nil {
			return core.Environment{}, fmt.Errorf("the fact %q has no function", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(h.Profiles)) {
		checked, err := checkedProfile(ctx, name, h.Profiles[name])
		if err != nil {
			return core.Environment{}, fmt.Errorf("the profile %q: %w", name, err)
		}
		environment.Profiles[name] = checked
	}
	return environment, nil
}

// checkedProfile holds a spec to the built-in restrictions, since it may have been written by hand.
func checkedProfile(ctx context.Context, name string, spec agentspec.AgentSpec) (*profile.Profile, error) {
	spec.Name = cmp.Or(spec.Name, name)
	p, err := profile.FromSpec(profile.Spec(spec))
	if err != nil {
		return nil, err
	}
	problems, err := profilelint.Checker{}.Check(ctx, p)
	for _, problem := range problems {
		if problem.IsError() {
			err = errors.Join(err, errors.New(problem.Message))
		}
	}
	return p, err
}
