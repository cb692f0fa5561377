package evaluator

import (
	"fmt"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Each rule reads `input.a` in another way.
const memoModule = `package p.q
plain := input.a
through := plain
call := f(1)
f(x) := [x, input.a]
branch := "b" if { input.none } else := input.a
default fallback := 0
fallback := 1 if input.a == 1
keyed[input.a] := true
nested.leaf := input.a
tree := count({v | some v in nested; v == 1})
member contains input.a
looked_up if member[1]
whole := object.get(input, "a", 0)
computed := input[concat("", ["a"])]
inner := [10, 11, 12][input.a]
closed := [x | x := input.a]
all if every x in [1] { x == input.a }
negated if not input.a == 1
indexed if input.a == 1
imported := data.p.r.other
dynamic := [data.p[name].other | some name in ["r"]]
mocked := [x, plain] if x := plain with input.a as 7
steady := [n | some n in numbers.range(1, input.b); n < 0]
`

type expressionCounter struct{ count int }

func (*expressionCounter) Enabled() bool               { return true }
func (*expressionCounter) Config() topdown.TraceConfig { return topdown.TraceConfig{} }
func (c *expressionCounter) TraceEvent(e topdown.Event) {
	if e.Op == topdown.EvalOp {
		c.count++
	}
}

func TestAMemoForgetsAllThatAChangeCanReach(t *testing.T) {
	compiler := newCompiler()
	modules := map[string]*ast.Module{"q": ast.MustParseModule(memoModule), "r": ast.MustParseModule("package p.r\nother := input.a")}
	q, err := compileAndPrepare(compiler, modules, NewStore(Document{}), "data.p.q")
	if err != nil {
		t.Fatal(err)
	}
	m := newMemos(compiler).take("")
	for i, members := range []string{`"a": 1,`, `"a": 2,`, ``, `"a": 1,`, `"a": 1,`, `"a": 0,`} {
		in := ast.MustParseTerm(`{` + members + `"b": 500}`).Value.(ast.Object)
		m.begin(in)
		var got, want any
		var counter expressionCounter
		gotErr, wantErr := q.eval(t.Context(), in, &got, rego.EvalVirtualCache(m), rego.EvalQueryTracer(&counter)), q.eval(t.Context(), in, &want)
		if gotErr != nil || wantErr != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("on %s: got %v (%v), want %v (%v)", members, got, gotErr, want, wantErr)
		}
		if isKept := counter.count < 500; isKept != (i > 0) {
			t.Errorf("evaluation %d took %d steps", i, counter.count)
		}
	}
}
