package facts

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(kind[outputNeed, bool]{
		name: "output", provide: searchOutput, Traits: Traits{Replayable: true},
		lookedFor: func(need outputNeed, _ func(string) string) string {
			if need.Includes == "" {
				return ""
			}
			return fmt.Sprintf("%q in the output", need.Includes)
		},
	})
	register(kind[struct{}, outputSummary]{
		name: "output.summary", provide: summariseOutput, Traits: Traits{Replayable: true},
		about: "the start and the hash of the output",
	})
}

func (s *Source) output() string {
	if s.Event.Result == nil {
		return ""
	}
	return s.Event.Result.Output
}

// outputNeed asks whether a result's output holds a text, a match of an RE2 pattern, or the whole of a file.
type outputNeed struct{ Includes, Pattern, File string }

func searchOutput(_ context.Context, s *Source, need outputNeed) (bool, error) {
	switch {
	case need.Pattern != "":
		return regexp.MatchString(need.Pattern, s.output())
	case need.File != "" && s.Past:
		return false, errPast
	case need.File != "":
		content, err := textfile.Read(s.resolve(need.File), maxTextBytes)
		// Hosts trim the ends of an output.
		return strings.Contains(unixLines(s.output()), strings.TrimSpace(unixLines(content))), err
	}
	return strings.Contains(s.output(), need.Includes), nil
}

// The plugin's receipts show and hash this much of an output.
const (
	excerptCharacters = 2048
	hashedCharacters  = 65536
)

type outputSummary struct {
	Excerpt string `json:"excerpt"`
	SHA256  string `json:"sha256"`
}

func summariseOutput(_ context.Context, s *Source, _ struct{}) (outputSummary, error) {
	start := firstCharacters(s.output(), hashedCharacters)
	// Secrets go first: the cut could leave half of one, which no pattern would know.
	excerpt := firstCharacters(new(redact.Redactor).Text(start), excerptCharacters)
	return outputSummary{excerpt, store.Digest([]byte(start))}, nil
}

func firstCharacters(text string, count int) string {
	for offset := range text {
		if count--; count < 0 {
			return text[:offset]
		}
	}
	return text
}
