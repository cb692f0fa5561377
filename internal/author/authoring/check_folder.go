package authoring

import (
	"fmt"
	"path"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/author/starter"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func (c *checker) addAt(file string, warning bool, message string) {
	c.problems = append(c.problems, policy.Problem{File: c.location.Place(file), Warning: warning, Message: message})
}

// checkFolder reports the files of a layer's folder that the engine and stock OPA would not treat alike.
func (c *checker) checkFolder(bundle *evaluator.Bundle, readsData bool) {
	names, err := filesIn(c.location.Path, ".", policy.LibraryFolder, policy.FixturesFolder)
	if err != nil {
		c.addAt("", true, err.Error())
		return
	}
	hasCopy := starter.HasLibrary(c.location.Path)
	for _, name := range names {
		top, _, isNested := strings.Cut(name, "/")
		switch {
		case strings.HasPrefix(name, starter.LibraryPath+"/"):
		case isNested && strings.HasSuffix(name, ".rego"):
			c.addAt(name, true, "this module is never loaded: move it out of its sub-folder")
		case isLooseFixture(name) && hasCopy:
			c.addAt(name, true, fmt.Sprintf("stock OPA would not load this as data.fixtures.%s: move it to %s", strings.TrimSuffix(path.Base(name), ".json"), asDataFile(name)))
		case !policy.IsDataFile(name), top == policy.FixturesFolder:
		case top == policy.LibraryFolder:
			c.addAt(name, false, "this file is never loaded: a layer's data cannot enter data.skillgate")
		case c.layer.Source[policy.ManifestName] != nil && c.layer.Source[name] == nil:
			c.addAt(name, true, "this file is never loaded: a pulled layer has only the data of its bundle")
		case !readsData:
			c.checkUnread(name)
		}
	}
	if !hasCopy {
		return
	}
	if file := starter.StaleFile(c.location.Path, bundle.LibraryFiles()); file != "" {
		c.addAt(file, true, "this copy of the library is stale: stock OPA would test with other code than skillgate runs. "+c.refreshAdvice())
	}
}

// checkUnread is for a data file that is not loaded, and so cannot stop its layer.
func (c *checker) checkUnread(name string) {
	content, err := policy.FolderAt(c.location.Path).Read(name)
	if err != nil {
		c.addAt(name, false, err.Error())
		return
	}
	_, problems := evaluator.LayerData(policy.Source{name: content}, c.location.Place)
	c.problems = append(c.problems, problems...)
	if problems == nil {
		c.addAt(name, true, "no rule of this layer reads its data")
	}
}

func (c *checker) refreshAdvice() string {
	switch {
	case c.location.Name == policy.User:
		return "Refresh it with `skillgate init --rego --user`"
	case c.location.Named || c.location.Name == policy.System:
		return fmt.Sprintf("Refresh it with `skillgate init --rego --policy %s`", c.location.Path)
	}
	return "Refresh it with `skillgate init --rego`"
}
