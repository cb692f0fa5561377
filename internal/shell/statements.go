package shell

import (
	"cmp"
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// bashWalker walks the syntax tree of one piece of source text.
type bashWalker struct {
	*walker
	source string
}

const inCompound = "it is inside an if, a case, a loop or a function"

func (b *bashWalker) sourceOf(node syntax.Node) string {
	end := min(len(b.source), int(node.End().Offset()))
	return b.source[min(end, int(node.Pos().Offset())):end]
}

func (b *bashWalker) program(statements []*syntax.Stmt, at *scope) []*Call {
	return b.programWhile(statements, at, nil)
}

// programWhile asks goesOn, if there is one, before each statement.
func (b *bashWalker) programWhile(statements []*syntax.Stmt, at *scope, goesOn func(*syntax.Stmt) bool) []*Call {
	before := maps.Clone(at.functions)
	implied := b.listWhile(statements, at, goesOn)
	// A function may be called in ways that the walk cannot follow, such as by a later command.
	for _, name := range slices.Sorted(maps.Keys(at.functions)) {
		if f := at.functions[name]; !f.walked && f != before[name] && (goesOn == nil || goesOn(f.body)) {
			inner := b.optional(at)
			inner.nested = true
			inner.forget(positional)
			b.function(f, inner)
		}
	}
	return implied
}

func (b *bashWalker) list(statements []*syntax.Stmt, at *scope) []*Call {
	return b.listWhile(statements, at, nil)
}

func (b *bashWalker) listWhile(statements []*syntax.Stmt, at *scope, goesOn func(*syntax.Stmt) bool) (implied []*Call) {
	before := at.reached
	reachedHere := func() []*Call {
		return slices.DeleteFunc(slices.Clone(at.reached), func(call *Call) bool { return slices.Contains(before, call) })
	}
	for _, statement := range statements {
		obstruct(implied, "another statement follows it")
		if b.err != nil || (goesOn != nil && !goesOn(statement)) {
			break
		}
		if b.depth == 0 && !at.errexit && !b.mayExit {
			b.fallible = nil
		}
		implied = b.statement(statement, at.guardedBy(reachedHere()))
	}
	return slices.Concat(reachedHere(), implied)
}

// statement leaves what its status tells in the shell's last.
func (b *bashWalker) statement(statement *syntax.Stmt, shell *scope) []*Call {
	shell.last = cmp.Or(shell.last, &status{})
	if statement == nil || !b.enter() {
		return nil
	}
	defer b.leave()
	at := shell
	detached := statement.Background || statement.Coprocess || statement.Disown
	if detached {
		at = b.optional(shell)
		at.jobBranch = at.branch
	}
	first := len(b.calls)
	implied, result := b.foreground(statement, at)
	if pipe, is := statement.Cmd.(*syntax.BinaryCmd); !is || !isPipe(pipe.Op) || detached {
		shell.stages = nil
	}
	switch {
	case detached:
		obstruct(implied, "it runs in the background")
		b.background(first, shell)
		shell.last = &status{}
	case statement.Negated:
		obstruct(implied, "its status is negated with !")
		b.mayFail(nil, at)
		shell.last = result.negated()
		return shell.last.ifZero.passed
	default:
		shell.last = result
		return implied
	}
	return nil
}

func (b *bashWalker) foreground(statement *syntax.Stmt, at *scope) (implied []*Call, result *status) {
	inner, finish := b.redirect(statement.Redirs, at)
	told, exits := b.foresee(statement, inner)
	if told != nil {
		implied = b.passOn(statement.Cmd, told, exits, inner)
	} else {
		implied = b.command(statement.Cmd, inner)
		told = cmp.Or(b.told, &status{})
	}
	finish()
	b.told = nil
	result = &status{ifZero: knowledge{implied, told.ifZero.failed}, ifNot: told.ifNot, isFailure: told.isFailure}
	if len(b.fallible) == 1 {
		result.cause = b.fallible[0]
	}
	return implied, result
}

// group walks the statements between brackets, which fail if the last one does.
func (b *bashWalker) group(statements []*syntax.Stmt, at *scope) []*Call {
	implied := b.list(statements, at)
	b.told = &status{isFailure: at.altered == "" && (at.ended || at.last.isFailure)}
	return implied
}

func (b *bashWalker) command(command syntax.Command, at *scope) []*Call {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return b.simple(c, at)
	case *syntax.BinaryCmd:
		if isPipe(c.Op) {
			return b.pipeline(c, at)
		}
		return b.chain(c, at)
	case *syntax.Subshell:
		return b.group(c.Stmts, at.subshell())
	case *syntax.Block:
		return b.group(c.Stmts, at)
	case *syntax.TimeClause:
		return b.statement(c.Stmt, at)
	case *syntax.DeclClause:
		b.declare(c, at)
	case *syntax.FuncDecl:
		b.define(c, at)
	default:
		b.mayFail(nil, at)
		b.compound(command, at)
	}
	return nil
}

func (b *bashWalker) compound(command syntax.Command, at *scope) {
	if clause, is := command.(*syntax.IfClause); is {
		b.ifClause(clause, at)
		return
	}
	// A body may be entered again, or from another one.
	at.last, at.stages = nil, nil
	switch c := command.(type) {
	case *syntax.CaseClause:
		b.substitutions(c.Word, at)
		var ends []*state
		for _, item := range c.Items {
			ends = append(ends, b.branch(item.Stmts, at))
		}
		mergeInto(at, ends)
	case *syntax.WhileClause:
		b.loop(slices.Concat(c.Cond, c.Do), at)
	case *syntax.ForClause:
		b.forLoop(c, at)
	case *syntax.CoprocClause:
		obstruct(b.statement(c.Stmt, at.subshell()), "it runs in the background")
	default:
		b.substitutions(command, at)
	}
}

func (b *bashWalker) ifClause(clause *syntax.IfClause, at *scope) {
	obstruct(b.list(clause.Cond, at), inCompound)
	test := at.last
	if at.altered != "" {
		test = &status{}
	}
	ends := []*state{b.branch(clause.Then, at.knowing(test.ifZero))}
	otherwise := at.knowing(test.ifNot)
	reached := at.reached
	for rest := clause.Else; rest != nil; rest = rest.Else {
		passed := b.list(rest.Cond, otherwise)
		obstruct(passed, inCompound)
		ends = append(ends, b.branch(rest.Then, otherwise.guardedBy(passed)))
	}
	// What a later condition has reached holds only if the first one failed.
	at.reached, at.ended = reached, at.ended && ends[0].ended
	mergeInto(at, ends)
	if ends[0].ended {
		at.reach(test.ifNot.passed)
	}
	if clause.Else != nil && len(clause.Else.Cond) == 0 && ends[1].ended {
		at.reach(test.ifZero.passed)
	}
}

// branch walks statements that may not run, and gives the state that they would leave.
func (b *bashWalker) branch(statements []*syntax.Stmt, at *scope) *state {
	inner := b.optional(at)
	obstruct(b.list(statements, inner), inCompound)
	return inner.state
}

func mergeInto(at *scope, ends []*state) {
	for _, end := range ends {
		at.merge(end)
	}
}

// loop walks a body once, knowing nothing of the variables that it sets.
func (b *bashWalker) loop(body []*syntax.Stmt, at *scope) {
	for _, statement := range body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if assign, is := node.(*syntax.Assign); is && assign.Name != nil {
				at.forget(assign.Name.Value)
			}
			return true
		})
	}
	first := len(b.calls)
	at.merge(b.branch(body, at))
	b.overlap(first)
}

const maxUnrolled = 32

func (b *bashWalker) forLoop(clause *syntax.ForClause, at *scope) {
	iteration, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		b.substitutions(clause.Loop, at)
		b.loop(clause.Do, at)
		return
	}
	name := iteration.Name.Value
	items := b.expandGlobs(b.words(iteration.Items, at), at)
	at.assigned(name)
	if len(items) == 0 || len(items) > maxUnrolled || b.steps > unrollBudget || clause.Select {
		at.forget(name)
		b.loop(clause.Do, at)
		return
	}
	for _, item := range items {
		at.set(name, item)
		round := b.optional(at)
		round.skippable = at.skippable
		obstruct(b.list(clause.Do, round), inCompound)
		at.merge(round.state)
	}
	at.forget(name)
}

func (w *walker) function(f *function, at *scope) {
	f.entered, f.walked = true, true
	obstruct((&bashWalker{w, f.source}).statement(f.body, at), inCompound)
	f.entered = false
}

// substitutions walks the commands inside a node whose value does not matter, such as a [[ test ]].
func (b *bashWalker) substitutions(node syntax.Node, at *scope) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			b.substitute(n.Stmts, at)
			return false
		case *syntax.ProcSubst:
			b.substitute(n.Stmts, at)
			return false
		}
		if name := assignedBy(node); name != "" {
			at.assigned(name)
			at.forget(name)
		}
		return true
	})
}

var arithmeticAssignments = []syntax.BinAritOperator{
	syntax.Assgn, syntax.AddAssgn, syntax.SubAssgn, syntax.MulAssgn, syntax.QuoAssgn, syntax.RemAssgn,
	syntax.AndAssgn, syntax.OrAssgn, syntax.XorAssgn, syntax.ShlAssgn, syntax.ShrAssgn,
}

// assignedBy names the variable that an expansion such as ${x:=1} or $((x++)) sets.
func assignedBy(node syntax.Node) string {
	var target syntax.ArithmExpr
	switch n := node.(type) {
	case *syntax.ParamExp:
		if n.Param != nil && n.Exp != nil && (n.Exp.Op == syntax.AssignUnset || n.Exp.Op == syntax.AssignUnsetOrNull) {
			return n.Param.Value
		}
	case *syntax.BinaryArithm:
		if slices.Contains(arithmeticAssignments, n.Op) {
			target = n.X
		}
	case *syntax.UnaryArithm:
		if n.Op == syntax.Inc || n.Op == syntax.Dec {
			target = n.X
		}
	}
	if name, is := target.(*syntax.Word); is {
		return name.Lit()
	}
	return ""
}

// substitute walks a command substitution and gives what it prints.
func (b *bashWalker) substitute(statements []*syntax.Stmt, at *scope) *stream {
	inner := at.subshell()
	inner.nested, inner.stdout = true, &stream{}
	b.substituted = b.list(statements, inner)
	obstruct(b.substituted, "it is inside a substitution")
	at.last, at.stages = nil, nil
	return inner.stdout
}
