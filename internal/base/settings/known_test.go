package settings

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The witness's shell code and its stand-ins pass these to each other.
var private = []string{"SKILLGATE_BASH_ENV", "SKILLGATE_NOTES", "SKILLGATE_SHELL", "SKILLGATE_ZDOTDIR"}

// namesInCode finds the variables that the product's source names, apart from the table.
func namesInCode(t *testing.T) (names []string) {
	// A name that ends in "_" is a prefix.
	name := regexp.MustCompile(`\bSKILLGATE(_[A-Z]+)*\b`)
	for _, root := range []string{"cmd", "engine", "evidence", "internal"} {
		err := filepath.WalkDir(filepath.Join("../../..", root), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == "dev" || entry.Name() == "testdata" || entry.Name() == "node_modules":
				return fs.SkipDir
			case entry.IsDir() || filepath.Base(filepath.Dir(path))+"/"+entry.Name() == "settings/known.go" || strings.HasSuffix(path, "_test.go"):
				return nil
			}
			source, err := os.ReadFile(path)
			names = append(names, name.FindAllString(string(source), -1)...)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return names
}

// answerLimits gives the variables whose names the answer gate makes from its table.
func answerLimits(t *testing.T) (names []string) {
	var table struct{ Limits map[string]json.RawMessage }
	source, err := os.ReadFile("../../../rego/skillgate/gates/answers/data.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(source, &table); err != nil {
		t.Fatal(err)
	}
	for limit := range table.Limits {
		names = append(names, "SKILLGATE_ANSWER_GATE_MAX_"+limit)
	}
	return names
}

func TestKnownListsTheVariablesThatTheCodeReads(t *testing.T) {
	read, listed := slices.Concat(namesInCode(t), answerLimits(t)), slices.Clone(private)
	for _, topic := range Known() {
		for _, variable := range topic.Variables {
			listed = append(listed, variable.Name)
		}
	}
	slices.Sort(read)
	for _, name := range slices.Compact(read) {
		if !slices.Contains(listed, name) {
			t.Errorf("%s needs a row in known.go; then run `go test ./internal/cli -run Reference -update`", name)
		}
	}
	for _, name := range listed {
		if !slices.Contains(read, name) {
			t.Errorf("nothing reads %s", name)
		}
	}
}
