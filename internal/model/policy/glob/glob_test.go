package glob

import (
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

// Rego matches with the translation and trees are hashed with doublestar, so the two must agree.
func TestAgreesWithDoublestar(t *testing.T) {
	segments := rapid.SampledFrom([]string{"a", "b", "*", "**", "*.go", "?", "[ab]", "[!a]", "{a,b}", "{a,b.go}", "a*", ".x", `\*`, "é"})
	names := rapid.SampledFrom([]string{"a", "b", "c", "b.go", ".x", "ab", "*", "é"})
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(segments, 1, 3).Draw(t, "pattern"), "/")
		expression, err := Regexp(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			path := strings.Join(rapid.SliceOfN(names, 1, 4).Draw(t, "path"), "/")
			// Whether "a/**" matches the folder a itself depends, in doublestar, on what stands before it.
			if strings.HasSuffix(pattern, "**") {
				path += "/c/c/c"
			}
			if got := regexp.MustCompile(expression).MatchString(path); got != doublestar.MatchUnvalidated(pattern, path) {
				t.Fatalf("%s on %s: %s gives %v", pattern, path, expression, got)
			}
		}
	})
}
