package store

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAnyBytesSurviveACopy(f *testing.F) {
	for _, text := range []string{"", "plain é", "\x00", "a\xffb", "\uFFFD", escapeMark, escapeMark + "00", "\xef\xbf", "\xed\xa0\x80"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		escaped := Escape(text)
		if !utf8.ValidString(escaped) || strings.Contains(escaped, "\x00") || unescape(escaped) != text {
			t.Errorf("%q became %q, and then %q", text, escaped, unescape(escaped))
		}
	})
}
