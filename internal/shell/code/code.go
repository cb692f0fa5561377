// Package code finds the imports and calls in Python and R source, leaving out strings and comments.
package code

import (
	"slices"
	"strings"
)

// The languages that Scan reads.
const (
	Python = "python"
	R      = "r"
)

// Usage is what a piece of code imports and calls.
type Usage struct {
	Language string `json:"language"`
	// Origin is the script that holds the code; empty for inline code.
	Origin string `json:"origin,omitempty"`
	// Imports are top-level module or package names.
	Imports []string `json:"imports"`
	// Calls are dotted names with import aliases resolved, such as pandas.read_csv. R's pkg::f is pkg.f.
	// A method on an expression starts with a dot.
	Calls []string `json:"calls"`

	// Effects are the commands and files that the code spells out, in order.
	Effects []Effect `json:"-"`
	// ChangesFolder says that the relative paths in Effects may start anywhere.
	ChangesFolder bool `json:"-"`
}

// Scan reads source in the given language. Any other language uses nothing.
func Scan(language, source string) Usage {
	usage := Usage{Language: language, Imports: []string{}, Calls: []string{}}
	switch language {
	case Python:
		scanPython(&usage, source, 0)
	case R:
		scanR(&usage, source)
	}
	slices.Sort(usage.Imports)
	slices.Sort(usage.Calls)
	usage.Imports, usage.Calls = slices.Compact(usage.Imports), slices.Compact(usage.Calls)
	return usage
}

type tokenKind int

const (
	none tokenKind = iota
	name
	text
	symbol
)

type token struct {
	kind  tokenKind
	value string
}

type tokens []token

// at is safe beyond both ends.
func (t tokens) at(i int) token {
	if i < 0 || i >= len(t) {
		return token{}
	}
	return t[i]
}

func (t tokens) is(i int, value string) bool { return t.at(i).kind != text && t.at(i).value == value }

func isNameByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func endOfLine(source string, from int) int {
	if n := strings.IndexAny(source[from:], "\r\n"); n >= 0 {
		return from + n
	}
	return len(source)
}

// quoted gives the text up to the closing quote, and the index after that quote.
func quoted(source string, start int, quote string) (string, int) {
	for i := start; i < len(source); i++ {
		if source[i] == '\\' {
			i++
		} else if strings.HasPrefix(source[i:], quote) {
			return source[start:i], i + len(quote)
		}
	}
	return source[start:], len(source)
}
