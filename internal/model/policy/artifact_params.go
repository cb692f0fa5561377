package policy

import (
	"errors"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// patternTimeout bounds one match: these expressions can backtrack without end.
const patternTimeout = 250 * time.Millisecond

// GuardPattern compiles one of a ParamGuard's JavaScript regular expressions.
func GuardPattern(source string, ignoreCase bool) (*regexp2.Regexp, error) {
	options := regexp2.ECMAScript
	if ignoreCase {
		options |= regexp2.IgnoreCase
	}
	compiled, err := regexp2.Compile(source, options)
	if err == nil {
		compiled.MatchTimeout = patternTimeout
	}
	return compiled, err
}

func (g ParamGuard) check() error {
	if g.Regex == "" {
		return errors.New(`it has no "regex"`)
	}
	_, toolErr := GuardPattern(g.Tool, true)
	_, regexErr := GuardPattern(g.Regex, true)
	return errors.Join(toolErr, regexErr)
}
