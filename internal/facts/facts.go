// Package facts fills Rego's needs: typed requests for what is costly to know, or too private to put in every input.
// Each kind of need has a file here, which registers it; kinds.go says what a registration holds.
package facts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/change"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/facts/profile"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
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
	// Policy gives that of a layer in force.
	Policy func(layer string) *policy.Policy
	// Document gives an evidence document; nil if there is none.
	Document func(context.Context, input.Place) (input.Document, error)
	// Prove judges a check.
	Prove func(context.Context, input.ProofNeed) (input.Proof, error)
	// Profiles and Providers are those of a program that embeds the engine.
	Profiles  profile.Given
	Providers map[string]Provider
	// Past says that the event is from a transcript. Only what is replayable is answered then.
	Past bool
	// DryRun says that nothing will be recorded.
	DryRun bool
	// Blobs are stored with the decision. A provider may add to them.
	Blobs []store.Blob

	answered     map[string]input.Fact
	repositories *content.Checkouts
	hostDeadline time.Time
	schedule     schedule
	foreseen     map[string]*foresight
	changes      map[string]*foundChange
	reader       change.Reader
	// confined holds a line's analysis without the text of files outside the project.
	confined map[*shell.Analysis]*shell.Analysis
	// quotes holds pairs of a line's place and the same with its text.
	quotes []string
}

// errMissing makes a fact missing, as the error of an absent file does.
var errMissing = errors.New("missing")

// fatal wraps an error that fails the decision, such as the store's. Any other error becomes the fact.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// errPast keeps a provider from taking a file of today for that of a past event.
var errPast = fatal{errors.New("the files of the time are not known")}

// Fill answers a need. An error means that the decision cannot go on.
func (s *Source) Fill(ctx context.Context, need json.RawMessage) (input.Fact, error) {
	if fact, known := s.answered[string(need)]; known {
		return fact, nil
	}
	k, isBrief := readHead(need)
	switch {
	case k.provide == nil:
		return input.Fact{}, fmt.Errorf("the need %s is of no known kind", need)
	case s.Past && !k.Replayable:
		return input.Fact{}, errPast
	}
	value, err := s.provideInTime(ctx, k, need, isBrief)
	fact, err := factOf(ctx, need, value, err)
	if err != nil || k.ReadsEvidence {
		return fact, err
	}
	// A decision that lost a race is made again, on fresh evidence but the same files.
	if s.answered == nil {
		s.answered = map[string]input.Fact{}
	}
	s.answered[string(need)] = fact
	return fact, nil
}

func factOf(ctx context.Context, need json.RawMessage, value any, cause error) (input.Fact, error) {
	_, isFatal := errors.AsType[fatal](cause)
	switch {
	case isFatal || (cause != nil && ctx.Err() != nil):
		return input.Fact{}, cause
	case errors.Is(cause, errMissing) || textfile.IsAbsent(cause):
		return input.Fact{Need: need, Missing: true}, nil
	case cause != nil:
		return input.Fact{Need: need, Error: cause.Error(), Cure: cureOf(cause)}, nil
	}
	encoded, err := json.Marshal(value)
	return input.Fact{Need: need, Value: encoded}, err
}

// resolve makes a policy's path absolute.
func (s *Source) resolve(path string) string {
	return paths.AsOnDisk(paths.Expand(s.Input.Root, s.Input.Home, path))
}
