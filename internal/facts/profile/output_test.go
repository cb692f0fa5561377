package profile_test

import (
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/facts/profile"
)

func TestASchemaLoadsNothingElse(t *testing.T) {
	for value, want := range map[string]string{
		`{"$ref": "http://127.0.0.1:1/s.json"}`: "is not loaded",
		`{"$ref": "file:///s.json"}`:            "is not loaded",
		`{"$ref": "#"}`:                         "infinite loop",
		`{"type": 1}`:                           "/type",
		`{`:                                     "not JSON",
		"../s.json":                             "not a path in or below",
		"none.json":                             "none.json",
	} {
		if _, err := profile.LoadSchema(t.TempDir()+"/a.md", value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", value, err, want)
		}
	}
}

func FuzzViolations(f *testing.F) {
	schema, err := profile.LoadSchema("", `{"type": "object", "required": ["n"]}`)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"", `{"n": 1}`, "```json\n{\"n\": 1}\n```", "```\n", strings.Repeat("[", 20000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		if len(schema.Violations(answer)) == 0 && !strings.Contains(answer, "{") {
			t.Errorf("%q passed", answer)
		}
	})
}
