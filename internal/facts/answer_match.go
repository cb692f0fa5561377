package facts

import (
	"context"
	"fmt"
	"regexp"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func init() {
	register(kind[matchNeed, bool]{
		name: "answer.match", provide: searchAnswer, Traits: Traits{Replayable: true, MustBeKnown: true}, open: openWith(noPath[matchNeed]),
		lookedFor: func(need matchNeed, _ func(string) string) string {
			return fmt.Sprintf("`%s` in the answer", need.Pattern)
		},
	})
}

type matchNeed struct {
	Pattern string `json:"pattern"`
}

func searchAnswer(_ context.Context, s *Source, need matchNeed) (bool, error) {
	pattern, err := regexp.Compile(need.Pattern)
	if err != nil {
		return false, err
	}
	// At other events the text is the user's.
	if s.Event.Event != event.Answer {
		return false, errMissing
	}
	return pattern.MatchString(unixLines(s.Event.Text)), nil
}
