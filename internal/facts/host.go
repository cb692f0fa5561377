package facts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// A project's Rego may not ask: a provider can reach what lies outside the project, and runs with the host's rights.
func init() {
	register(kind[hostNeed, json.RawMessage]{name: hostKind, provide: askHost, Traits: Traits{MustBeKnown: true}, lookedFor: hostNeed.words})
}

const hostKind = "host"

// The limits on the facts of a program that embeds the engine.
const (
	// hostTime is for all of one decision's together.
	hostTime           = 5 * time.Second
	maxHostFactBytes   = 64 << 10
	maxHostErrorLength = 300
)

// Provider answers the needs for one fact of the host's own. A value that encodes as null is missing.
type Provider = func(ctx context.Context, event event.Event, argument json.RawMessage) (any, error)

type hostNeed struct {
	Kind, Name string
	Argument   json.RawMessage
}

func (n hostNeed) words(func(string) string) string {
	if n.Argument == nil || string(n.Argument) == "null" {
		return "the host's fact " + n.Name
	}
	return fmt.Sprintf("the host's fact %s of %s", n.Name, n.Argument)
}

// FailedProvider gives the name of the host's fact that a provider did not answer; "" for any other fact.
func FailedProvider(fact input.Fact) string {
	var need hostNeed
	if fact.Error == "" || json.Unmarshal(fact.Need, &need) != nil || need.Kind != hostKind {
		return ""
	}
	return need.Name
}

func askHost(ctx context.Context, s *Source, need hostNeed) (json.RawMessage, error) {
	provide := s.Providers[need.Name]
	if provide == nil {
		return nil, errors.New("this host provides no fact of that name")
	}
	if need.Argument == nil {
		need.Argument = json.RawMessage("null")
	}
	if s.hostDeadline.IsZero() {
		s.hostDeadline = hostDeadline(ctx)
	}
	ctx, cancel := context.WithDeadline(ctx, s.hostDeadline)
	defer cancel()
	value, err := awaitProvider(ctx, func() (any, error) { return provide(ctx, *s.Event, need.Argument) })
	switch {
	case err != nil:
		return nil, err
	case len(value) > maxHostFactBytes:
		return nil, fmt.Errorf("its value has %d bytes, and the limit is %d", len(value), maxHostFactBytes)
	case string(value) == "null":
		return nil, errMissing
	}
	return value, nil
}

// hostDeadline leaves the decision time to end in an orderly way, with the findings of every other rule.
func hostDeadline(ctx context.Context) time.Time {
	limit := hostTime
	if end, has := ctx.Deadline(); has {
		limit = min(limit, time.Until(end)/2)
	}
	return time.Now().Add(limit)
}

// awaitProvider returns when the context ends even if the provider goes on.
// The methods of its value and of its error are the host's code too, so they run under the same guard.
func awaitProvider(ctx context.Context, provide func() (any, error)) (json.RawMessage, error) {
	type answer struct {
		value json.RawMessage
		cause string
	}
	done := make(chan answer, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- answer{cause: fmt.Sprint("its provider panicked: ", cause)}
			}
		}()
		value, err := provide()
		if err != nil {
			done <- answer{cause: "its provider failed: " + err.Error()}
			return
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			done <- answer{cause: "its value cannot be written as JSON: " + err.Error()}
			return
		}
		done <- answer{value: encoded}
	}()
	select {
	case given := <-done:
		if given.cause != "" {
			return nil, errors.New(firstCharacters(given.cause, maxHostErrorLength))
		}
		return given.value, nil
	case <-ctx.Done():
		return nil, errors.New("its provider did not answer in time")
	}
}
