package authoring

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// addLayer adds a layer's modules with their tests, and one document of its data, its fixtures and its policy.
func (s *Suite) addLayer(layer *evaluator.Layer) error {
	files, err := testFiles(s.location.Path, layer.Source)
	if err != nil {
		return err
	}
	places := map[string]string{}
	data := policy.Source{}
	for name, content := range files {
		if strings.HasSuffix(name, ".rego") {
			s.files[layerFolder+name] = policy.Text(content)
			continue
		}
		data[asDataFile(name)] = content
		places[asDataFile(name)] = name
	}
	document, problems := evaluator.LayerData(data, func(name string) string { return s.location.Place(places[name]) })
	if problems != nil {
		return problems
	}
	s.files[policy.DataName], err = json.MarshalIndent(document, "", "  ")
	if _, taken := document["policy"]; err != nil || taken {
		return err
	}
	return s.addData("policy", layer.Policy)
}

// isLooseFixture is true for fixtures/NAME.json. `skillgate test` loads it as data.fixtures.NAME, and stock OPA into data.fixtures itself.
func isLooseFixture(name string) bool {
	return path.Dir(name) == policy.FixturesFolder && path.Ext(name) == ".json" && !policy.IsDataFile(name)
}

func asDataFile(name string) string {
	if isLooseFixture(name) {
		return path.Join(strings.TrimSuffix(name, ".json"), policy.DataName)
	}
	return name
}

// testFiles gives a layer's modules and data, and those in its folder that only tests read.
func testFiles(dir string, layer policy.Source) (policy.Source, error) {
	files := policy.Source{}
	for name, content := range layer {
		if strings.HasSuffix(name, ".rego") || policy.IsDataFile(name) {
			files[name] = content
		}
	}
	names, err := filesIn(dir, ".", policy.FixturesFolder)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		isModule := strings.HasSuffix(name, ".rego") && path.Dir(name) == "."
		if !isModule && !policy.IsDataFile(name) && !isLooseFixture(name) {
			continue
		}
		files[name], err = policy.FolderAt(dir).Read(name)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// filesIn lists the files in and below those of a layer's folders that exist.
func filesIn(dir string, folders ...string) (all []string, err error) {
	for _, folder := range folders {
		if dir == "" || !paths.IsDir(path.Join(dir, folder)) {
			continue
		}
		names, err := policy.FolderAt(dir).Files(folder)
		if err != nil {
			return nil, err
		}
		all = append(all, names...)
	}
	return all, nil
}
