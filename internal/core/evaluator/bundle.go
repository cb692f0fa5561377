// Package evaluator compiles and runs Rego: the built-in bundle, and each layer's own in a compiler of its own.
package evaluator

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/rego"
)

const (
	libraryFolder = "skillgate/lib/"
	gatesFolder   = "skillgate/gates/"
	mainFolder    = "skillgate/main/"
	mainQuery     = "data.skillgate.main.result"
	needsQuery    = "data.skillgate.main.needs_or_result"
)

// Bundle is the built-in Rego. Modules are parsed and compiled when first needed.
type Bundle struct {
	// Source holds the modules and tables, without tests; Encoded is its stored form, and Digest names that.
	Source  policy.Source
	Encoded []byte
	Digest  string

	// tables are the bundle's data.json files as one document, and data is that in a store.
	tables map[string]any
	data   storage.Store
	routes []route
	// layerOutputs are the sets of a layer's Rego that this bundle reads.
	layerOutputs []string
	*programs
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
	b, err := NewBundle(source)
	if err == nil {
		b.isTested = true
	}
	return b, err
})

// NewBundle takes the source of a built-in bundle, such as one that the ledger kept.
func NewBundle(source policy.Source) (*Bundle, error) {
	b := &Bundle{Source: source, Encoded: source.Encode(), programs: &programs{}}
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
	b.tables = data
	b.data = NewStore(data)
	return b, errors.Join(b.readRoutes(data), b.readLayerOutputs())
}

// parseWithLibraries gives the modules in some folders, and those of the libraries that they use, directly or not.
func (b *Bundle) parseWithLibraries(folders []string) (map[string]*ast.Module, error) {
	folders = slices.Clone(folders)
	all := map[string]*ast.Module{}
	for i := 0; i < len(folders); i++ {
		modules, err := b.parse(folders[i])
		if err != nil {
			return nil, err
		}
		for name, module := range modules {
			all[name] = module
			for _, library := range librariesOf(module) {
				if !slices.Contains(folders, library) {
					folders = append(folders, library)
				}
			}
		}
	}
	return all, nil
}

var libraryRoot = ast.MustParseRef("data.skillgate.lib")

// librariesOf gives the folders of the libraries that a module refers to.
func librariesOf(module *ast.Module) (folders []string) {
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		if len(ref) > len(libraryRoot) && ref.HasPrefix(libraryRoot) {
			folders = append(folders, libraryFolder+textAt(ref[len(libraryRoot)].Value)+"/")
		}
		return false
	})
	return folders
}

// Only gives the bundle with no other gates than these. The two share what is compiled.
func (b *Bundle) Only(gates ...string) *Bundle {
	some := *b
	some.routes = slices.DeleteFunc(slices.Clone(b.routes), func(r route) bool { return !slices.Contains(gates, r.gate) })
	return &some
}

// Judges lists the gates that can object: those that define findings.
func (b *Bundle) Judges() ([]string, error) { return b.gatesWith(findingsOutput) }

// Keepers lists the gates that keep evidence: those that define updates.
func (b *Bundle) Keepers() ([]string, error) { return b.gatesWith(updatesOutput) }

var gatesRoot = ast.MustParseRef("data.skillgate.gates")

func (b *Bundle) gatesWith(output string) (gates []string, err error) {
	all, err := b.compileAllGates()
	if err != nil {
		return nil, err
	}
	for _, r := range b.routes {
		if all.compiler.GetRulesWithPrefix(gatesRoot.Concat([]*ast.Term{ast.StringTerm(r.gate), ast.StringTerm(output)})) != nil {
			gates = append(gates, r.gate)
		}
	}
	return gates, nil
}

// DefinesFindings reports whether any of some modules has a rule of that name.
func DefinesFindings(modules map[string]*ast.Module) bool {
	return len(outputsOf(modules, []string{findingsOutput})) > 0
}

// parse gives the modules in a folder. It uses all cores, since a decision may be waiting.
func (b *Bundle) parse(folder string) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	var adding sync.Mutex
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for name, content := range b.Source {
		if !strings.HasSuffix(name, ".rego") || !strings.HasPrefix(name, folder) {
			continue
		}
		parsing.Go(func() error {
			module, err := b.modules.get(name, func() (*ast.Module, error) { return ast.ParseModuleWithOpts(name, string(content), parserOptions()) })
			adding.Lock()
			defer adding.Unlock()
			modules[name] = module
			return err
		})
	}
	return modules, parsing.Wait()
}

func hasAnyPrefix(name string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
