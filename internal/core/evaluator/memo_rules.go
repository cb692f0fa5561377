package evaluator

import (
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// members is a set of the input's top-level members, one bit for each.
type members uint64

const allMembers members = math.MaxUint64

// ruleTable numbers a program's rules, and says which members of the input each can read, directly or through other rules.
// All definitions with one name in a package count as one rule.
type ruleTable struct {
	root ruleNode
	// reads is by a rule's number, and names by a member's bit.
	reads []members
	names []*ast.Term
}

// ruleNode is a step of a path below `data`. One without children is a rule.
type ruleNode struct {
	children map[ast.String]*ruleNode
	number   int
}

func newRuleTable(compiler *ast.Compiler) *ruleTable {
	t := &ruleTable{}
	numbers := map[*ast.Rule]int{}
	for _, module := range compiler.Modules {
		for _, rule := range module.Rules {
			numbers[rule] = t.add(module.Package.Path.Extend(rule.Head.Ref()[:1]))
		}
	}
	uses := make([][]int, len(t.reads))
	for rule, number := range numbers {
		visitRefs(rule, func(ref ast.Ref) {
			if ref.HasPrefix(ast.InputRootRef) {
				t.reads[number] |= t.member(ref)
			} else if ref.HasPrefix(ast.DefaultRootRef) {
				node, _ := t.root.descend(ref)
				uses[number] = node.appendRules(uses[number])
			}
		})
	}
	for isGrowing := true; isGrowing; {
		isGrowing = false
		for number, all := range uses {
			before := t.reads[number]
			for _, used := range all {
				t.reads[number] |= t.reads[used]
			}
			isGrowing = isGrowing || t.reads[number] != before
		}
	}
	return t
}

// visitRefs also gives a bare variable, such as `input`, as a reference.
func visitRefs(rule *ast.Rule, visit func(ast.Ref)) {
	var visitor *ast.GenericVisitor
	visitor = ast.NewGenericVisitor(func(node any) bool {
		switch node := node.(type) {
		case *ast.Head:
			visitor.Walk(ast.Args(node.Ref()[1:]))
		case ast.Var:
			if ast.InputRootDocument.Value == node || ast.DefaultRootDocument.Value == node {
				visit(ast.Ref{ast.NewTerm(node)})
			}
		case ast.Ref:
			visit(node)
			visitor.Walk(ast.Args(node[1:]))
			_, startsWithVar := node[0].Value.(ast.Var)
			return startsWithVar
		}
		return false
	})
	visitor.Walk(rule)
}

// descend follows a reference as far as its steps are names, and stops at a rule. It gives nil where no rule is.
func (n *ruleNode) descend(ref ast.Ref) (node *ruleNode, depth int) {
	for node, depth = n, 1; depth < len(ref) && node != nil && node.children != nil; depth++ {
		name, isName := ref[depth].Value.(ast.String)
		if !isName {
			break
		}
		node = node.children[name]
	}
	return node, depth
}

// appendRules adds the numbers of all rules at or below a node.
func (n *ruleNode) appendRules(numbers []int) []int {
	if n == nil {
		return numbers
	}
	if n.children == nil {
		return append(numbers, n.number)
	}
	for _, child := range n.children {
		numbers = child.appendRules(numbers)
	}
	return numbers
}

func (t *ruleTable) add(path ast.Ref) (number int) {
	node, isNew := &t.root, false
	for _, step := range path[1:] {
		name := step.Value.(ast.String)
		isNew = node.children[name] == nil
		if node.children == nil {
			node.children = map[ast.String]*ruleNode{}
		}
		if isNew {
			node.children[name] = &ruleNode{}
		}
		node = node.children[name]
	}
	if isNew {
		node.number = len(t.reads)
		t.reads = append(t.reads, 0)
	}
	return node.number
}

// otherMembers is the bit of all members that have none of their own. It counts as changed every time.
const otherMembers = 63

// member takes a use of `input` as a whole, or by a key that is computed, for a use of every member.
func (t *ruleTable) member(ref ast.Ref) members {
	if len(ref) == 1 || !ast.IsScalar(ref[1].Value) {
		return allMembers
	}
	bit := slices.IndexFunc(t.names, ref[1].Equal)
	if bit < 0 {
		bit = len(t.names)
		t.names = append(t.names, ref[1])
	}
	return 1 << min(bit, otherMembers)
}

// changed compares two inputs.
func (t *ruleTable) changed(before, now ast.Object) members {
	changed := members(1) << otherMembers
	for bit, name := range t.names {
		if !before.Get(name).Equal(now.Get(name)) {
			changed |= 1 << min(bit, otherMembers)
		}
	}
	return changed
}

// find splits a key of OPA's cache into its rule and the rest, which is a function's arguments or a path into a value.
func (t *ruleTable) find(key ast.Ref) (number int, rest ast.Ref, found bool) {
	path, isCall := key[0].Value.(ast.Ref)
	if !isCall {
		path = key
	}
	node, depth := t.root.descend(path)
	switch {
	case node == nil || node.children != nil:
		return 0, nil, false
	case isCall:
		return node.number, key[1:], depth == len(path)
	}
	return node.number, key[depth:], true
}
