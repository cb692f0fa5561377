package authoring

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// The folders of a suite, besides the built-in bundle's.
const (
	layerFolder     = "layer/"
	examplesPackage = "examples"
	// exportMark makes a folder one that a later export may replace.
	exportMark = ".skillgate-export"
)

// Suite is a layer's tests with all that they need, as the files of a folder that stock `opa test` can run.
type Suite struct {
	files    policy.Source
	location core.Location
	// examples says what each test of examplesPackage checks, by the test's name.
	examples map[string]policy.Problem
}

// Suite gathers a layer's Rego tests, its fixtures, and a test for each example of its rules.
func (p Project) Suite(ctx context.Context, location core.Location) (*Suite, error) {
	layer, problems := p.compile(location)
	bundle, err := evaluator.BuiltIn()
	switch {
	case problems.HasError():
		return nil, problems
	case layer == nil:
		return nil, fmt.Errorf("there is no policy at %s", location.Path)
	case err != nil:
		return nil, err
	}
	s := &Suite{files: maps.Clone(bundle.Source), location: location, examples: map[string]policy.Problem{}}
	return s, errors.Join(s.addLayer(layer), s.addExamples(ctx, p, layer.Policy))
}

func (s *Suite) addData(name string, value any) (err error) {
	s.files[name+"/data.json"], err = json.MarshalIndent(value, "", "  ")
	return err
}

const exampleTest = `
# %q
%s if {
	found := data.skillgate.gates.rules.findings with input as data.skillgate.inputs.%[2]s
	count(found) %s 0
}
`

// addExamples gives each example to the rules gate, with its rule alone and without the rule's requirements.
func (s *Suite) addExamples(ctx context.Context, p Project, parsed *policy.Policy) error {
	module, inputs := "package "+examplesPackage+"\n", map[string]input.Full{}
	for i, rule := range parsed.Rules {
		if rule.Examples == nil {
			continue
		}
		for _, kind := range []struct {
			key, verb, comparison string
			examples              []policy.Example
		}{{"match", "must match", ">", rule.Examples.Match}, {"noMatch", "must not match", "==", rule.Examples.NoMatch}} {
			for j, example := range kind.examples {
				claim := parsed.Problem(fmt.Sprintf("/rules/%d/examples/%s/%d", i, kind.key, j), fmt.Sprintf("rule.%s %s %s", rule.ID, kind.verb, describeExample(example)))
				outcome, err := p.tryExample(ctx, parsed, i, example)
				if err != nil {
					return fmt.Errorf("%v: %w", claim, err)
				}
				name := fmt.Sprintf("test_rule_%d_%s_%d", i, kind.key, j)
				s.examples[name], inputs[name] = claim, gateInput(outcome)
				module += fmt.Sprintf(exampleTest, claim.Message, name, kind.comparison)
			}
		}
	}
	s.files[examplesPackage+"/examples_test.rego"] = []byte(module)
	return s.addData("skillgate/inputs", inputs)
}

// Export writes the suite into a folder that is new, empty, or an earlier export.
func (s *Suite) Export(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 && !paths.Exists(filepath.Join(dir, exportMark)) {
		return fmt.Errorf("%s holds other files; export to a new folder", dir)
	}
	err := textfile.Replace(filepath.Join(dir, exportMark), []byte("Written by `skillgate test --export`, which replaces these files.\n"), 0o644)
	// These folders have files that this export may not write again.
	for _, folder := range []string{layerFolder, policy.LibraryFolder, policy.FixturesFolder, "policy", "inputs"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, folder)))
	}
	for name, content := range s.files {
		path := filepath.Join(dir, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if err == nil {
			err = os.WriteFile(path, content, 0o644)
		}
	}
	return err
}
