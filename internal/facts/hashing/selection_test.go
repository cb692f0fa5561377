package hashing

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestAGlobsShortcutsChangeNoMatch(t *testing.T) {
	patterns := `*.{md,rst} {doc,docs}/**/*.{md,png} {*,*/*}/{README,NEWS}.md {README,NEWS}{,.txt} {.a,.b}/** {doc/,x/}** **/{a,b} src/**/*.{go,mod}
		{a,{b,doc}}/** *.{md,{go,mod}} a\{b,c\} [{]a,b} {,doc}** doc/**{,.txt} {a,b}`
	files := `a b doc docs x README README.txt NEWS.md a.md a.go a/b a/README.md doc/a doc/a.png docs/b/c.md .a .a/b .b/c/d src/go.mod src/a/b.go a{b,c} {a,b}`
	for pattern := range strings.FieldsSeq(patterns) {
		g := newGlob(pattern)
		for file := range strings.FieldsSeq(files) {
			if want := doublestar.MatchUnvalidated(pattern, file); g.match(file) != want {
				t.Errorf("%s on %s is not %v", pattern, file, want)
			}
		}
	}
}
