package gitignore

import (
	"crypto/sha1"
	"strings"
	"testing"
)

// Package hashing tests the rules against git itself.

func FuzzIndex(f *testing.F) {
	stat := strings.Repeat("\x00", 60)
	f.Add([]byte("DIRC\x00\x00\x00\x02\x00\x00\x00\x01" + stat + "\x00\x01a\x00" + stat[:sha1.Size]))
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x01" + stat + "\x00\x01\x00a\x00link\x00\x00\x00\x00" + stat[:sha1.Size]))
	f.Add([]byte("DIRC\x00\x00\x00\x04\xff\xff\xff\xff" + stat + "\x40\x01\xff\xff\xff" + stat))
	f.Fuzz(func(t *testing.T, content []byte) {
		parsed, _ := parseIndex(content, sha1.Size)
		for _, name := range parsed.names {
			if len(name) > maxNameBytes || strings.Contains(name, "\x00") {
				t.Errorf("the name %q", name)
			}
		}
	})
}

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
