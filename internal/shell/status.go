package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// status is what an exit status tells, whether it is read at once or kept in a variable.
type status struct {
	ifZero, ifNot knowledge
	// isFailure says that it cannot be zero.
	isFailure bool
	// cause is the one call that can have made it a failure.
	cause *Call
}

// knowledge is what holds on one way through the line.
type knowledge struct {
	passed []*Call
	// failed is an earlier status that is then no zero.
	failed *status
}

func (s *status) negated() *status { return &status{ifZero: s.ifNot, ifNot: s.ifZero} }

// knowing gives the scope of a part that runs only if something holds.
func (at *scope) knowing(known knowledge) *scope {
	inner := at.guardedBy(lastOf(known.passed))
	if known.failed != nil {
		inner.failed = known.failed
	}
	return inner
}

func lastOf(calls []*Call) []*Call { return calls[max(0, len(calls)-maxGuards):] }

// reach notes calls that have succeeded if the shell has got this far.
func (s *state) reach(calls []*Call) { s.reached = lastOf(slices.Concat(s.reached, calls)) }

// statusOf gives nil unless a word is exactly $?, an entry of PIPESTATUS, or a variable that holds one of these.
func (b *bashWalker) statusOf(w *syntax.Word, at *scope) *status {
	p, is := onlyPart(w).(*syntax.ParamExp)
	if !is || at.altered != "" || p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return nil
	}
	switch {
	case p.Param.Value == "?":
		return at.last
	case p.Index == nil:
		return at.statusIn(p.Param.Value)
	case p.Param.Value == "PIPESTATUS" && !b.isZsh:
		if stage, err := strconv.Atoi(b.sourceOf(p.Index)); err == nil && stage >= 0 && stage < len(at.stages) {
			return &status{ifZero: knowledge{passed: at.stages[stage]}}
		}
	}
	return nil
}

func (s *state) statusIn(variable string) *status {
	if value := s.variables[variable]; len(value) == 1 {
		return value[0].status
	}
	return nil
}

// asksIfZero says of each comparison with 0 whether it succeeds on a zero.
var asksIfZero = map[string]bool{"-eq": true, "=": true, "==": true, "-ne": false, "!=": false, "-gt": false}

// compared gives the status of a test that compares an earlier one with 0.
func compared(earlier *status, operator, other string) *status {
	isZero, known := asksIfZero[operator]
	if earlier == nil || !known || (other != "0" && other != `"0"`) {
		return nil
	}
	result := &status{ifZero: earlier.ifZero, ifNot: knowledge{passed: earlier.ifNot.passed, failed: earlier}}
	if !isZero {
		return result.negated()
	}
	return result
}

// foresee gives the status of a command that only passes one on or tests one, and says whether it ends the shell.
func (b *bashWalker) foresee(statement *syntax.Stmt, at *scope) (result *status, exits bool) {
	if at.altered != "" || len(statement.Redirs) > 0 {
		return nil, false
	}
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(c.Args) > 0 && at.functions[c.Args[0].Lit()] == nil {
			return b.foreseeBuiltIn(c.Args, at)
		}
	case *syntax.TestClause:
		if test, is := c.X.(*syntax.BinaryTest); is {
			left, _ := test.X.(*syntax.Word)
			return compared(b.statusOf(left, at), test.Op.String(), b.sourceOf(test.Y)), false
		}
	case *syntax.ArithmCmd:
		if test, is := c.X.(*syntax.BinaryArithm); is && test.Op != syntax.Assgn {
			return compared(b.statusInArithmetic(test.X, at), test.Op.String(), b.sourceOf(test.Y)), false
		}
	}
	return nil, false
}

func (b *bashWalker) statusInArithmetic(operand syntax.ArithmExpr, at *scope) *status {
	w, is := operand.(*syntax.Word)
	if is && w.Lit() != "" {
		return at.statusIn(w.Lit())
	}
	return b.statusOf(w, at)
}

func (b *bashWalker) foreseeBuiltIn(args []*syntax.Word, at *scope) (result *status, exits bool) {
	switch name := args[0].Lit(); {
	case name == "false":
		return &status{isFailure: true}, false
	case (name == "test" && len(args) == 4) || (name == "[" && len(args) == 5 && args[4].Lit() == "]"):
		return compared(b.statusOf(args[1], at), args[2].Lit(), b.sourceOf(args[3])), false
	case name != "exit" || len(args) > 2:
		return nil, false
	case len(args) == 1:
		result = at.last
	case isFailure([]string{args[1].Lit()}):
		return &status{isFailure: true}, true
	default:
		result = b.statusOf(args[1], at)
	}
	if result != nil && result == at.failed {
		return &status{isFailure: true}, true
	}
	return result, result != nil
}

// passOn walks a statement whose status was foreseen.
func (b *bashWalker) passOn(command syntax.Command, result *status, exits bool, at *scope) []*Call {
	fallible := len(b.fallible)
	implied := b.command(command, at)
	if exits && result.isFailure {
		// A failing exit is the one thing that alters the shell and cannot make the line succeed.
		at.altered, at.ended, b.mayExit = "", true, true
	}
	if exits && result.cause != nil && !at.nested {
		b.fallible = append(b.fallible[:fallible], result.cause)
	}
	return slices.Concat(result.ifZero.passed, implied)
}

// keptFailure reads the end of "check || rc=$?" or "check || failed=1".
func (b *bashWalker) keptFailure(statement *syntax.Stmt, at *scope) (variable string) {
	c, is := statement.Cmd.(*syntax.CallExpr)
	if !is || len(c.Args)+len(statement.Redirs) > 0 || len(c.Assigns) != 1 || at.altered != "" {
		return ""
	}
	assign := c.Assigns[0]
	if assign.Value == nil || assign.Append || assign.Index != nil {
		return ""
	}
	if kept := b.statusOf(assign.Value, at); isFailure([]string{assign.Value.Lit()}) || (kept != nil && kept.isFailure) {
		return assign.Name.Value
	}
	return ""
}
