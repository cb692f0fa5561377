package facts

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/change"
)

func init() {
	register(kind[argumentNeed, matchFact]{
		name: "argument", provide: matchArgument, Traits: Traits{Replayable: true, MustBeKnown: true}, open: openWith(noPath[argumentNeed]),
		lookedFor: func(need argumentNeed, _ func(string) string) string {
			return fmt.Sprintf("`%s` in the argument %s", need.Pattern, need.Name)
		},
		found: func(_ argumentNeed, fact matchFact) string { return fact.String() },
	})
}

// argumentNeed asks whether an argument of the tool matches an RE2 pattern. A dot in Name steps into an object.
type argumentNeed struct{ Name, Pattern string }

// matchFact is the answer to whether a text matches.
type matchFact struct {
	Matches bool `json:"matches"`
	// At is where. If a finding has it in parentheses, the reply quotes the text there.
	At string `json:"at,omitempty"`
	// Unknown says that a part which only a run would tell may still match.
	Unknown bool `json:"unknown,omitempty"`
}

func (f matchFact) String() string {
	if f.Matches {
		return "yes"
	}
	return cmp.Or(foreseen{Unknown: f.Unknown}.words(), "no")
}

func matchArgument(_ context.Context, s *Source, need argumentNeed) (matchFact, error) {
	pattern, err := regexp.Compile(need.Pattern)
	if err != nil || s.Event.Tool == nil {
		return matchFact{}, err
	}
	for _, text := range argumentTexts(s.Event.Tool.Input, need.Name) {
		if match := pattern.FindStringIndex(text); match != nil {
			return matchFact{Matches: true, At: s.keepQuote("the argument "+need.Name, "", change.LineAt(text, match[0]))}, nil
		}
	}
	return matchFact{}, nil
}

// argumentTexts gives the text of a string, that of each item of a list, and the JSON of any other value.
func argumentTexts(value json.RawMessage, name string) (texts []string) {
	var text string
	var items []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case len(value) == 0 || string(value) == "null":
	case json.Unmarshal(value, &items) == nil:
		for _, item := range items {
			texts = append(texts, argumentTexts(item, name)...)
		}
	case name == "" && json.Unmarshal(value, &text) == nil:
		return []string{text}
	case name == "":
		return []string{string(value)}
	case json.Unmarshal(value, &members) == nil && members[name] != nil:
		return argumentTexts(members[name], "")
	case strings.Contains(name, "."):
		first, rest, _ := strings.Cut(name, ".")
		return argumentTexts(members[first], rest)
	}
	return texts
}
