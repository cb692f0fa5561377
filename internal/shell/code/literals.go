package code

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

const (
	openers = "([{<"
	closers = ")]}>"
)

// quoted reads the literal whose delimiter comes next.
func (l *lexer) quoted(how quoting) {
	opener := l.source[l.at : l.at+1]
	if triple := strings.Repeat(opener, 3); l.prefixes && strings.HasPrefix(l.source[l.at:], triple) {
		opener = triple
	}
	closer := opener
	if pair := strings.Index(openers, opener); pair >= 0 {
		closer = closers[pair : pair+1]
	}
	start := l.at + len(opener)
	end := start + closing(l.source[start:], opener, closer, how.field)
	l.at = min(end+len(closer), len(l.source))
	l.out = append(l.out, l.decode(l.source[start:end], how))
	if !how.twice || l.at == len(l.source) {
		return
	}
	if opener == closer {
		l.at--
	}
	l.quoted(pattern)
}

// closing gives the index of the closer that ends a literal, or its length. A field of two characters may hold quotes of its own.
func closing(source, opener, closer, field string) int {
	depth := 0
	for i := 0; i < len(source); i++ {
		switch rest := source[i:]; {
		case rest[0] == '\\':
			i++
		case len(field) > 1 && strings.HasPrefix(rest, field):
			i += len(field) + closing(rest[len(field):], "{", "}", "")
		case strings.HasPrefix(rest, closer) && depth == 0:
			return i
		case strings.HasPrefix(rest, closer):
			depth--
		case strings.HasPrefix(rest, opener):
			depth++
		}
	}
	return len(source)
}

// quoteWord reads a literal such as qx(…), if the word that comes next starts one.
func (l *lexer) quoteWord(word string) bool {
	how, known := l.quoteWords[word]
	rest := l.source[l.at+len(word):]
	if !known || !startsWithAny(rest, `([{</|!#~"':@%^+`) {
		return false
	}
	l.at += len(word)
	l.quoted(how)
	if how.kind == opaque {
		l.skipFlags()
	}
	return true
}

// regexp reads /…/, which ends on its line. If it does not, the slash was an operator after all.
func (l *lexer) regexp() {
	const longest = 2000
	isInClass := false
	for i := l.at + 1; i < min(len(l.source), l.at+longest) && l.source[i] != '\n'; i++ {
		switch c := l.source[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			isInClass = c == '['
		case c == '/' && !isInClass:
			l.at = i + 1
			l.out = append(l.out, token{kind: opaque})
			l.skipFlags()
			return
		}
	}
	l.symbol()
}

func (l *lexer) skipFlags() {
	for l.at < len(l.source) && isNameByte(l.source[l.at]) {
		l.at++
	}
}

// rawText reads R's r"--(…)--", if that comes next.
func (l *lexer) rawText() bool {
	rest := l.source[l.at:]
	if rest[0]|0x20 != 'r' || !startsWithAny(rest[1:], `"'`) {
		return false
	}
	body := strings.TrimLeft(rest[2:], "-")
	if !startsWithAny(body, "([{") {
		return false
	}
	closer := string(closers[strings.IndexByte(openers, body[0])]) + rest[2:len(rest)-len(body)] + rest[1:2]
	value, after, _ := strings.Cut(body[1:], closer)
	l.out = append(l.out, token{kind: text, value: value})
	l.at = len(l.source) - len(after)
	return true
}

var hereMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<<([~-]?)(?:'(\w+)'|"(\w+)"|([A-Z_]\w*))`) })

// hereDocument reads one, if its mark comes next. Its text starts on the next line.
func (l *lexer) hereDocument() bool {
	if !strings.HasPrefix(l.source[l.at:], "<<") {
		return false
	}
	mark := hereMark().FindStringSubmatch(l.source[l.at:])
	if mark == nil {
		return false
	}
	l.at += len(mark[0])
	if l.resume <= l.at {
		l.resume = min(endOfLine(l.source, l.at)+1, len(l.source))
	}
	var body strings.Builder
	margin := ""
	for line := range strings.Lines(l.source[l.resume:]) {
		l.resume += len(line)
		if strings.TrimSpace(line) == mark[2]+mark[3]+mark[4] {
			break
		}
		if body.Len() == 0 && mark[1] == "~" {
			margin = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		body.WriteString(strings.TrimPrefix(line, margin))
	}
	how := l.quotes['"']
	if mark[2] != "" {
		how = quoting{kind: text, raw: true}
	}
	l.out = append(l.out, l.decode(body.String(), how))
	return true
}

// perlVariable matches $name, ${name}, $name{key} and @name.
var perlVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[$@](\{\w+\}|\w+(\{[^{}]*\}|\[\w*\])?)`) })

// decode undoes the escapes of a literal, and takes its fields out.
func (l *lexer) decode(body string, how quoting) token {
	literal := token{kind: how.kind}
	var value strings.Builder
	addField := func(source string) {
		var field tokens
		if *l.left--; l.depth < maxNesting {
			field = tokenizeWithin(l.syntax, source, l.depth+1, l.left)
		}
		literal.fields = append(literal.fields, field)
		value.WriteString(hole)
	}
	for body != "" && *l.left > 0 {
		used := 1
		switch {
		case body[0] == '\\' && len(body) > 1 && !how.raw:
			used = l.unescape(&value, body, how)
		case how.field == "{" && (strings.HasPrefix(body, "{{") || strings.HasPrefix(body, "}}")):
			value.WriteByte(body[0])
			used = 2
		case how.field != "" && strings.HasPrefix(body, how.field):
			end := len(how.field) + closing(body[len(how.field):], "{", "}", "")
			addField(body[len(how.field):end])
			used = min(end+1, len(body))
		case how.sigils && startsWithAny(body, "$@") && perlVariable().MatchString(body):
			variable := perlVariable().FindString(body)
			used = len(variable)
			if variable[1] == '{' {
				variable = variable[:1] + strings.Trim(variable[1:], "{}")
			}
			addField(variable)
		default:
			value.WriteByte(body[0])
		}
		body = body[used:]
	}
	literal.value = value.String()
	return literal
}

// unescape writes what the escape at the start of body stands for, and gives its length.
func (l *lexer) unescape(value *strings.Builder, body string, how quoting) int {
	switch next := body[1]; {
	case next == '\\' || next == '\'' || (next == '"' && !how.plain):
		value.WriteByte(next)
		return 2
	case how.plain:
		value.WriteByte('\\')
		return 1
	case next == '\n':
		return 2
	}
	character, _, rest, err := strconv.UnquoteChar(body, 0)
	if err == nil {
		value.WriteRune(character)
		return len(body) - len(rest)
	}
	// Python keeps the backslash of an escape that it does not know, and the others drop it.
	if l.prefixes {
		value.WriteByte('\\')
		return 1
	}
	value.WriteByte(body[1])
	return 2
}
