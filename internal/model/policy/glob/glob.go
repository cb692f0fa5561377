// Package glob turns path patterns into regular expressions, which Rego matches without a custom built-in.
package glob

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Regexp translates a doublestar pattern: *, ?, [class], {a,b}, and ** as a whole segment.
// As in doublestar, "dir/**" also matches "dir".
// An accented letter matches in each of its Unicode forms.
func Regexp(pattern string) (string, error) { return translate(pattern, paths.Spellings) }

// AsTyped is Regexp for only the form that the pattern has.
func AsTyped(pattern string) (string, error) {
	return translate(pattern, func(text string) []string { return []string{text} })
}

// Literal is regexp.QuoteMeta, with each accented letter in any of its Unicode forms.
func Literal(text string) string {
	var out strings.Builder
	for text != "" {
		text = text[writeLetter(&out, text, paths.Spellings):]
	}
	return out.String()
}

// writeLetter writes the character that text starts with, together with its accents, and gives their length.
func writeLetter(out *strings.Builder, text string, spell func(string) []string) int {
	length := max(1, norm.NFC.NextBoundaryInString(text, true))
	if length == 1 {
		out.WriteString(regexp.QuoteMeta(text[:1]))
		return 1
	}
	forms := spell(text[:length])
	for i, form := range forms {
		forms[i] = regexp.QuoteMeta(form)
	}
	if len(forms) == 1 {
		out.WriteString(forms[0])
	} else {
		out.WriteString("(?:" + strings.Join(forms, "|") + ")")
	}
	return length
}

func translate(pattern string, spell func(string) []string) (string, error) {
	if !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("%q is not a valid glob: a bracket or brace is not closed", pattern)
	}
	var out strings.Builder
	braces := 0
	for i := 0; i < len(pattern); i++ {
		rest := pattern[i:]
		startsSegment := i == 0 || pattern[i-1] == '/' || (braces > 0 && strings.ContainsRune("{,", rune(pattern[i-1])))
		endsAt := func(n int) bool { return len(rest) == n || (braces > 0 && strings.ContainsRune(",}", rune(rest[n]))) }
		switch c := rest[0]; {
		case startsSegment && strings.HasPrefix(rest, "**/"):
			out.WriteString("(?:.*/)?")
			i += 2
		case startsSegment && strings.HasPrefix(rest, "**") && endsAt(2):
			out.WriteString(".*")
			i++
		case strings.HasPrefix(rest, "/**") && endsAt(3):
			out.WriteString("(?:/.*)?")
			i += 2
		case c == '*':
			out.WriteString("[^/]*")
		case c == '?':
			out.WriteString("[^/]")
		case c == '[':
			i += writeClass(&out, rest)
		case c == '{':
			braces++
			out.WriteString("(?:")
		case c == ',' && braces > 0:
			out.WriteByte('|')
		case c == '}' && braces > 0:
			braces--
			out.WriteByte(')')
		case c == '\\':
			i++
			out.WriteString(regexp.QuoteMeta(pattern[i : i+1]))
		default:
			i += writeLetter(&out, rest, spell) - 1
		}
	}
	expression := "(?s)^" + out.String() + "$"
	if _, err := regexp.Compile(expression); err != nil {
		return "", fmt.Errorf("%q is not a valid glob: %w", pattern, err)
	}
	return expression, nil
}

// writeClass writes the class that text starts with and gives the index of its closing bracket.
func writeClass(out *strings.Builder, text string) int {
	i := 1
	out.WriteByte('[')
	if text[i] == '!' || text[i] == '^' {
		out.WriteByte('^')
		i++
	}
	for ; text[i] != ']'; i++ {
		if text[i] == '\\' {
			i++
		}
		out.WriteString(regexp.QuoteMeta(text[i : i+1]))
	}
	out.WriteByte(']')
	return i
}
