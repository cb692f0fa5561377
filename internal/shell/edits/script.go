package edits

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Script is a list of commands that edit a text line by line.
type Script struct {
	commands []command
	// keepsLineEnds says that a command sees the end of its line, and isWhole that all the text is one line.
	keepsLineEnds, isWhole bool
}

type command struct {
	// letter is sed's: s, d, a, i or c.
	letter      byte
	first, last *address
	search      *regexp.Regexp
	// text is the new line, or a template for regexp.Expand.
	text     string
	isGlobal bool
}

// address is a line's number, the last line, or the lines that match.
type address struct {
	number  int
	pattern *regexp.Regexp
}

const lastLine = -1

func (a *address) holds(line string, number, count int) bool {
	if a.pattern != nil {
		return a.pattern.MatchString(line)
	}
	return a.number == number || (a.number == lastLine && number == count)
}

// maxResult bounds what a script may make of a text.
const maxResult = 16 << 20

// Apply gives the text that the script leaves. It reports false where that depends on the locale.
func (s Script) Apply(text string) (string, bool) {
	lines := strings.SplitAfter(text, "\n")
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	if s.isWhole {
		lines = []string{text}
	}
	var out strings.Builder
	inRange := make([]bool, len(s.commands))
	for i, line := range lines {
		edited, isSure := s.edit(line, i+1, len(lines), inRange)
		if !isSure || out.Len() > maxResult {
			return "", false
		}
		out.WriteString(edited)
	}
	return out.String(), true
}

func (s Script) edit(line string, number, count int, inRange []bool) (string, bool) {
	var before, end, after string
	if !s.keepsLineEnds && strings.HasSuffix(line, "\n") {
		line, end = line[:len(line)-1], "\n"
	}
	for i, c := range s.commands {
		if !c.selects(line, number, count, &inRange[i]) {
			continue
		}
		switch c.letter {
		case 'd':
			return before + after, true
		case 'c':
			return before + c.text + "\n" + after, true
		case 'i':
			before += c.text + "\n"
		case 'a':
			end = "\n"
			after += c.text + "\n"
		default:
			var isSure bool
			line, isSure = c.substitute(line)
			if !isSure {
				return "", false
			}
		}
	}
	return before + line + end + after, true
}

func (c command) selects(line string, number, count int, inRange *bool) bool {
	switch {
	case c.first == nil:
		return true
	case *inRange:
		*inRange = !c.last.holds(line, number, count)
		return true
	case !c.first.holds(line, number, count):
		return false
	}
	*inRange = c.last != nil && (c.last.number <= 0 || c.last.number > number)
	return true
}

func (c command) substitute(line string) (string, bool) {
	const maxMatches = 100_000
	limit := 1
	if c.isGlobal {
		limit = maxMatches
	}
	_, isLiteral := c.search.LiteralPrefix()
	var out []byte
	done := 0
	matches := c.search.FindAllStringSubmatchIndex(line, limit)
	if len(matches) == maxMatches {
		return "", false
	}
	for _, match := range matches {
		// Whether a wildcard takes a character or one of its bytes depends on the program and its locale. A repeated one takes the same.
		found := line[match[0]:match[1]]
		mayCutCharacter := !isLiteral && utf8.RuneCountInString(found) != len(found) && !strings.ContainsAny(c.search.String(), "*+")
		mayCutCharacter = mayCutCharacter || (found == "" && match[0] > 0 && match[0] < len(line) && line[match[0]-1] >= utf8.RuneSelf)
		if mayCutCharacter || len(out) > maxResult {
			return "", false
		}
		out = append(out, line[done:match[0]]...)
		out = c.search.ExpandString(out, c.text, line, match)
		done = match[1]
	}
	return string(out) + line[done:], true
}

// delimited cuts a text at the first delimiter that has no backslash before it.
func delimited(text string, delimiter byte) (part, rest string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[:i], text[i+1:], true
		}
	}
	return "", "", false
}

// substitution is s/search/replacement/flags, as written.
type substitution struct {
	delimiter                  byte
	search, replacement, flags string
}

// readSubstitution is given what follows the s.
func readSubstitution(text string) (s substitution, rest string, found bool) {
	if text == "" || !strings.ContainsAny(text[:1], "/|#,:@!%~;_=+") {
		return s, "", false
	}
	s.delimiter = text[0]
	s.search, rest, _ = delimited(text[1:], s.delimiter)
	s.replacement, rest, found = delimited(rest, s.delimiter)
	end := strings.IndexAny(rest+";", "; \n")
	s.flags = rest[:end]
	return s, rest[end:], found && s.search != ""
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// template writes a replacement for regexp.Expand. The mark is sed's & or Perl's $.
func template(replacement string, mark byte) (string, bool) {
	var out strings.Builder
	for i := 0; i < len(replacement); i++ {
		c, next := replacement[i], (replacement + "  ")[i+1:i+3]
		isGroup := '1' <= next[0] && next[0] <= '9'
		switch {
		case c == '&' && mark == '&':
			out.WriteString("${0}")
			continue
		case c == '\\' && isGroup, c == mark && isGroup && (next[1] < '0' || next[1] > '9'):
			out.WriteString("${" + next[:1] + "}")
		case c == mark && next[0] == '&':
			out.WriteString("${0}")
		case c == '\\' && next[0] == 'n':
			out.WriteByte('\n')
		case c == '\\' && next[0] == 't':
			out.WriteByte('\t')
		case c == '\\' && !isAlphanumeric(next[0]):
			out.WriteString(strings.ReplaceAll(next[:1], "$", "$$"))
		case c == '\\', c == mark, mark == '$' && c == '@' && isAlphanumeric(next[0]):
			return "", false
		default:
			out.WriteString(strings.ReplaceAll(replacement[i:i+1], "$", "$$"))
			continue
		}
		i++
	}
	return out.String(), true
}
