package starter

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// LibraryPath is where a layer has its copy of the library, at which OPA loads the library's tables as data.skillgate.lib.
const LibraryPath = policy.LibraryFolder + "/lib"

// regalName is in a folder of its own: OPA would merge a .regal.yaml into the layer's data.
const regalName = ".regal/config.yaml"

var (
	//go:embed first/first.rego
	firstRule []byte
	//go:embed first/first_test.rego
	firstTest []byte
	//go:embed first/regal.yaml
	regalSettings []byte
)

// hasRego reports whether the layer in a folder has a module or a test.
func hasRego(dir string) bool {
	entries, _ := os.ReadDir(dir) // Without the folder there are none.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".rego") })
}

// HasLibrary reports whether the layer in a folder has a copy of the library.
func HasLibrary(dir string) bool { return dir != "" && paths.IsDir(filepath.Join(dir, LibraryPath)) }

// StaleFile names a file in which a layer's copy differs from the library, line ends aside; "" if there is none.
func StaleFile(dir string, library policy.Source) string {
	folder := policy.FolderAt(dir)
	present, _ := folder.Files(LibraryPath) // What cannot be listed cannot be read below either.
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(library)), present) {
		copied, err := folder.Read(name)
		if err != nil || library[name] == nil || !bytes.Equal(unixText(copied), unixText(library[name])) {
			return name
		}
	}
	return ""
}

func unixText(content []byte) []byte {
	return bytes.ReplaceAll(policy.Text(content), []byte("\r\n"), []byte("\n"))
}

// WriteRego gives the layer in a folder what stock OPA and Regal need, and a first rule if it has no Rego. It lists what it changed.
func WriteRego(dir string, library policy.Source) (changed []string, err error) {
	if paths.Exists(filepath.Join(dir, policy.PulledName)) {
		return nil, fmt.Errorf("the layer in %s was pulled from a bundle; write its Rego where that is built", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// A link in a clone must not lead these writes out of the layer.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	files := policy.Source{}
	if !hasRego(dir) {
		files["first.rego"] = firstRule
		files["first_test.rego"] = firstTest
	}
	if !paths.Exists(filepath.Join(dir, regalName)) && !paths.Exists(filepath.Join(dir, ".regal.yaml")) {
		files[regalName] = regalSettings
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		changed = append(changed, filepath.Join(dir, name))
	}
	if StaleFile(dir, library) != "" {
		if err := root.RemoveAll(LibraryPath); err != nil {
			return nil, err
		}
		maps.Copy(files, library)
		changed = append(changed, filepath.Join(dir, LibraryPath))
	}
	return changed, writeAll(root, files)
}

func writeAll(root *os.Root, files policy.Source) error {
	for name, content := range files {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
