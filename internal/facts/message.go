package facts

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func init() {
	register(kind[messageNeed, matchFact]{
		name: "message", provide: matchMessage, Traits: Traits{MayBeLate: true},
		lookedFor: func(need messageNeed, _ func(string) string) string {
			return fmt.Sprintf("`%s` in the message", need.Pattern)
		},
		found: func(_ messageNeed, fact matchFact) string { return fact.String() },
	})
}

// messageNeed asks whether a call's message matches an RE2 pattern, where some of it is in a file or in a commit.
type messageNeed struct {
	Call    int
	Pattern string
}

func matchMessage(ctx context.Context, s *Source, need messageNeed) (matchFact, error) {
	pattern, err := regexp.Compile(need.Pattern)
	line, found := s.lineOf(contentNeed{Call: need.Call})
	if err != nil || !found || line.Trigger.Message == nil {
		return matchFact{}, err
	}
	text := line.Trigger.Message.Text
	for _, source := range line.Trigger.Message.Sources {
		text = strings.Replace(text, shell.Elsewhere, s.messageIn(ctx, source, need.Call), 1)
	}
	text = strings.TrimSpace(unixLines(text))
	isSure := func(match string) bool { return !strings.Contains(match, shell.Unknown) }
	if slices.ContainsFunc(pattern.FindAllString(text, -1), isSure) {
		return matchFact{Matches: true}, nil
	}
	return matchFact{Unknown: !isSure(text)}, nil
}

func (s *Source) messageIn(ctx context.Context, source shell.MessageSource, call int) string {
	if source.File != "" {
		isRewritten := slices.ContainsFunc(s.Input.Writes, func(access input.File) bool { return access.Path == source.File && access.Seq < call })
		text, err := textfile.Read(source.File, maxTextBytes)
		if err != nil || isRewritten {
			return shell.Unknown
		}
		return text
	}
	_, view, _ := s.open(ctx, trigger{Call: call}) // Without a repository the message is not known.
	if view.Checkout == nil {
		return shell.Unknown
	}
	text, err := view.Message(ctx, view.Commit(ctx, source.Commit))
	if err != nil {
		return shell.Unknown
	}
	return text
}
