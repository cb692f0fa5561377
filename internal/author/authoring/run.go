package authoring

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
)

const testDeadline = 10 * time.Second

// The ways in which a test ends.
const (
	Passed  = "pass"
	Failed  = "fail"
	Skipped = "skip"
)

// Result is that of one test.
type Result struct {
	Name   string `json:"name"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Status string `json:"status"`
	// Detail is the test's error, its failed cases, and what it printed.
	Detail string `json:"detail,omitempty"`
}

// Run runs the tests with OPA's own runner, under the built-ins that a layer has.
func (s *Suite) Run(ctx context.Context) ([]Result, error) {
	data, problems := evaluator.LoadData(s.files, strings.Clone)
	if problems != nil {
		return nil, problems
	}
	modules, problems := evaluator.ParseModules(s.files, func(name string) string {
		if own, is := strings.CutPrefix(name, layerFolder); is {
			return s.location.Place(own)
		}
		return name
	})
	if problems != nil {
		return nil, problems
	}
	compiler := ast.NewCompiler().WithCapabilities(evaluator.Capabilities()).WithEnablePrintStatements(true)
	finished, err := tester.NewRunner().SetCompiler(compiler).SetStore(evaluator.NewStore(data)).SetModules(modules).
		CapturePrintOutput(true).RaiseBuiltinErrors(true).SetTimeout(testDeadline).RunTests(ctx, nil)
	if err != nil {
		return nil, evaluator.RegoProblems(err, s.location.Path)
	}
	results := []Result{}
	for result := range finished {
		results = append(results, s.describe(result))
	}
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Name, b.Name))
	})
	return results, nil
}

func (s *Suite) describe(r *tester.Result) Result {
	result := Result{Name: r.Name, File: r.Location.File, Line: r.Location.Row, Status: Failed, Detail: string(r.Output)}
	if claim, is := s.examples[r.Name]; is && r.Package == "data."+examplesPackage {
		result.Name, result.File, result.Line = claim.Message, claim.File, claim.Line
	}
	for name, sub := range r.SubResults.Iter {
		if sub.Fail && len(sub.SubResults) == 0 {
			result.Detail += "case " + strings.Join(name, "/") + " failed\n"
		}
	}
	switch {
	case r.Error != nil:
		result.Detail += r.Error.Error()
	case r.Skip:
		result.Status = Skipped
	case !r.Fail:
		result.Status = Passed
	}
	result.Detail = strings.TrimSpace(result.Detail)
	return result
}
