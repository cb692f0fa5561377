// Package terminal keeps text that agents and policies wrote from acting on a terminal.
package terminal

import (
	"io"
	"os"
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
func Safe(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

type safeWriter struct{ io.Writer }

// SafeWriter applies Safe to each write, which must end on a whole character.
func SafeWriter(w io.Writer) io.Writer { return safeWriter{w} }

func (w safeWriter) Write(p []byte) (int, error) {
	if _, err := io.WriteString(w.Writer, Safe(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
