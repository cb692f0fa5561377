package shell

import (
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
	const hidden = "|| hides its status"
	// stopped is the state if the chain got no further than some earlier link.
	var stopped *state
	for _, l := range links(c) {
		if l.operator != syntax.OrStmt {
			implied = append(implied, b.statement(l.statement, at.guardedBy(implied[max(0, len(implied)-maxGuards):]))...)
		} else {
			obstruct(implied, hidden)
			implied = nil
			at.merge(stopped)
			if isFailingExit(l.statement) {
				b.mayExit = true
			} else {
				inner := b.optional(at)
				obstruct(b.statement(l.statement, inner), hidden)
				at.merge(inner.state)
			}
		}
		now := at.clone()
		if stopped != nil {
			now.merge(stopped)
		}
		stopped = now
	}
	*at.state = *stopped
	return implied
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
		at.functions[c.Name.Value] = &function{body: body, source: b.source}
	}
	if body != c.Body {
		inner := at.subshell()
		inner.after = nil
		b.statement(c.Body, inner)
		obstruct(b.calls, "a function is defined in the same chain")
		b.mayFail(nil, at)
		at.merge(inner.state)
	}
}

// isFailingExit recognises the end of "cd dir || exit", which passes the failure on.
func isFailingExit(statement *syntax.Stmt) bool {
	call, is := statement.Cmd.(*syntax.CallExpr)
	return is && len(statement.Redirs)+len(call.Assigns) == 0 && len(call.Args) == 1 && call.Args[0].Lit() == "exit"
}

func (b *bashWalker) pipeline(c *syntax.BinaryCmd, at *scope) (implied []*Call) {
	stages := links(c)
	stdin := at.stdin
	var previous []*Call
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
		previous, implied = calls, append(implied, calls...)
	}
	b.mayFail(nil, at)
	if !at.pipefail {
		obstruct(implied, "it is in a pipeline without pipefail")
		return nil
	}
	return implied
}
