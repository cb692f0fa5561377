package evaluator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// ErrUndefined says that a query had no value.
var ErrUndefined = errors.New("the Rego query is undefined")

// allowedBuiltIns and allowedFamilies leave out whatever reaches the network, the environment, the clock or chance.
// A built-in that a later OPA adds is refused until it is listed here.
var (
	allowedBuiltIns = strings.Fields(`abs and or assign eq equal neq gt gte lt lte plus minus mul div rem ceil floor round count sum product max min sort
		concat contains startswith endswith format_int indexof indexof_n lower upper replace split sprintf substring
		trim trim_left trim_right trim_prefix trim_suffix trim_space to_number type_name union intersection walk
		is_array is_boolean is_null is_number is_object is_set is_string numbers.range numbers.range_step
		internal.member_2 internal.member_3 internal.template_string internal.test_case print internal.print
		crypto.sha256 crypto.sha1 crypto.md5 json.marshal json.unmarshal json.is_valid json.filter json.remove json.patch
		time.parse_rfc3339_ns time.parse_duration_ns time.format time.date time.clock time.weekday time.add_date time.diff
		net.cidr_contains net.cidr_is_valid rego.metadata.rule rego.metadata.chain`)
	allowedFamilies = strings.Fields(`array. base64. base64url. bits. glob. graph. hex. object. regex. semver. strings. units. urlquery. yaml.`)
)

// Capabilities are those of all Rego that the engine runs.
var Capabilities = sync.OnceValue(func() *ast.Capabilities {
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.AllowNet = []string{}
	capabilities.Builtins = slices.DeleteFunc(slices.Clone(capabilities.Builtins), func(builtIn *ast.Builtin) bool {
		return !slices.Contains(allowedBuiltIns, builtIn.Name) && !hasAnyPrefix(builtIn.Name, allowedFamilies)
	})
	return capabilities
})

func parserOptions() ast.ParserOptions {
	return ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: Capabilities()}
}

// query is prepared once and evaluated many times, from any goroutine.
type query struct{ prepared rego.PreparedEvalQuery }

func newCompiler() *ast.Compiler { return ast.NewCompiler().WithCapabilities(Capabilities()) }

func compileAndPrepare(compiler *ast.Compiler, modules map[string]*ast.Module, data storage.Store, text string) (*query, error) {
	compiler.Compile(modules)
	if compiler.Failed() {
		return nil, compiler.Errors
	}
	return prepare(compiler, data, text)
}

func prepare(compiler *ast.Compiler, data storage.Store, text string) (*query, error) {
	prepared, err := rego.New(
		rego.Query(text), rego.Compiler(compiler), rego.Store(data), rego.Capabilities(Capabilities()), rego.StrictBuiltinErrors(true),
	).PrepareForEval(context.Background())
	return &query{prepared}, err
}

func (q *query) eval(ctx context.Context, input ast.Value, into any, options ...rego.EvalOption) error {
	// Left to itself, OPA would start a goroutine to watch the context, and time each step.
	cancel := topdown.NewCancel()
	defer context.AfterFunc(ctx, cancel.Cancel)()
	options = append(options, rego.EvalParsedInput(input), rego.EvalExternalCancel(cancel), rego.EvalMetrics(metrics.NoOp()))
	results, err := q.prepared.Eval(ctx, options...)
	if err != nil {
		return err
	}
	if len(results) == 0 {
		return ErrUndefined
	}
	encoded, err := json.Marshal(results[0].Expressions[0].Value)
	if err == nil {
		err = json.Unmarshal(encoded, into)
	}
	if err != nil {
		return fmt.Errorf("the Rego result has the wrong form: %w", err)
	}
	return nil
}

// Eval evaluates one rule of a built-in package, such as "failure" and "result", on any input that encodes as JSON.
func (b *Bundle) Eval(ctx context.Context, pkg, rule string, input, into any) error {
	q, err := b.query("data.skillgate."+pkg+"."+rule, "skillgate/"+strings.ReplaceAll(pkg, ".", "/")+"/")
	if err != nil {
		return err
	}
	value, err := toTerm(input)
	if err != nil {
		return err
	}
	return q.eval(ctx, value.Value, into)
}
