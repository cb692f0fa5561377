package facts

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

func init() {
	register(kind[profileNeed, *profile.Profile]{
		name: "profile", provide: findProfile, Traits: Traits{Replayable: true},
		about: "the sub-agent's profile",
	})
	register(kind[writtenProfileNeed, *profile.Profile]{
		name: "profile.written", provide: writtenProfile, Traits: Traits{Replayable: true},
		about: "a sub-agent's profile",
	})
	register(kind[agentOutputNeed, agentOutput]{
		name: "profile.output", provide: checkAgentOutput, Traits: Traits{Replayable: true},
		about: "the sub-agent's answer against its schema",
	})
}

func (s *Source) profiles() profile.Finder {
	return profile.Finder{Host: s.Input.Host, Root: s.Input.Root, Variables: s.Variables}
}

type profileNeed struct{ Type string }

func findProfile(_ context.Context, s *Source, need profileNeed) (*profile.Profile, error) {
	if given := s.Profiles.Find(need.Type); given != nil {
		return given, nil
	}
	found := s.profiles().Find(need.Type)
	if found == nil {
		return nil, errMissing
	}
	found.CheckSchema()
	return found, nil
}

// writtenProfileNeed names a write's target, and the file that a copy or a move takes it from.
type writtenProfileNeed struct{ Path, Real, From string }

// writtenProfile gives the profile that a call would leave in a plugin. It is missing for a file anywhere else.
func writtenProfile(_ context.Context, s *Source, need writtenProfileNeed) (*profile.Profile, error) {
	finder := s.profiles()
	if finder.SourceOf(need.Real) != profile.Plugin && (need.Path == need.Real || finder.SourceOf(need.Path) != profile.Plugin) {
		return nil, errMissing
	}
	content, err := s.written(need.Path)
	if errors.Is(err, errContentUnknown) && need.From != "" {
		if copied, err := profile.ReadFile(need.From, profile.Plugin); !textfile.IsAbsent(err) {
			return copied, err
		}
	}
	return profile.Read(content, need.Path, profile.Plugin), err
}

type agentOutputNeed struct{ Profile, Schema string }

type agentOutput struct {
	// Violations holds the first few of Total.
	Violations []string `json:"violations"`
	Total      int      `json:"total"`
	// Schema is given when it is short enough to quote.
	Schema string `json:"schema,omitempty"`
}

const (
	violationsShown     = 5
	violationCharacters = 300
	quotedSchemaBytes   = 2000
)

func checkAgentOutput(_ context.Context, s *Source, need agentOutputNeed) (agentOutput, error) {
	schema, err := profile.LoadSchema(need.Profile, need.Schema)
	if err != nil {
		// Not wrapped: a schema file that is gone is an error, where other absent files are only missing.
		return agentOutput{}, errors.New(err.Error())
	}
	violations := schema.Violations(s.Event.Text)
	output := agentOutput{Violations: []string{}, Total: len(violations)}
	for _, violation := range violations[:min(len(violations), violationsShown)] {
		output.Violations = append(output.Violations, firstCharacters(violation, violationCharacters))
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(schema.Text)) == nil && compact.Len() <= quotedSchemaBytes {
		output.Schema = compact.String()
	}
	return output, nil
}
