package code

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	none tokenKind = iota
	name
	symbol
	text
	// command is shell text that runs where it stands, words are a list, and what is opaque has no value, such as a regular expression.
	command
	words
	opaque
)

type token struct {
	kind tokenKind
	// spaced says that white space comes before it.
	spaced bool
	// indent is that of the line after a line end.
	indent int32
	// value has its escapes undone. In a text with fields, it has a hole for each.
	value  string
	fields []tokens
}

// hole stands for a field in a token's value.
const hole = "\x00"

type tokens []token

// at is safe beyond both ends.
func (t tokens) at(i int) token {
	if i < 0 || i >= len(t) {
		return token{}
	}
	return t[i]
}

func (t tokens) is(i int, value string) bool {
	return i >= 0 && i < len(t) && t[i].kind <= symbol && t[i].value == value
}

func (t tokens) isAny(i int, list string) bool {
	return i >= 0 && i < len(t) && t[i].kind <= symbol && listed(list, t[i].value)
}

// outside gives the index of the first such name or symbol that is in no bracket, or -1.
func (t tokens) outside(value string) int {
	depth := 0
	for i := range t {
		switch {
		case depth == 0 && t.is(i, value):
			return i
		case t[i].kind != symbol:
		case startsWithAny(t[i].value, "([{"):
			depth++
		case startsWithAny(t[i].value, ")]}"):
			depth--
		}
	}
	return -1
}

// withFields puts the code of each field after its text.
func (t tokens) withFields() tokens {
	if !slices.ContainsFunc(t, func(each token) bool { return each.fields != nil }) {
		return t
	}
	flat := make(tokens, 0, len(t))
	for _, each := range t {
		flat = append(flat, each)
		for _, field := range each.fields {
			flat = append(flat, field.withFields()...)
			flat = append(flat, token{kind: symbol, value: ","})
		}
	}
	return flat
}

// maxNesting bounds code inside code: the fields of texts, and what is given to exec.
const maxNesting = 4

type lexer struct {
	*syntax
	source string
	at     int
	depth  int
	out    tokens
	// brackets are those that are open.
	brackets []byte
	// resume is where the next line of code starts, after the here-documents of this one.
	resume int
	// left counts down the tokens of all the text, with those in its fields.
	left *int
}

// MaxTokens bounds the words and signs of a program. Those past it are not read.
const MaxTokens = 400_000

// Fits reports whether all of a program would be read.
func Fits(language, source string) bool {
	left := MaxTokens
	if s := syntaxes[language]; s != nil && len(source) >= MaxTokens {
		tokenizeWithin(s, source, 0, &left)
	}
	return left > 0
}

func tokenize(s *syntax, source string) tokens { return tokenizeWithin(s, source, 0, new(MaxTokens)) }

func tokenizeWithin(s *syntax, source string, depth int, left *int) tokens {
	// Usual code has a token for every few bytes, and to grow the list costs more than to read it. A field has few.
	expected := 1 << 18
	if depth > 0 {
		expected = 8
	}
	l := lexer{syntax: s, source: source, depth: depth, left: left, out: make(tokens, 0, min(len(source)/2, expected))}
	for l.at < len(source) && *left > 0 {
		start, count := l.at, len(l.out)
		l.next()
		*left -= max(0, len(l.out)-count)
		if len(l.out) > count && start > 0 {
			l.out[count].spaced = source[start-1] <= ' '
		}
	}
	return l.out
}

func (l *lexer) next() {
	rest := l.source[l.at:]
	how, isQuote := l.quotes[rest[0]]
	switch c := rest[0]; {
	case l.blockComment[0] != "" && strings.HasPrefix(rest, l.blockComment[0]):
		_, after, _ := strings.Cut(rest[len(l.blockComment[0]):], l.blockComment[1])
		l.at = len(l.source) - len(after)
	case strings.HasPrefix(rest, l.comment), l.at == 0 && strings.HasPrefix(rest, "#!"):
		l.at = endOfLine(l.source, l.at)
	case c == '\n' || c == '\r':
		l.lineEnd()
	case c <= ' ':
		l.at++
	case c == '\\':
		l.at = len(l.source) - len(strings.TrimLeft(rest[1:], "\r\n"))
	case isQuote:
		l.quoted(how)
	case l.rawBrackets && l.rawText(), l.hereDocs && l.hereDocument():
	case c == '%' && len(rest) > 1 && l.quoteWord(rest[:2]):
	case c == '/' && l.regexps && l.expectsValue():
		l.regexp()
	case l.isInName(c):
		l.name()
	default:
		l.symbol()
	}
}

func (l *lexer) lineEnd() {
	l.at = max(l.at+1, l.resume)
	rest := l.source[l.at:]
	line := strings.TrimLeft(rest, " \t")
	isInBrackets := len(l.brackets) > 0 && (l.indents || l.brackets[len(l.brackets)-1] != '{')
	continuesChain := !l.indents && strings.HasPrefix(line, ".")
	if !l.endsAtLines || isInBrackets || continuesChain {
		return
	}
	if last := len(l.out) - 1; l.out.is(last, "\n") {
		l.out = l.out[:last]
	}
	l.out = append(l.out, token{kind: symbol, value: "\n", indent: int32(len(rest) - len(line))})
}

func (l *lexer) isInName(c byte) bool { return isNameByte(c) || strings.IndexByte(l.inNames, c) >= 0 }

func (l *lexer) name() {
	start := l.at
	for l.at < len(l.source) && l.isInName(l.source[l.at]) {
		l.at++
	}
	word, rest := l.source[start:l.at], l.source[l.at:]
	switch last := len(l.out) - 1; {
	case l.prefixes && len(word) <= 2 && startsWithAny(rest, `"'`) && strings.Trim(strings.ToLower(word), "rbfut") == "":
		how := quoting{kind: text, raw: strings.ContainsAny(word, "rR")}
		if strings.ContainsAny(word, "fFtT") {
			how.field = "{"
		}
		l.quoted(how)
		return
	case word == "$" && l.bareCalls && startsWithAny(rest, "#'\"`/\\"):
		l.at++ // A variable such as $' opens nothing.
	case l.quoteWords != nil && !l.out.isAny(last, l.members+" - %"):
		end := l.at
		l.at = start
		if l.quoteWord(word) {
			return
		}
		l.at = end
	}
	l.out = append(l.out, token{kind: name, value: word})
}

func (l *lexer) symbol() {
	rest := l.source[l.at:]
	value := rest[:1]
	switch {
	case startsWithAny(rest, "([{"):
		l.brackets = append(l.brackets, rest[0])
	case startsWithAny(rest, ")]}"):
		l.brackets = l.brackets[:max(0, len(l.brackets)-1)]
	case len(rest) > 1 && rest[1] > ' ' && !isNameByte(rest[1]):
		for long := range strings.SplitSeq(l.symbols, " ") {
			if strings.HasPrefix(rest, long) {
				value = long
				break
			}
		}
	}
	l.at += len(value)
	l.out = append(l.out, token{kind: symbol, value: value})
}

// expectsValue tells a regular expression from a division.
func (l *lexer) expectsValue() bool {
	last := len(l.out) - 1
	switch l.out.at(last).kind {
	case none:
		return true
	case symbol:
		return !l.out.isAny(last, ") ]") && (l.endsAtLines || !l.out.is(last, "}"))
	case name:
		startsArgument := l.bareCalls && l.source[l.at-1] == ' ' && !startsWithAny(l.source[l.at+1:], " =")
		return startsArgument || l.out.isAny(last, keywords)
	default:
		return false
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

func endOfLine(source string, from int) int {
	n := strings.IndexAny(source[from:], "\r\n")
	if n < 0 {
		return len(source)
	}
	return from + n
}
