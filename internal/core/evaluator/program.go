package evaluator

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
)

// programs compiles parts of a bundle when they are first needed, which keeps a process that makes one decision quick.
type programs struct {
	// isTested says that this release's tests have compiled the modules with all stages, and compared their results with and without memos.
	isTested bool
	// firstGates are the gates of the first evaluation.
	firstGates atomic.Pointer[[]string]
	// allGates is set once they are compiled.
	allGates atomic.Pointer[program]
	modules  lazy[*ast.Module]
	compiled lazy[*program]
}

// program is some folders of a bundle, compiled with the libraries that they use.
type program struct {
	compiler *ast.Compiler
	queries  lazy[*query]
	// memos may be nil.
	memos *memos
}

// lazy makes each of its values once.
type lazy[T any] struct{ byKey sync.Map }

func (l *lazy[T]) get(key string, create func() (T, error)) (T, error) {
	once, known := l.byKey.Load(key)
	if !known {
		once, _ = l.byKey.LoadOrStore(key, sync.OnceValues(create))
	}
	return once.(func() (T, error))()
}

// idleStages look for mistakes, or rewrite what the built-in Rego does not have. They take over half of the time to compile it.
var idleStages = []ast.StageID{
	ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports, ast.StageCheckVoidCalls,
	ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs, ast.StageCheckSafetyRuleHeads, ast.StageCheckSafetyRuleBodies,
	ast.StageSetGraph, ast.StageCheckRecursion, ast.StageCheckTypes, ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins,
	ast.StageBuildRequiredCapabilities, ast.StageParseMetadataBlocks, ast.StageSetAnnotationSet, ast.StageRewriteRegoMetadataCalls,
	ast.StageRewritePrintCalls, ast.StageRewriteWithValues, ast.StageRewriteTestRulesForTracing,
}

func (b *Bundle) program(folders ...string) (*program, error) {
	return b.compiled.get(strings.Join(folders, " "), func() (*program, error) {
		modules, err := b.parseWithLibraries(folders)
		if err != nil {
			return nil, err
		}
		p := &program{compiler: newCompiler()}
		if b.isTested {
			p.compiler = p.compiler.WithSkipStages(idleStages...)
		}
		p.compiler.Compile(modules)
		if p.compiler.Failed() {
			return nil, p.compiler.Errors
		}
		if b.isTested && folders[0] == mainFolder {
			p.memos = newMemos(p.compiler)
		}
		return p, nil
	})
}

// gateProgram gives main with at least these gates. A process that makes one decision compiles only what that reaches.
// One that goes on to need others compiles them all, once, rather than each combination that comes up.
func (b *Bundle) gateProgram(gates []string) (*program, error) {
	if all := b.allGates.Load(); all != nil {
		return all, nil
	}
	b.firstGates.CompareAndSwap(nil, &gates)
	first := *b.firstGates.Load()
	if slices.ContainsFunc(gates, func(gate string) bool { return !slices.Contains(first, gate) }) {
		return b.compileAllGates()
	}
	folders := []string{mainFolder}
	for _, gate := range first {
		folders = append(folders, gatesFolder+gate+"/")
	}
	return b.program(folders...)
}

func (b *Bundle) compileAllGates() (*program, error) {
	all, err := b.program(mainFolder, gatesFolder)
	if err == nil && b.allGates.CompareAndSwap(nil, all) {
		// The compiler has its own copies.
		b.modules.byKey.Clear()
		b.compiled.byKey.Range(func(key, _ any) bool {
			if key != mainFolder+" "+gatesFolder {
				b.compiled.byKey.Delete(key)
			}
			return true
		})
	}
	return all, err
}

// Warm compiles all gates ahead of their first use, for a process that will make many decisions.
// An error is left for the decisions to report.
func (b *Bundle) Warm() { _, _ = b.compileAllGates() }

// query prepares a query that needs only the modules of one folder.
func (b *Bundle) query(text, folder string) (q *query, err error) {
	p := b.allGates.Load()
	if p == nil || !strings.HasPrefix(folder, gatesFolder) {
		p, err = b.program(folder)
	}
	if err != nil {
		return nil, err
	}
	return b.queryOn(p, text)
}

func (b *Bundle) queryOn(p *program, text string) (*query, error) {
	return p.queries.get(text, func() (*query, error) { return prepare(p.compiler, b.data, text) })
}
