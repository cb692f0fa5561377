// Package evaluator compiles and runs Rego: the built-in bundle, and each layer's own in a compiler of its own.
package evaluator

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/rego"
)

const (
	libraryFolder = "skillgate/lib/"
	gatesFolder   = "skillgate/gates/"
	mainFolder    = "skillgate/main/"
	mainQuery     = "data.skillgate.main.result"
)

// Bundle is the built-in Rego. Modules are parsed and compiled when first needed.
type Bundle struct {
	// Source holds the modules and tables, without tests; Encoded is its stored form, and Digest names that.
	Source  policy.Source
	Encoded []byte
	Digest  string

	data   storage.Store
	routes []route
	// programs lists those in the rows of each table, by the name of its folder.
	programs map[string][]string
	// firstGates are the gates of the first evaluation.
	firstGates atomic.Pointer[[]string]
	modules    sync.Map // file name to *ast.Module
	queries    sync.Map // key to func() (*query, error)
}

// BuiltIn gives the bundle of this release. All engines of a process share it.
var BuiltIn = sync.OnceValues(func() (*Bundle, error) {
	source := policy.Source{}
	err := fs.WalkDir(rego.Files(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.rego") {
			source[name], err = fs.ReadFile(rego.Files(), name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return NewBundle(source)
})

// NewBundle takes the source of a built-in bundle, such as one that the ledger kept.
func NewBundle(source policy.Source) (*Bundle, error) {
	b := &Bundle{Source: source, Encoded: source.Encode()}
	b.Digest = store.Digest(b.Encoded)
	data := map[string]any{} // OPA's store takes no other type.
	for name, content := range source {
		if path.Base(name) != "data.json" {
			continue
		}
		folder := data
		for segment := range strings.SplitSeq(path.Dir(name), "/") {
			if folder[segment] == nil {
				folder[segment] = map[string]any{}
			}
			folder = folder[segment].(map[string]any)
		}
		if err := json.Unmarshal(content, &folder); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	b.data = inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true))
	return b, b.readRoutes()
}

var libraryReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`data\.skillgate\.lib\.(\w+)`) })

// withLibraries adds the folders of the libraries that the modules in some folders use, directly or not.
func (b *Bundle) withLibraries(folders []string) []string {
	folders = slices.Clone(folders)
	for i := 0; i < len(folders); i++ {
		for name, content := range b.Source {
			if !strings.HasPrefix(name, folders[i]) {
				continue
			}
			for _, match := range libraryReference().FindAllSubmatch(content, -1) {
				if library := libraryFolder + string(match[1]) + "/"; !slices.Contains(folders, library) {
					folders = append(folders, library)
				}
			}
		}
	}
	return folders
}

// parse gives the modules in the given folders.
func (b *Bundle) parse(folders ...string) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	for name, content := range b.Source {
		if !strings.HasSuffix(name, ".rego") || !hasAnyPrefix(name, folders) {
			continue
		}
		module, parsed := b.modules.Load(name)
		if !parsed {
			var err error
			if module, err = ast.ParseModuleWithOpts(name, string(content), parserOptions()); err != nil {
				return nil, err
			}
			b.modules.Store(name, module)
		}
		modules[name] = module.(*ast.Module)
	}
	return modules, nil
}

func hasAnyPrefix(name string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
