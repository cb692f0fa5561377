package evaluator

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Layer is a policy layer that is ready to evaluate. It does not change, and goroutines may share it.
type Layer struct {
	Source policy.Source
	// Digest is that of Source.Encode.
	Digest   string
	Revision string
	Policy   *policy.Policy
	Warnings policy.Problems

	term        *ast.Term
	expressions sync.Map // text to *regexp.Regexp
	// custom evaluates the layer's own Rego; nil if it has none.
	custom *customRules
}

// Compile checks a layer and prepares it. Its error is policy.Problems.
// place gives the path by which messages name one of its files.
func (b *Bundle) Compile(source policy.Source, place func(file string) string, home string) (*Layer, error) {
	content, has := source[policy.FileName]
	if !has {
		content = []byte(`{"version": 1}`)
	}
	parsed, problems := policy.Parse(content, place(policy.FileName), home)
	if problems.HasError() {
		return nil, problems
	}
	layer := &Layer{Source: source, Digest: store.Digest(source.Encode()), Revision: source.Revision(), Policy: parsed, Warnings: problems}
	var err error
	if layer.term, err = toTerm(parsed); err != nil {
		return nil, policy.Problems{{File: place(policy.FileName), Message: err.Error()}}
	}
	if layer.custom, problems = b.compileCustom(source, place); problems != nil {
		return nil, problems
	}
	return layer, nil
}

// has takes a key of the policy, or keys joined by dots.
func (l *Layer) has(keys string) bool {
	term := l.term
	for key := range strings.SplitSeq(keys, ".") {
		if term = term.Get(ast.InternedTerm(key)); term == nil {
			return false
		}
	}
	return true
}

// mayMatch leaves an expression that does not compile for Rego to report.
func (l *Layer) mayMatch(expression string, texts ...string) bool {
	compiled, known := l.expressions.Load(expression)
	if !known {
		fresh, err := regexp.Compile(expression)
		if err != nil {
			return true
		}
		compiled, _ = l.expressions.LoadOrStore(expression, fresh)
	}
	return slices.ContainsFunc(texts, compiled.(*regexp.Regexp).MatchString)
}
