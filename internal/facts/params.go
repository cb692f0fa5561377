package facts

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dlclark/regexp2/v2"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func init() {
	register(kind[paramsNeed, []paramUse]{
		name: "params", provide: findParams,
		about: "the guarded parameters that the call sets",
	})
}

type paramsNeed struct{ Guard policy.ParamGuard }

// paramUse is a call that a guard's tool pattern matches.
type paramUse struct {
	Seq int `json:"seq"`
	// At is where the pattern matches: "program", "operand" (the first) or "argument".
	At     string   `json:"at"`
	Values []string `json:"values"`
	// Dynamic says that a value is only known at run time.
	Dynamic bool `json:"dynamic,omitempty"`
}

var (
	runTimePart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\\$\\(\\([^)]*\\)\\)|\\$\\([^)]*\\)|\\$\\{[^}]*\\}|\\$(env:)?\\w+|`[^`]*`|\\{\\}")
	})
	shortFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*-[A-Za-z]([^A-Za-z]|$)`) })
)

type paramMatcher struct{ tool, regex, exactRegex *regexp2.Regexp }

func findParams(ctx context.Context, s *Source, need paramsNeed) ([]paramUse, error) {
	tool, toolErr := policy.GuardPattern(need.Guard.Tool, true)
	regex, regexErr := policy.GuardPattern(need.Guard.Regex, true)
	exact, exactErr := policy.GuardPattern(need.Guard.Regex, false)
	if err := errors.Join(toolErr, regexErr, exactErr); err != nil || s.Input.Shell == nil {
		return nil, err
	}
	uses, matcher := []paramUse{}, paramMatcher{tool, regex, exact}
	for _, call := range slices.Concat(s.Input.Shell.Calls, s.Input.Shell.Wrappers) {
		use, err := matcher.use(call, append(need.Guard.Allowed, "1")[0])
		if err != nil || ctx.Err() != nil {
			// The matcher's own error quotes the whole command.
			return nil, fmt.Errorf("its pattern took too long on the call of %s", call.Program)
		}
		if use.At != "" {
			uses = append(uses, use)
		}
	}
	return uses, nil
}

// use tries the pattern again with a plausible value in place of each run-time part: if that matters, the value is not known.
func (m paramMatcher) use(call *shell.Call, plausible string) (use paramUse, err error) {
	use.At, err = m.place(call)
	if err != nil || use.At == "" {
		return use, err
	}
	text := strings.Join(append(slices.Clone(call.Env), call.Text), " ")
	values, err := m.values(text)
	probed, probeErr := m.values(runTimePart().ReplaceAllLiteralString(text, plausible))
	return paramUse{call.Seq, use.At, values, !slices.Equal(values, probed)}, errors.Join(err, probeErr)
}

func (m paramMatcher) place(call *shell.Call) (string, error) {
	bare := strings.TrimSpace(call.Program + " " + strings.Join(call.Args, " "))
	if match, err := m.tool.FindStringMatch(bare); err != nil || (match != nil && match.RuneIndex <= len([]rune(call.Program))-1) {
		return "program", err
	}
	if matches, err := m.tool.MatchString(call.Text); err != nil || !matches {
		return "", err
	}
	if len(call.Operands) > 0 {
		if matches, err := m.tool.MatchString(call.Program + " " + call.Operands[0]); err != nil || matches {
			return "operand", err
		}
	}
	return "argument", nil
}

// values ignores letter case, but for a flag of one letter: -t and -T are different options.
func (m paramMatcher) values(text string) ([]string, error) {
	values := []string{}
	match, err := m.regex.FindStringMatch(text)
	for ; match != nil && err == nil; match, err = m.regex.FindNextMatch(match) {
		if flag := shortFlag().FindString(match.String()); flag != "" && m.wantsOtherCase(match.String(), strings.TrimSpace(flag)[:2]) {
			continue
		}
		value := match.String()
		if groups := match.Groups()[1:]; len(groups) > 0 {
			if i := slices.IndexFunc(groups, func(g regexp2.Group) bool { return len(g.Captures) > 0 }); i >= 0 {
				value = groups[i].String()
			}
		}
		values = append(values, firstRunes(value, claimLength))
	}
	return values, err
}

func (m paramMatcher) wantsOtherCase(matched, flag string) bool {
	other := string([]byte{'-', flag[1] ^ 0x20})
	// A timeout counts as no match, which keeps the value.
	asWritten, _ := m.exactRegex.MatchString(matched)
	swapped, _ := m.exactRegex.MatchString(strings.Replace(matched, flag, other, 1))
	return swapped && !asWritten
}
