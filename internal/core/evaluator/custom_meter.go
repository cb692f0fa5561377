package evaluator

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

const (
	// customBudget is how many bytes the built-ins of one evaluation may read and make.
	customBudget = 128 << 20
	// termBytes is what a value is charged besides its text; it covers the copies that OPA makes.
	termBytes = 256
)

// meter stops an evaluation before a built-in takes more memory than is left. Go cannot recover from running out.
// A tracer has no other way to fail than to panic.
type meter struct{ left float64 }

func (*meter) Enabled() bool               { return true }
func (*meter) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (m *meter) TraceEvent(e topdown.Event) {
	expr, is := e.Node.(*ast.Expr)
	if e.Op != topdown.EvalOp || !is || !expr.IsCall() {
		return
	}
	name, before := expr.Operator().String(), m.left
	builtIn, operands := ast.BuiltinMap[name], expr.Operands()
	switch name {
	case "equal", "neq", "count", "object.get", "startswith", "endswith", "internal.member_2", "internal.member_3":
		return // These make nothing.
	case "eq":
		builtIn, operands = nil, slices.DeleteFunc(slices.Clone(operands), func(term *ast.Term) bool { return !isCollection(term.Value) })
	}
	values, weights := make([]ast.Value, len(operands)), make([]float64, len(operands))
	for i, operand := range operands {
		left := m.left
		values[i] = e.Plug(operand).Value
		m.weigh(values[i])
		weights[i] = left - m.left
	}
	if builtIn != nil && m.left >= 0 {
		m.left -= growth(name, values, weights)
	}
	if m.left < 0 || math.IsNaN(m.left) {
		panic(fmt.Sprintf("%v: %s would take the rules past %d MiB of memory", expr.Location, name, customBudget>>20))
	}
	// A new collection or a function's argument costs nothing, but must fit: [x, x] doubles x, and OPA copies it out in places.
	if builtIn == nil {
		m.left = before
	}
}

func isCollection(value ast.Value) bool {
	switch value.(type) {
	case *ast.Array, ast.Set, ast.Object:
		return true
	}
	return false
}

// weigh counts a shared value as often as it occurs, as a built-in that writes it out would.
func (m *meter) weigh(value ast.Value) (exhausted bool) {
	m.left -= termBytes
	each := func(term *ast.Term) bool { return m.weigh(term.Value) }
	switch value := value.(type) {
	case ast.String:
		m.left -= float64(len(value))
	case ast.Number:
		// Arithmetic writes out all the digits, and slowly.
		digits, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		size := float64(len(digits)) + math.Abs(numberOf(ast.Number(exponent)))
		m.left -= size * size
	case *ast.Array:
		_ = m.left < 0 || value.Until(each)
	case ast.Set:
		_ = m.left < 0 || value.Until(each)
	case ast.Object:
		_ = m.left < 0 || value.Until(func(key, item *ast.Term) bool { return each(key) || each(item) })
	}
	return m.left < 0
}

// growth bounds the result of the built-ins that can make much more than they are given.
func growth(name string, operands []ast.Value, weights []float64) float64 {
	length := func(i int) float64 { return float64(len(textAt(operands[i]))) }
	occurrences := func(of string) float64 { return float64(strings.Count(textAt(operands[0]), of)) }
	switch name {
	case "numbers.range", "numbers.range_step":
		return math.Abs(numberOf(operands[1])-numberOf(operands[0])) * (termBytes + weights[0] + weights[1])
	case "bits.lsh":
		return numberOf(operands[1]) * numberOf(operands[1])
	case "concat":
		return length(0) * weights[1] / termBytes
	case "replace":
		return occurrences(textAt(operands[1])) * length(2)
	case "regex.replace":
		return (length(0) + 1) * length(2)
	case "strings.replace_n":
		return weights[0] * (length(1) + 1)
	case "split":
		return occurrences(textAt(operands[1])) * termBytes
	case "indexof_n", "json.unmarshal", "urlquery.decode_object":
		return length(0) * termBytes
	case "regex.split", "regex.find_n":
		return length(1) * termBytes
	case "regex.find_all_string_submatch_n":
		return length(1) * termBytes * (occurrences("(") + 1)
	case "sprintf":
		return formatGrowth(textAt(operands[0]), weights[1])
	}
	return 0
}

// formatGrowth allows for each verb's width, and for verbs that use an argument again.
func formatGrowth(format string, arguments float64) (total float64) {
	const widest = 2e6 // Go's limits on width and precision.
	for _, verb := range strings.Split(format, "%")[1:] {
		modifiers := verb[:len(verb)-len(strings.TrimLeft(verb, "+-# .*[]0123456789"))]
		if strings.Contains(modifiers, "[") {
			total += arguments
		}
		if len(modifiers) > 3 || strings.Contains(modifiers, "*") {
			total += widest
		}
	}
	return total
}

func numberOf(value ast.Value) float64 {
	text, _ := value.(ast.Number)
	number, _ := strconv.ParseFloat(string(text), 64) // What is no number is 0, and the built-in refuses it.
	return number
}
