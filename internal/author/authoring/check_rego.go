package authoring

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/schema"
)

// checkRego finds Rego that compiles and yet can never fire.
func (c *checker) checkRego(ctx context.Context) {
	if err := c.checkModules(ctx); err != nil {
		c.addAt("", false, err.Error())
	}
}

func (c *checker) checkModules(ctx context.Context) error {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		return err
	}
	modules, _ := evaluator.ParseModules(c.layer.Source, c.location.Place) // The layer has compiled.
	c.checkFolder(bundle, evaluator.ReadsData(modules))
	c.checkNamedChecks(ctx, modules)
	if len(c.layer.Policy.Changes) > 0 && !evaluator.DefinesNeeds(modules) {
		c.warnf("/changes", `only a layer's Rego can ask for these, and none does; a rule has "finish" and "if"`)
	}
	if len(modules) == 0 {
		return nil
	}
	all, err := bundle.Library()
	if err != nil {
		return err
	}
	maps.Copy(all, modules)
	compiler := ast.NewCompiler().WithCapabilities(evaluator.Capabilities())
	compiler.Compile(all)
	data, _ := evaluator.DataInUse(c.layer.Source) // It has loaded too.
	c.problems = append(c.problems, danglingReferences(compiler, modules, bundle.WithTables(data))...)
	mistakes, err := inputMistakes(all, modules)
	for _, problem := range slices.Concat(idleRules(compiler, modules), mistakes) {
		problem.Warning = true
		c.problems = append(c.problems, problem)
	}
	return err
}

// checkNamedChecks looks at the policy's `checks` as at the requirements of a rule.
func (c *checker) checkNamedChecks(ctx context.Context, modules map[string]*ast.Module) {
	for name, check := range c.layer.Policy.Checks {
		pointer := "/checks/" + name
		if !evaluator.DefinesNeeds(modules) {
			c.warnf(pointer, `only a layer's Rego can ask for this check, and none does; a rule takes it under "require"`)
		}
		rule := policy.Rule{Require: []policy.Requirement{check}}
		for _, part := range rule.Parts() {
			rest, isOwn := strings.CutPrefix(part.Pointer, "/require/0")
			if isOwn {
				part.Pointer = pointer + rest
				c.checkPart(ctx, part)
			}
		}
	}
}

// idleRules finds Rego whose results nothing reads.
func idleRules(compiler *ast.Compiler, modules map[string]*ast.Module) (problems policy.Problems) {
	files := slices.Sorted(maps.Keys(modules))
	if !evaluator.HasEffect(modules) {
		line := modules[files[0]].Package.Location.Row
		problems = append(problems, policy.Problem{File: files[0], Line: line, Message: "no module of this layer adds to `findings`, so its Rego can never fire"})
	}
	if at := firstUse(compiler, files, factReaders); at != nil && !evaluator.DefinesNeeds(modules) {
		problems = append(problems, policy.Problem{File: at.File, Line: at.Row, Message: "this reads a fact, and no module of this layer adds its need to `needs`"})
	}
	for _, file := range files {
		for _, rule := range modules[file].Rules {
			name := rule.Head.Ref().String()
			isMisformed := (name == "updates" || name == "context") && rule.Head.RuleKind() != ast.MultiValue
			if isMisformed && !evaluator.IsUsed(compiler, modules[file].Package.Path.Append(ast.StringTerm(name))) {
				message := fmt.Sprintf("this rule is never read; write `%s contains … if { … }`", name)
				problems = append(problems, policy.Problem{File: file, Line: rule.Location.Row, Message: message})
			}
		}
	}
	return problems
}

var factReaders = []ast.Ref{
	ast.MustParseRef("data.skillgate.lib.facts.value"),
	ast.MustParseRef("data.skillgate.lib.facts.holds"),
	ast.MustParseRef("data.skillgate.lib.facts.branches"),
	ast.MustParseRef("data.skillgate.lib.facts.missing"),
}

// firstUse finds the first rule in some files that refers to one of some paths; nil if there is none.
func firstUse(compiler *ast.Compiler, files []string, paths []ast.Ref) (at *ast.Location) {
	for _, file := range files {
		for _, rule := range compiler.Modules[file].Rules {
			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				if at == nil && slices.ContainsFunc(paths, ref.HasPrefix) {
					at = rule.Location
				}
				return false
			})
		}
	}
	return at
}

// inputMistakes type-checks a layer's modules against the input's schema, which finds a field that is never there.
func inputMistakes(all, modules map[string]*ast.Module) (problems policy.Problems, err error) {
	schemas, err := inputSchema()
	if err != nil {
		return nil, err
	}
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
	return problems, nil
}

func inputSchema() (*ast.SchemaSet, error) {
	source, err := schema.Source(schema.Input)
	if err != nil {
		return nil, err
	}
	var document any
	if err := json.Unmarshal(source, &document); err != nil {
		return nil, err
	}
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, document)
	return schemas, nil
}
