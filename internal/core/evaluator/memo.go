package evaluator

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// memo is OPA's cache of rules' values, kept from one evaluation to the next. Rules are pure, so a value holds
// until a member of the input changes that its rule can read. Between rounds that is only the facts, and the policy seldom changes.
type memo struct {
	rules *ruleTable
	input ast.Object
	// byRule is by the rule's number. sizes counts the values in each.
	byRule []topdown.VirtualCache
	sizes  []int
	// passing has what is for this evaluation alone, such as the values under a `with`.
	passing   topdown.VirtualCache
	withDepth int
}

// maxValuesOfARule ends the growth of a function that reads no input, and is called with ever new arguments.
const maxValuesOfARule = 64

// begin forgets what may not hold for an input.
func (m *memo) begin(input ast.Object) {
	changed := m.rules.changed(m.input, input)
	for number, size := range m.sizes {
		if size > maxValuesOfARule || (size > 0 && m.rules.reads[number]&changed != 0) {
			m.byRule[number], m.sizes[number] = nil, 0
		}
	}
	m.input, m.passing = input, topdown.NewVirtualCache()
}

func (m *memo) Get(key ast.Ref) (value *ast.Term, isUndefined bool) {
	number, rest, found := m.rules.find(key)
	switch {
	case !found || m.withDepth > 0:
		return m.passing.Get(key)
	case m.byRule[number] == nil:
		return nil, false
	}
	return m.byRule[number].Get(rest)
}

func (m *memo) Put(key ast.Ref, value *ast.Term) {
	number, rest, found := m.rules.find(key)
	if !found || m.withDepth > 0 {
		m.passing.Put(key, value)
		return
	}
	if m.byRule[number] == nil {
		m.byRule[number] = topdown.NewVirtualCache()
	}
	m.byRule[number].Put(rest, value)
	m.sizes[number]++
}

func (m *memo) Push() {
	m.withDepth++
	m.passing.Push()
}

func (m *memo) Pop() {
	m.withDepth--
	m.passing.Pop()
}

// Keys is only for OPA's debugger.
func (m *memo) Keys() []ast.Ref { return m.passing.Keys() }

// memos keeps those of a program that are not in use, by the kind of evaluation that filled them.
type memos struct {
	rules *ruleTable
	mutex sync.Mutex
	idle  map[string][]*memo
	count int
}

const maxIdleMemos = 64

func newMemos(compiler *ast.Compiler) *memos {
	return &memos{rules: newRuleTable(compiler), idle: map[string][]*memo{}}
}

func (all *memos) take(kind string) *memo {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	idle := all.idle[kind]
	if len(idle) == 0 {
		count := len(all.rules.reads)
		return &memo{rules: all.rules, input: ast.NewObject(), byRule: make([]topdown.VirtualCache, count), sizes: make([]int, count)}
	}
	m := idle[len(idle)-1]
	idle[len(idle)-1] = nil
	all.idle[kind] = idle[:len(idle)-1]
	all.count--
	return m
}

// keep must not get a memo whose evaluation failed: OPA stores a rule's value before it has seen that no other conflicts with it.
func (all *memos) keep(kind string, m *memo) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.count == maxIdleMemos {
		all.idle, all.count = map[string][]*memo{}, 0
	}
	all.idle[kind] = append(all.idle[kind], m)
	all.count++
}
