package edits

import (
	"regexp"
	"strconv"
	"strings"
)

// ReadSed reads a script of s, d, a, i and c commands, with their addresses. It reports false for any other.
func ReadSed(source string, isExtended bool) (script Script, isPlain bool) {
	r := sedReader{rest: source, isExtended: isExtended}
	for !r.isLost {
		r.rest = strings.TrimLeft(r.rest, "; \t\n")
		if r.rest == "" {
			return script, true
		}
		script.commands = append(script.commands, r.command())
	}
	return Script{}, false
}

type sedReader struct {
	rest       string
	isExtended bool
	// isLost says that it has met something that it does not know.
	isLost bool
}

func (r *sedReader) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *sedReader) need(holds bool) { r.isLost = r.isLost || !holds }

func (r *sedReader) command() (c command) {
	c.first = r.address()
	if r.take(",") {
		c.last = r.address()
		r.need(c.first != nil && c.last != nil)
	}
	r.rest = strings.TrimLeft(r.rest, " ")
	switch {
	case r.take("s"):
		r.substitution(&c)
	case r.take("d"):
		c.letter = 'd'
		r.need(r.rest == "" || strings.ContainsAny(r.rest[:1], "; \n"))
	case r.rest != "" && strings.ContainsAny(r.rest[:1], "aic"):
		c.letter = r.rest[0]
		r.rest = strings.TrimLeft(r.rest[1:], " ")
		_ = r.take("\\\n") || r.take("\\")
		c.text, r.rest, _ = strings.Cut(r.rest, "\n")
		c.text = strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(c.text)
		r.need(c.text != "" && !strings.Contains(c.text, `\`) && c.last == nil)
	default:
		r.isLost = true
	}
	return c
}

func (r *sedReader) address() *address {
	digits := r.rest[:len(r.rest)-len(strings.TrimLeft(r.rest, "0123456789"))]
	switch {
	case r.take("$"):
		return &address{number: lastLine}
	case r.take("/"):
		pattern, rest, found := delimited(r.rest, '/')
		r.rest = rest
		r.need(found && pattern != "")
		return &address{pattern: r.compile("", pattern, '/')}
	case digits != "":
		r.take(digits)
		number, err := strconv.Atoi(digits)
		r.need(err == nil && number > 0)
		return &address{number: number}
	}
	return nil
}

func (r *sedReader) substitution(c *command) {
	s, rest, found := readSubstitution(r.rest)
	r.rest = rest
	r.need(found && strings.Trim(s.flags, "gIi") == "")
	modes := ""
	if strings.ContainsAny(s.flags, "Ii") {
		modes = "(?i)"
	}
	c.letter = 's'
	c.isGlobal = strings.Contains(s.flags, "g")
	c.search = r.compile(modes, s.search, s.delimiter)
	c.text, found = template(s.replacement, '&')
	r.need(found)
}

// compile turns a POSIX expression, with GNU's usual additions, into Go's.
func (r *sedReader) compile(modes, pattern string, delimiter byte) *regexp.Regexp {
	const operators = "(){}+?|"
	out := "(?s)" + modes
	for pattern != "" && !r.isLost {
		piece, used := pattern[:1], 1
		isAtStart := strings.HasSuffix(out, "(") || strings.HasSuffix(out, "|") || out == "(?s)"+modes
		switch {
		case piece == "[":
			piece, used = r.bracket(pattern)
		case piece == `\` && len(pattern) > 1:
			piece, used = pattern[:2], 2
			r.need(!strings.ContainsAny(piece[1:], "<>`'") && (!isAlphanumeric(piece[1]) || strings.ContainsAny(piece[1:], "ntwWsSbB")))
			r.need(piece[1] != delimiter || !strings.Contains(operators, piece[1:]))
			if !r.isExtended && strings.Contains(operators, piece[1:]) {
				piece = piece[1:]
			}
		case r.isExtended:
			r.need(piece != "?" || !strings.ContainsAny(out[len(out)-1:], "*+?(") || strings.HasSuffix(out[:len(out)-1], `\`))
		case strings.Contains(operators, piece), piece == "^" && !isAtStart, piece == "*" && (isAtStart || strings.HasSuffix(out, "^")):
			piece = `\` + piece
		case piece == "$" && len(pattern) > 1 && !strings.HasPrefix(pattern[1:], `\)`) && !strings.HasPrefix(pattern[1:], `\|`):
			piece = `\$`
		}
		out += piece
		pattern = pattern[used:]
		r.need(len(out) < maxPattern)
	}
	compiled, err := regexp.Compile(out)
	if err != nil {
		r.isLost = true
		return nil
	}
	compiled.Longest()
	return compiled
}

const maxPattern = 4096

// bracket reads […], in which a backslash stands for itself.
func (r *sedReader) bracket(pattern string) (piece string, used int) {
	first := len(pattern) - len(strings.TrimPrefix(pattern[1:], "^"))
	for i := first + 1; i < len(pattern); i++ {
		isClassEnd := pattern[i-1] == ':' && strings.Count(pattern[1:i], "[:") > strings.Count(pattern[1:i], ":]")
		if pattern[i] == ']' && !isClassEnd {
			return strings.NewReplacer(`\n`, `\n`, `\t`, `\t`, `\`, `\\`).Replace(pattern[:i+1]), i + 1
		}
	}
	r.isLost = true
	return "", len(pattern)
}
