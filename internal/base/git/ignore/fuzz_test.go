package ignore

import (
	"testing"
)

// Package hashing tests the rules against git itself.

func FuzzPatterns(f *testing.F) {
	f.Add("*.log\n!keep.log\n/a/**\n[\n\\", "a/b.log")
	f.Add("{a,b}/ \r\n**/[[:digit:]]", "x/1")
	f.Fuzz(func(t *testing.T, text, path string) {
		list := &patternList{dir: "/", patterns: parsePatterns(text)}
		list.matches("/"+path, true)
		if list.patterns = parsePatterns(text + "\n!*"); list.matches("/"+path, false) {
			t.Errorf("%q is ignored although the last pattern takes everything back", path)
		}
	})
}
