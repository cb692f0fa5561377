// Package terminal keeps text that agents and policies wrote from acting on a terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Safe writes out control characters and direction marks as escapes. Line breaks and tabs stay.
// JSON keeps its meaning, since it has no raw character below a space and the others are written in its own way.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n', r == '\t', !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r):
			out.WriteRune(r)
		case r < ' ':
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// SafeJSON is Safe for compact JSON, most of which is plain ASCII and needs no copy.
func SafeJSON(encoded []byte) []byte {
	if !slices.ContainsFunc(encoded, func(c byte) bool { return c >= unicode.MaxASCII }) {
		return encoded
	}
	return []byte(Safe(string(encoded)))
}

var lineEscaper = strings.NewReplacer("\n", `\n`, "\u2028", `\u2028`, "\u2029", `\u2029`)

// Line is Safe for a text that must stay on one line, so that no name in it can pose as a line of skillgate's.
func Line(text string) string { return lineEscaper.Replace(Safe(text)) }

type safeWriter struct{ io.Writer }

// SafeWriter applies Safe to each write, which must end on a whole character.
func SafeWriter(w io.Writer) io.Writer { return safeWriter{w} }

func (w safeWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.Writer, Safe(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
