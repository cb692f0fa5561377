package scenarios

import (
	"os"
	"regexp"
	"testing"

	"github.com/BurntSushi/toml"
)

// stubs stand in for the programs that recipes name. Each passes.
var stubs = []string{"npm", "cargo", "gh", "uv", "pip"}

// recipes gives a policy for each rule of the manual's page, by its id.
func recipes(t testing.TB) map[string]string {
	page, err := os.ReadFile("../../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	policies := map[string]string{}
	for _, match := range regexp.MustCompile("(?s)```json\\s+(\\{\"id\": \"([^\"]+)\".*?)```").FindAllStringSubmatch(string(page), -1) {
		policies[match[2]] = `{"version": 2, "rules": [` + match[1] + `]}`
	}
	return policies
}

func TestEveryRecipeHasACase(t *testing.T) {
	var document struct{ Case []scenario }
	_, err := toml.DecodeFile("../../../testdata/git/recipes.toml", &document)
	if err != nil {
		t.Fatal(err)
	}
	untested := recipes(t)
	if len(untested) != len(document.Case) {
		t.Errorf("%d recipes have %d cases", len(untested), len(document.Case))
	}
	for _, s := range document.Case {
		delete(untested, s.Recipe)
	}
	for id := range untested {
		t.Errorf("the recipe %s has no case", id)
	}
}
