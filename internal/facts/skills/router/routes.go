package router

import (
	"regexp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/lexical"
)

// Matches says whether a line of the prompt matches one of the patterns and none of the exceptions, without letter case.
func Matches(prompt string, patterns, exceptions []string) (bool, error) {
	wanted, err := anyOf(patterns)
	if err != nil {
		return false, err
	}
	for line := range strings.Lines(lexical.Shorten(prompt, lexical.MaxPromptBytes)) {
		line = strings.TrimSpace(line)
		if wanted.MatchString(line) {
			if excepted, err := anyOf(exceptions); err != nil || !excepted.MatchString(line) {
				return err == nil, err
			}
		}
	}
	return false, nil
}

func anyOf(patterns []string) (*regexp.Regexp, error) {
	expression := `(?i)[^\s\S]` // Matches nothing.
	for _, pattern := range patterns {
		expression += "|(?:" + pattern + ")"
	}
	return regexp.Compile(expression)
}
