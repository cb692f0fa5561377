package evaluator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"go.yaml.in/yaml/v3"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// ownKey is the part of `data` that is skillgate's.
const ownKey = "skillgate"

// Document is all of `data`, in the only type that OPA's store takes.
type Document = map[string]any

// NewStore holds a document for evaluations.
func NewStore(document Document) storage.Store {
	return inmem.NewFromObjectWithOpts(document, inmem.OptReturnASTValuesOnRead(true))
}

// dataFor gives the store of a layer's modules. Data that they never read is left alone, so that a stray file costs nothing.
func (b *Bundle) dataFor(modules map[string]*ast.Module, source policy.Source, place func(string) string) (storage.Store, policy.Problems) {
	if !ReadsData(modules) {
		return b.data, nil
	}
	document, problems := LayerData(source, place)
	if problems != nil {
		return nil, problems
	}
	return NewStore(b.WithTables(document)), nil
}

// DataInUse gives a layer's data; an empty document if its Rego reads none.
func DataInUse(source policy.Source) (Document, policy.Problems) {
	modules, _ := ParseModules(source, strings.Clone) // A module that does not parse reads nothing.
	if !ReadsData(modules) {
		return Document{}, nil
	}
	return LayerData(source, strings.Clone)
}

// WithTables gives a layer's data together with the bundle's, as its Rego sees them.
func (b *Bundle) WithTables(document Document) Document {
	whole := Document{}
	maps.Copy(whole, document)
	maps.Copy(whole, b.tables)
	return whole
}

// ReadsData reports whether some module refers to data outside data.skillgate.
func ReadsData(modules map[string]*ast.Module) (reads bool) {
	for _, module := range modules {
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			reads = reads || (ref.HasPrefix(ast.DefaultRootRef) && (len(ref) == 1 || textAt(ref[1].Value) != ownKey))
			return reads
		})
	}
	return reads
}

// LayerData is LoadData for a layer's own files, which may put nothing into data.skillgate.
func LayerData(source policy.Source, place func(string) string) (Document, policy.Problems) {
	document, problems := LoadData(source, place)
	if _, intrudes := document[ownKey]; !intrudes {
		return document, problems
	}
	file := place("")
	for _, name := range slices.Sorted(maps.Keys(source)) {
		alone, _ := LoadData(policy.Source{name: source[name]}, place) // They have loaded together.
		if _, intrudes := alone[ownKey]; intrudes {
			file = place(name)
		}
	}
	return nil, policy.Problems{{File: file, Message: `a layer's data cannot enter data.skillgate; give the key "skillgate" another name`}}
}

// LoadData merges the data files among some files with OPA's loader, each at the path of its folder.
func LoadData(source policy.Source, place func(string) string) (document Document, problems policy.Problems) {
	files := fstest.MapFS{}
	for _, name := range slices.Sorted(maps.Keys(source)) {
		if !policy.IsDataFile(name) {
			continue
		}
		text := policy.Text(source[name])
		files[name] = &fstest.MapFile{Data: text}
		if line, err := checkSyntax(name, text); err != nil {
			problems = append(problems, policy.Problem{File: place(name), Line: line, Message: err.Error()})
		}
	}
	if problems != nil {
		return nil, problems
	}
	loaded, err := loader.NewFileLoader().WithFS(slashed{files}).All([]string{"."})
	if err != nil {
		return nil, loaderProblems(err, place)
	}
	return loaded.Documents, nil
}

// slashed takes the system's paths, which OPA's loader gives to any file system.
type slashed struct{ files fs.FS }

func (s slashed) Open(name string) (fs.File, error) { return s.files.Open(filepath.ToSlash(name)) }

func loaderProblems(err error, place func(string) string) (problems policy.Problems) {
	list, isList := errors.AsType[loader.Errors](err)
	if !isList {
		list = loader.Errors{err}
	}
	for _, one := range list {
		problem := policy.Problem{File: place(""), Message: one.Error()}
		name, message, _ := strings.Cut(problem.Message, ": ")
		if policy.IsDataFile(filepath.ToSlash(name)) {
			problem = policy.Problem{File: place(name), Message: message}
		}
		problems = append(problems, problem)
	}
	return problems
}

// checkSyntax finds the line of a mistake, which the loader does not give, and the YAML that it must not be given.
func checkSyntax(name string, text []byte) (line int, err error) {
	if bytes.ContainsRune(text, 0) {
		return 0, textfile.ErrZeroByte
	}
	if path.Ext(name) != ".json" {
		return 0, checkYAML(text)
	}
	mistake, is := errors.AsType[*json.SyntaxError](json.Unmarshal(text, &json.RawMessage{}))
	if !is {
		return 0, nil
	}
	return 1 + bytes.Count(text[:max(mistake.Offset-1, 0)], []byte("\n")), fmt.Errorf("it is not plain JSON, as OPA needs it: %w", mistake)
}

func checkYAML(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("it is empty; write {} or remove it")
	case err != nil:
		return err
	case decoder.Decode(&second) == nil && second.Content[0].ShortTag() != "!!null":
		return fmt.Errorf("a second document starts at line %d, and OPA reads only the first", second.Line)
	}
	// Aliases let a small file stand for more than fits into memory.
	const maxGrowth, allowance = 8, 64 << 10
	if limit := maxGrowth*len(text) + allowance; spend(&first, limit) < 0 {
		return fmt.Errorf("its aliases stand for more than %d bytes", limit)
	}
	return nil
}

// spend takes the size of a node, with its aliases written out, from a budget, and stops once that is negative.
func spend(node *yaml.Node, budget int) int {
	const nodeBytes = 8
	for pending := []*yaml.Node{node}; len(pending) > 0 && budget >= 0; {
		node = pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if node.Alias != nil {
			node = node.Alias
		}
		budget -= len(node.Value) + nodeBytes*len(node.Content)
		pending = append(pending, node.Content...)
	}
	return budget
}
