package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

type link struct {
	// operator stands before the statement; the first link has none.
	operator  syntax.BinCmdOperator
	statement *syntax.Stmt
}

func isPipe(operator syntax.BinCmdOperator) bool {
	return operator == syntax.Pipe || operator == syntax.PipeAll
}

// links flattens a pipeline or an and-or list, so that a long one costs no depth.
func links(c *syntax.BinaryCmd) []link {
	var found []link
	for {
		found = append(found, link{c.Op, c.Y})
		left, is := c.X.Cmd.(*syntax.BinaryCmd)
		if !is || isPipe(left.Op) != isPipe(c.Op) || c.X.Negated || len(c.X.Redirs) > 0 {
			found = append(found, link{statement: c.X})
			slices.Reverse(found)
			return found
		}
		c = left
	}
}

// chain walks a list joined by && and ||.
func (b *bashWalker) chain(c *syntax.BinaryCmd, at *scope) (implied []*Call) {
	// stopped is the state if the chain got no further than some earlier link.
	var stopped *state
	all := links(c)
	var first, previous *status
	endsInFailure := false
	for i, l := range all {
		if l.operator == syntax.OrStmt {
			at.merge(stopped)
			stopped = nil
			if i > 1 {
				at.last, at.stages, previous = nil, nil, &status{}
			}
			implied = b.fallback(l.statement, implied, previous, at)
			previous, endsInFailure = &status{}, false
		} else {
			inner := at.guardedBy(lastOf(implied))
			if previous != nil && previous.ifZero.failed != nil {
				inner.failed = previous.ifZero.failed
			}
			implied = append(implied, b.statement(l.statement, inner)...)
			previous, endsInFailure = at.last, at.last.isFailure
		}
		first = cmp.Or(first, previous)
		now := at.clone()
		if stopped != nil {
			now.merge(stopped)
		}
		stopped = now
	}
	// "[ $rc -ne 0 ] && exit 1" leaves the shell running only if the test failed.
	endsOnTest := len(all) == 2 && all[1].operator == syntax.AndStmt && at.ended
	*at.state = *stopped
	if endsOnTest {
		at.reach(first.ifNot.passed)
	}
	b.told = &status{isFailure: endsInFailure && at.altered == ""}
	return implied
}

// fallback walks what follows a ||. It gives the calls before it if the chain still fails when they do.
func (b *bashWalker) fallback(statement *syntax.Stmt, before []*Call, left *status, at *scope) []*Call {
	const hidden = "|| hides its status"
	obstruct(before, hidden)
	inner := b.optional(at).knowing(left.ifNot)
	inner.last = &status{isFailure: true}
	variable := b.keptFailure(statement, inner)
	fallible := len(b.fallible)
	obstruct(b.statement(statement, inner), hidden)
	var earlier []*Call
	if kept := at.statusIn(variable); kept != nil {
		earlier = kept.ifZero.passed
	}
	at.merge(inner.state)
	switch {
	case at.altered != "":
		return nil
	case variable != "":
		at.set(variable, word{text: "$" + variable, dynamic: true, status: &status{ifZero: knowledge{passed: lastOf(slices.Concat(earlier, before))}}})
		return nil
	case inner.ended:
		at.reach(before)
	case !inner.last.isFailure:
		return nil
	}
	b.fallible = b.fallible[:fallible]
	return before
}

// define notes a function. The parser takes what is chained to its body, as in "f() { :; } || g", for a part of it.
// That runs at once, and may hide the status of all before it.
func (b *bashWalker) define(c *syntax.FuncDecl, at *scope) {
	body := c.Body
	for chained, is := body.Cmd.(*syntax.BinaryCmd); is; chained, is = body.Cmd.(*syntax.BinaryCmd) {
		body = chained.X
	}
	if c.Name != nil {
		at.own()
		at.functions[c.Name.Value] = &function{body: body, source: b.source, isTyped: at.script == ""}
	}
	if body != c.Body {
		inner := at.subshell()
		inner.after = nil
		b.statement(c.Body, inner)
		obstruct(b.calls, "a function is defined in the same chain")
		b.mayFail(nil, at)
		at.merge(inner.state)
		b.misread = true
		at.alter("a function that is defined in a chain")
	}
}

func (b *bashWalker) pipeline(c *syntax.BinaryCmd, at *scope) (implied []*Call) {
	stages := links(c)
	stdin := at.stdin
	var previous []*Call
	var byStage [][]*Call
	for i, stage := range stages {
		inner := at.subshell()
		inner.stdin = stdin
		if i < len(stages)-1 {
			inner.stdout = &stream{}
		}
		start := len(b.calls)
		calls := b.statement(stage.statement, inner)
		if !at.pipefail && len(b.calls) > start {
			obstruct(previous, "it is piped into "+b.calls[start].Program+", which hides its status")
		}
		if inner.stdout != nil {
			stdin = *inner.stdout
		}
		// What the parser took for a function's body may follow the pipeline, and then runs in this shell.
		if b.misread && i == len(stages)-1 {
			at.merge(inner.state)
		}
		previous, implied = calls, append(implied, calls...)
		byStage = append(byStage, calls)
	}
	at.stages = byStage
	b.mayFail(nil, at)
	if !at.pipefail {
		obstruct(implied, "it is in a pipeline without pipefail")
		return nil
	}
	return implied
}
