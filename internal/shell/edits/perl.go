package edits

import (
	"regexp"
	"strings"
)

// ReadPerl reads the script of a perl -p that only substitutes. With isWhole the text is one line, as under -0777.
func ReadPerl(source string, isWhole bool) (Script, bool) {
	script := Script{keepsLineEnds: true, isWhole: isWhole}
	for {
		source = strings.TrimLeft(source, "; \t\n")
		if source == "" {
			return script, true
		}
		s, rest, found := readSubstitution(source[1:])
		if source[0] != 's' || !found {
			return Script{}, false
		}
		c, isPlain := perlCommand(s, isWhole)
		if !isPlain {
			return Script{}, false
		}
		script.commands = append(script.commands, c)
		source = rest
	}
}

func perlCommand(s substitution, isWhole bool) (command, bool) {
	modes := strings.ReplaceAll(s.flags, "g", "")
	pattern, isPlain := perlPattern(s.search, isWhole, strings.Contains(modes, "m"))
	text, isLiteral := template(s.replacement, '$')
	search, err := regexp.Compile("(?" + modes + ")" + pattern)
	if !isPlain || !isLiteral || err != nil || strings.Trim(modes, "ism") != "" {
		return command{}, false
	}
	// Perl and Go differ on an empty match that follows another match.
	isGlobal := modes != s.flags
	return command{letter: 's', search: search, text: text, isGlobal: isGlobal}, !isGlobal || !search.MatchString("")
}

// perlPattern refuses variables. Perl's $ also matches before a closing line end.
func perlPattern(pattern string, isWhole, isMultiline bool) (string, bool) {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		next := (pattern + ")")[i+1]
		switch c := pattern[i]; {
		case c == '\\' && strings.IndexByte("123456789v", next) >= 0, c == '@' && isAlphanumeric(next):
			return "", false
		case c == '\\':
			out.WriteString(pattern[i:min(i+2, len(pattern))])
			i++
		case c == '$' && ((next != ')' && next != '|') || (isWhole && !isMultiline)):
			return "", false
		case c == '$':
			out.WriteString("(?m:$)")
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), len(pattern) < maxPattern
}
