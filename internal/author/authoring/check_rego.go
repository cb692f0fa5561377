package authoring

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/schema"
)

// checkRego warns of Rego that compiles and yet can never fire.
func (c *checker) checkRego() {
	warn := func(problem policy.Problem) {
		problem.Warning = true
		c.problems = append(c.problems, problem)
	}
	if c.location.Path != "" {
		nested, _ := fs.Glob(os.DirFS(c.location.Path), "*/*.rego") // The pattern is valid.
		for _, name := range nested {
			warn(policy.Problem{File: c.location.Place(name), Message: "this module is never loaded: move it out of its sub-folder"})
		}
	}
	modules, _ := evaluator.ParseModules(c.layer.Source, c.location.Place) // The layer has compiled.
	if len(modules) == 0 {
		return
	}
	if !evaluator.DefinesFindings(modules) {
		first := slices.Min(slices.Collect(maps.Keys(modules)))
		warn(policy.Problem{File: first, Line: modules[first].Package.Location.Row, Message: "no module of this layer adds to `findings`, so its Rego can never fire"})
	}
	for _, problem := range inputMistakes(modules) {
		warn(problem)
	}
}

// inputMistakes type-checks modules against the input's schema, which finds a field that is never there.
func inputMistakes(modules map[string]*ast.Module) (problems policy.Problems) {
	all, schemas, err := libraryAndSchema()
	if err != nil {
		return policy.Problems{{File: "the built-in bundle", Message: err.Error()}}
	}
	maps.Copy(all, modules)
	compiler := ast.NewCompiler().WithCapabilities(evaluator.Capabilities()).WithSchemas(schemas)
	compiler.Compile(all)
	for _, e := range compiler.Errors {
		if e.Location == nil || modules[e.Location.File] == nil {
			continue
		}
		message := e.Message
		if detail, is := e.Details.(*ast.RefErrInvalidDetail); is && len(detail.OneOf) > 0 {
			known := make([]string, len(detail.OneOf))
			for i, key := range detail.OneOf {
				known[i] = strings.Trim(key.String(), `"`)
			}
			message = "the input never has " + detail.Ref[detail.Pos].String() + " there; it has " + strings.Join(known, ", ")
		}
		problems = append(problems, policy.Problem{File: e.Location.File, Line: e.Location.Row, Message: message})
	}
	return problems
}

func libraryAndSchema() (map[string]*ast.Module, *ast.SchemaSet, error) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return nil, nil, err
	}
	library, err := bundle.Library()
	source, sourceErr := schema.Source(schema.Input)
	var document any
	schemas := ast.NewSchemaSet()
	if err = errors.Join(err, sourceErr, json.Unmarshal(source, &document)); err == nil {
		schemas.Put(ast.SchemaRootRef, document)
	}
	return library, schemas, err
}
