package shell

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

type powerShellToken struct {
	word
	source   string
	operator bool
	// continues says that a comma joins it to the token before.
	continues bool
}

func (t powerShellToken) isOperator(text string) bool { return t.operator && t.source == text }

// powerShellReader cuts PowerShell text into commands. It walks what is in brackets as it passes.
type powerShellReader struct {
	*walker
	source   string
	position int
	at       *scope
	// native holds the call whose status $LASTEXITCODE is, if that is known.
	native []*Call
}

var (
	powerShellRedirect = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[1-6*]?(?:>&[1-6]|>>?)`) })
	powerShellVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$(?:\{[^}]*\}|(?i:env:)?\w+)`) })
)

func (r *powerShellReader) rest() string { return r.source[r.position:] }

func (r *powerShellReader) take(n int) string {
	taken := r.rest()[:min(n, len(r.rest()))]
	r.position += len(taken)
	return taken
}

// takeUntil gives the text before end and moves past it; without an end, all that is left.
func (r *powerShellReader) takeUntil(end string) string {
	before, _, _ := strings.Cut(r.rest(), end)
	r.take(len(before) + len(end))
	return before
}

// command reads the tokens of one command, and the separator after it.
func (r *powerShellReader) command() (tokens []powerShellToken, separator string) {
	for paid := 0; r.position < len(r.source); {
		if !r.spend(2 * wordCost * (len(tokens) - paid)) {
			return nil, ";"
		}
		paid = len(tokens)
		switch rest := r.rest(); {
		case strings.HasPrefix(rest, "&&") || strings.HasPrefix(rest, "||"):
			return tokens, r.take(2)
		case rest[0] == '|' || rest[0] == ';' || rest[0] == '\n':
			return tokens, r.take(1)
		case strings.HasPrefix(rest, "<#"):
			r.takeUntil("#>")
		case rest[0] == '#':
			r.takeUntil("\n")
			return tokens, "\n"
		case strings.HasPrefix(rest, "`\n") || strings.HasPrefix(rest, "`\r"):
			r.takeUntil("\n")
		case rest[0] <= ' ' || rest[0] == ',' || rest[0] == ')' || rest[0] == '}':
			r.take(1)
		case rest[0] == '&' || (rest[0] == '=' && len(tokens) == 1):
			tokens = append(tokens, powerShellToken{source: r.take(1), operator: true})
		case powerShellRedirect().MatchString(rest):
			tokens = append(tokens, powerShellToken{source: r.take(len(powerShellRedirect().FindString(rest))), operator: true})
		default:
			continues := strings.HasSuffix(strings.TrimRight(r.source[:r.position], " \t"), ",")
			tokens = append(tokens, r.token(len(tokens) == 0))
			tokens[len(tokens)-1].continues = continues
		}
	}
	return tokens, ";"
}

func (r *powerShellReader) token(isFirst bool) powerShellToken {
	start := r.position
	if r.source[start] == '[' {
		r.take(len(harmlessCasts().FindStringSubmatch(r.rest())[1]))
	}
	valueStart := r.position
	var f fields
	for r.position < len(r.source) && r.err == nil {
		rest := r.rest()
		if rest[0] <= ' ' || strings.IndexByte(";|&,)}>", rest[0]) >= 0 || (rest[0] == '=' && isFirst && r.source[start] == '$') ||
			(r.position > valueStart && strings.IndexByte("({", rest[0]) >= 0 && r.source[r.position-1] != '@') {
			break
		}
		r.part(&f, r.position == valueStart)
	}
	if r.position == start {
		f.unquoted(r.take(1))
	}
	f.open = true
	f.end()
	value := f.done[0]
	value.text = r.expandTilde(value.text, r.at)
	// A host that reports PowerShell may have run cmd.
	if strings.HasPrefix(value.text, "%") || paths.HasDrive(value.text) {
		value.text = r.withPercents(value.text)
	}
	value.glob = ""
	if !value.dynamic && strings.ContainsAny(value.text, "*?") {
		value.glob = paths.Slashes(value.text)
	}
	return powerShellToken{word: value, source: r.source[start:r.position]}
}

func (r *powerShellReader) part(f *fields, startsToken bool) {
	switch rest := r.rest(); {
	case startsToken && (strings.HasPrefix(rest, "@'") || strings.HasPrefix(rest, `@"`)):
		quote := r.take(2)[1:]
		r.takeUntil("\n")
		f.quoted(word{text: r.takeUntil("\n" + quote + "@")})
	case rest[0] == '\'':
		r.take(1)
		f.quoted(word{text: r.takeUntil("'")})
		if strings.HasPrefix(r.rest(), "'") {
			f.quoted(word{text: "'"})
		}
	case rest[0] == '"':
		for r.take(1); r.position < len(r.source) && r.rest()[0] != '"' && r.err == nil; {
			r.expandable(f)
		}
		if r.take(1); strings.HasPrefix(r.rest(), `"`) {
			f.quoted(word{text: `"`})
		}
	case startsToken && strings.HasPrefix(rest, "@("):
		r.take(1)
		f.quoted(r.group())
	case rest[0] == '(' || rest[0] == '{':
		f.quoted(r.members(r.group()))
	case startsToken && rest[0] == '[' && staticMember().MatchString(rest):
		f.quoted(r.members(r.static()))
	case startsToken && rest[0] == '$' && powerShellVariable().MatchString(rest):
		f.quoted(r.members(r.variable(r.take(len(powerShellVariable().FindString(rest))))))
	default:
		r.expandable(f)
	}
}

// expandable reads one character, escape, variable or sub-expression.
func (r *powerShellReader) expandable(f *fields) {
	switch rest := r.rest(); {
	case rest[0] == '`':
		f.quoted(word{text: strings.NewReplacer("`n", "\n", "`t", "\t", "``", "`", "`", "").Replace(r.take(2))})
	case strings.HasPrefix(rest, "$("):
		r.take(1)
		f.quoted(r.group())
	case rest[0] == '$' && powerShellVariable().MatchString(rest):
		f.quoted(r.variable(r.take(len(powerShellVariable().FindString(rest)))))
	default:
		f.unquoted(r.take(1))
	}
}

func (r *powerShellReader) variable(source string) word {
	if value := r.valueOf(source); r.spendOnWords(value) {
		return value
	}
	return word{}
}

func (r *powerShellReader) valueOf(source string) word {
	name := strings.ToLower(strings.Trim(source, "${}"))
	if variable, isEnvironment := strings.CutPrefix(name, "env:"); isEnvironment {
		if value, known := r.at.environmentValue(variable); known {
			return value
		}
	}
	if name == "home" || name == "pwd" {
		name = strings.ToUpper(name)
	}
	if value, known := r.at.lookup(name); known {
		return joinWords(value)
	}
	return word{text: source, dynamic: true}
}

// bracketed moves past a bracket and its partner, and gives what follows the first.
func (r *powerShellReader) bracketed() string {
	start := r.position
	for depth := 0; r.position < len(r.source); {
		switch c := r.take(1); c {
		case "(", "{":
			depth++
		case ")", "}":
			depth--
		case "'", `"`:
			r.takeUntil(c)
		case "`":
			r.take(1)
		case "#":
			if r.source[r.position-2] <= ' ' {
				r.takeUntil("\n")
			}
		}
		if depth == 0 {
			break
		}
	}
	return r.source[start+1 : r.position]
}

// group walks the commands between a bracket and its partner.
func (r *powerShellReader) group() word {
	start := r.position
	source := r.bracketed()
	// Its text is copied into the word, at each level of brackets.
	if !r.spend(wordCost + 2*len(source)) {
		return word{}
	}
	inner := r.at.subshell()
	if r.source[start] == '{' {
		inner = r.optional(r.at)
	}
	inner.nested, inner.stdout = true, &stream{}
	first := len(r.calls)
	obstruct(r.powerShell(source, inner), "it is inside brackets")
	r.at.merge(inner.state)
	if value, isPath := pathFrom(r.calls[first:]); isPath && r.source[start] == '(' {
		return value
	}
	if !r.spend(len(inner.stdout.text)) {
		return word{}
	}
	text := strings.TrimSuffix(inner.stdout.text, "\n")
	if r.source[start] == '(' && len(r.calls) == first && inner.stdout.isKnown() && text != "" && !strings.Contains(text, "\n") {
		return word{text: text}
	}
	return word{text: "$" + r.source[start:r.position], dynamic: true, origin: inner.stdout}
}
