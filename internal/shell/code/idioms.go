package code

import (
	"slices"
	"strings"
)

// This file has the forms that only one language has.

// readImport reads JavaScript's `import … from "module"` and `const {a, b: c} = …`, if one of them comes next.
func (r *reader) readImport(statement int) bool {
	const longest = 200
	ahead := r.tokens[r.at:min(len(r.tokens), r.at+longest)]
	switch {
	case r.is("import") && !ahead.isAny(1, "( .") && ahead.at(1).kind != text:
		end := ahead.outside("from")
		if end < 0 || ahead.at(end+1).kind != text {
			return false
		}
		r.at += end + 2
		r.bindMembers(ahead[1:end], moduleOf(textOf(ahead[end+1].value)))
	case r.is("{") && r.at > statement:
		end := ahead.outside("=")
		if !ahead.is(end-1, "}") {
			return false
		}
		r.at += end + 1
		r.bindMembers(ahead[:end], r.expression())
	default:
		return false
	}
	return true
}

// bindMembers binds the names outside braces to a module, and those inside to its members.
func (r *reader) bindMembers(names tokens, module value) {
	isInside := false
	for i := 0; i < len(names); i++ {
		isInside = isInside || names.is(i, "{")
		if names[i].kind != name || names.is(i, "as") {
			continue
		}
		bound := module
		if isInside && !names.is(i, "default") {
			bound = r.member(module, names[i].value)
		}
		if names.isAny(i+1, "as :") {
			i += 2
		}
		r.locals[names.at(i).value] = bound
	}
}

// withNeighbours joins the texts that stand side by side in Python.
func (r *reader) withNeighbours(first token) token {
	if !r.indents || r.tokens.at(r.at).kind != text {
		return first
	}
	values := []string{first.value}
	for ; r.tokens.at(r.at).kind == text; r.at++ {
		values = append(values, r.tokens[r.at].value)
		first.fields = slices.Concat(first.fields, r.tokens[r.at].fields)
	}
	first.value = strings.Join(values, "")
	return first
}

// bindEach reads the start of JavaScript's `for (const name of list)`, after its keyword, if that comes next.
func (r *reader) bindEach() bool {
	if !r.is("(") || !r.tokens.isAny(r.at+1, r.fillers) || !r.tokens.is(r.at+3, "of") {
		return false
	}
	variable := r.tokens[r.at+2].value
	r.at += 4
	r.locals[variable] = value{kind: eachItem, items: r.sequence(")").at(0).items}
	return true
}

// withBlock hands what a call gives to Ruby's block, as in File.open(…) { |file| … }.
func (r *reader) withBlock(given value) value {
	if !r.bareCalls || !r.isAny("{ do") || !r.tokens.is(r.at+1, "|") || !r.tokens.is(r.at+3, "|") {
		return given
	}
	r.locals[r.tokens[r.at+2].value] = given
	isBraced := r.is("{")
	r.at += 4
	if isBraced {
		r.sequence("}")
	}
	return value{}
}

// perlHandle reads the handle that Perl's open names, or that its print writes to.
func (r *reader) perlHandle(does action) (given arguments) {
	for r.isAny(r.fillers) {
		r.at++
	}
	handle := r.tokens.at(r.at)
	switch {
	case handle.kind != name:
	case does == "handle":
		r.at++
		r.take(",")
		given.items = []value{textOf(handle.value)}
	case listed("print say printf", string(does)) && r.lookUp(handle.value).kind == sinkFile:
		r.at++
		given.items = []value{r.lookUp(handle.value)}
	}
	return given
}

// openHandle is Perl's open, whose mode stands before the path, in the same argument or in one of its own.
func (r *reader) openHandle(given arguments) {
	spec := strings.TrimSpace(given.at(1).spelled())
	target := given.at(1)
	target.text = strings.TrimSpace(strings.Trim(spec, "+<>|"))
	targets := []value{target}
	if len(given.items) > 2 {
		targets = given.items[2:]
	}
	mode := "r"
	switch {
	case strings.HasPrefix(spec, "|") || strings.HasSuffix(spec, "|"):
		r.run("run", arguments{items: targets})
		return
	case strings.Contains(spec, "&"):
		return
	case strings.HasPrefix(spec, ">>"):
		mode = "a"
	case strings.HasPrefix(spec, ">"):
		mode = "w"
	case strings.HasPrefix(spec, "+"):
		mode = "r+"
	}
	r.locals[given.at(0).text] = r.open("open", arguments{items: []value{targets[0], textOf(mode)}})
}

// printStatement is awk's print, which may go to a file or a command. It runs once for each line, so what it leaves is not known.
func (r *reader) printStatement() {
	r.at++
	printed := textOf("")
	for (!r.endsItem() || r.is(",")) && !r.isAny("> >> | |&") {
		start := r.at
		if r.take(",") {
			printed = concat(printed, textOf(" "))
			continue
		}
		printed = concat(printed, r.expression())
		r.at = max(r.at, start+1)
	}
	switch {
	case r.take(">"):
		r.onFile(Write, r.expression(), nil)
	case r.take(">>"):
		r.onFile(Append, r.expression(), nil)
	case r.take("|") || r.take("|&"):
		r.run("line", arguments{[]value{r.expression()}, map[string]value{"input": printed}})
	}
}

// joinsOrPipes reads what may follow a value in awk: another one to join, or getline's command or file.
func (r *reader) joinsOrPipes(left *value) bool {
	next := r.tokens.at(r.at)
	switch {
	case r.isAny("| |&") && r.tokens.is(r.at+1, "getline"):
		r.at += 2
		r.run("line", arguments{items: []value{*left}})
		*left = value{}
	case r.is("<") && (r.tokens.is(r.at-1, "getline") || r.tokens.is(r.at-2, "getline")):
		r.at++
		r.onFile(Read, r.operand(), nil)
		*left = value{}
	case r.depth < maxDepth && (next.kind == text || (next.kind == name && !r.isAny(keywords+" print printf") && !r.tokens.is(r.at+1, "="))):
		*left = r.made(concat(*left, r.operand()))
	default:
		return false
	}
	return true
}
