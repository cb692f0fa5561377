package evaluator

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const (
	// maxModuleBytes limits each module of a layer.
	maxModuleBytes  = 256 << 10
	compileDeadline = 8 * time.Second
)

var customRoot = ast.MustParseRef("data.skillgate.rules")

// unmeteredBuiltIns can make far more than they are given, by an amount that the meter cannot foresee.
var unmeteredBuiltIns = []string{"strings.render_template", "graph.reachable_paths", "regex.globs_match", "json.patch", "yaml.unmarshal", "yaml.is_valid"}

// CustomCapabilities are those of a layer's own Rego.
var CustomCapabilities = sync.OnceValue(func() *ast.Capabilities {
	capabilities := *Capabilities()
	capabilities.Builtins = slices.DeleteFunc(slices.Clone(capabilities.Builtins), func(builtIn *ast.Builtin) bool {
		return slices.Contains(unmeteredBuiltIns, builtIn.Name)
	})
	return &capabilities
})

// compileCustom gives up on modules that keep OPA's type checker busy, which nothing can interrupt.
func (b *Bundle) compileCustom(source policy.Source, place func(string) string) (*customRules, policy.Problems) {
	var rules *customRules
	var problems policy.Problems
	select {
	case ended := <-background(func() error { rules, problems = b.compileModules(source, place); return nil }):
		if ended.err != nil {
			return nil, RegoProblems(ended.err, place(""))
		}
		return rules, problems
	case <-time.After(compileDeadline):
		return nil, policy.Problems{{File: place(""), Message: fmt.Sprintf("its Rego takes more than %s to compile", compileDeadline)}}
	}
}

func (b *Bundle) compileModules(source policy.Source, place func(string) string) (*customRules, policy.Problems) {
	modules, problems := ParseModules(source, place)
	if len(modules) == 0 || problems != nil {
		return nil, problems
	}
	rules := &customRules{bundle: b, modules: modules, outputs: outputsOf(modules, b.layerOutputs)}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		problems = append(problems, checkModule(modules[name])...)
	}
	if problems != nil {
		return nil, problems
	}
	rules.data, problems = b.dataFor(modules, source, place)
	if problems != nil {
		return nil, problems
	}
	library, err := b.Library()
	if err != nil {
		return nil, RegoProblems(err, place(""))
	}
	maps.Copy(modules, library)
	compiler := newCompiler()
	rules.query, err = compileAndPrepare(compiler, modules, rules.data, rules.collector())
	if err != nil {
		return nil, RegoProblems(err, place(""))
	}
	for i, output := range rules.outputs {
		rules.outputs[i].mayBeHelper = !slices.Contains(firstOutputs, output.name()) && IsUsed(compiler, output.ref)
	}
	return rules, nil
}

// collector is the query for all outputs. Its result passes through a built-in so that the meter weighs it.
func (c *customRules) collector() string {
	var parts []string
	for _, output := range c.outputs {
		condition := ""
		if output.name() == contextOutput {
			condition = fmt.Sprintf("input.event == %q; ", event.SessionStart)
		}
		parts = append(parts, fmt.Sprintf("[value | %svalue := %v]", condition, output.ref))
	}
	return "json.marshal([" + strings.Join(parts, ", ") + "])"
}

// IsUsed reports whether another rule reads the rules at a path.
func IsUsed(compiler *ast.Compiler, ref ast.Ref) bool {
	return slices.ContainsFunc(compiler.GetRulesExact(ref), func(rule *ast.Rule) bool { return len(compiler.Graph.Dependents(rule)) > 0 })
}

// Library gives the modules that a layer's Rego may import.
func (b *Bundle) Library() (map[string]*ast.Module, error) { return b.parse(libraryFolder) }

// LibraryFiles gives the text of those modules, and their tables.
func (b *Bundle) LibraryFiles() policy.Source {
	files := maps.Clone(b.Source)
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return !strings.HasPrefix(name, libraryFolder) })
	return files
}

// ParseModules parses the Rego among some files, however it was saved. The modules are named by their places.
func ParseModules(source policy.Source, place func(string) string) (modules map[string]*ast.Module, problems policy.Problems) {
	modules = map[string]*ast.Module{}
	for _, name := range slices.Sorted(maps.Keys(source)) {
		if !strings.HasSuffix(name, ".rego") {
			continue
		}
		file := place(name)
		if len(source[name]) > maxModuleBytes {
			problems = append(problems, policy.Problem{File: file, Message: fmt.Sprintf("a module may have at most %d bytes", maxModuleBytes)})
			continue
		}
		text := string(policy.Text(source[name]))
		if strings.ContainsRune(text, 0) {
			problems = append(problems, policy.Problem{File: file, Message: textfile.ErrZeroByte.Error()})
			continue
		}
		module, err := ast.ParseModuleWithOpts(file, text, parserOptions())
		if err != nil {
			problems = append(problems, RegoProblems(err, file)...)
			continue
		}
		modules[file] = module
	}
	return modules, problems
}

// RegoProblems words the errors of OPA's parser and compiler. Those without a place of their own get file.
func RegoProblems(err error, file string) (problems policy.Problems) {
	list, isList := errors.AsType[ast.Errors](err)
	if one, is := errors.AsType[*ast.Error](err); is && !isList {
		list = ast.Errors{one}
	}
	if len(list) == 0 {
		return policy.Problems{{File: file, Message: err.Error()}}
	}
	for _, e := range list {
		problem := policy.Problem{File: file, Message: e.Message}
		if e.Location != nil && e.Location.File != "" {
			problem = problemAt(e.Location, e.Message)
		}
		problems = append(problems, problem)
	}
	return problems
}

func problemAt(place *ast.Location, message string) policy.Problem {
	return policy.Problem{File: place.File, Line: place.Row, Message: message}
}

// checkModule keeps a module in its own packages, and to the built-ins that the meter sees.
func checkModule(module *ast.Module) (problems policy.Problems) {
	if !module.Package.Path.HasPrefix(customRoot) {
		problems = append(problems, problemAt(module.Package.Location,
			fmt.Sprintf("`%v` is outside skillgate.rules; name it like `package skillgate.rules.mine`", module.Package)))
	}
	checkCall := func(operator *ast.Term, place *ast.Location) {
		name := operator.String()
		if ast.BuiltinMap[name] != nil && !CustomCapabilities().ContainsBuiltin(name) && !defines(module, name) {
			problems = append(problems, problemAt(place,
				"the built-in "+name+" is not available: rules have no network, environment, clock or chance, and bounded memory"))
		}
	}
	ast.NewGenericVisitor(func(node any) bool {
		switch node := node.(type) {
		case *ast.Expr:
			if node.IsCall() && node.Location != nil {
				checkCall(node.OperatorTerm(), node.Location)
			}
		case *ast.Term:
			if call, is := node.Value.(ast.Call); is && node.Location != nil {
				checkCall(call[0], node.Location)
			}
		case *ast.With:
			if target, _ := node.Target.Value.(ast.Ref); !target.HasPrefix(ast.InputRootRef) && node.Target.String() != "input" {
				problems = append(problems, problemAt(node.Location, "outside tests, `with` may only replace input"))
			}
		}
		return false
	}).Walk(module)
	return problems
}

func defines(module *ast.Module, name string) bool {
	return slices.ContainsFunc(module.Rules, func(rule *ast.Rule) bool { return rule.Head.Ref().String() == name })
}
