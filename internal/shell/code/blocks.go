package code

import "slices"

// This file walks Python's blocks, so that of a script only what runs is followed.

// statement is a logical line, or the head of a block with its body.
type statement struct {
	head tokens
	body []statement
}

const compounds = "if elif else for while with try except finally def class match case"

func statementsOf(code tokens) []statement {
	statements, _ := readBlock(code, -1, 0)
	return statements
}

// readBlock reads the lines that are indented by more than outer, and gives the tokens left.
func readBlock(code tokens, outer int32, depth int) (statements []statement, rest tokens) {
	for len(code) > 0 {
		indent := int32(0)
		if code.is(0, "\n") {
			indent = code[0].indent
			if indent <= outer {
				break
			}
			code = code[1:]
		}
		end := 0
		for end < len(code) && !code.is(end, "\n") {
			end++
		}
		line := code[:end]
		code = code[end:]
		if line.is(0, "async") {
			line = line[1:]
		}
		colon := -1
		if line.isAny(0, compounds) && depth < maxDepth {
			colon = line.outside(":")
		}
		switch {
		case colon < 0:
			statements = append(statements, simpleStatements(line)...)
		case colon+1 < len(line):
			statements = append(statements, statement{line[:colon], simpleStatements(line[colon+1:])})
		default:
			block := statement{head: line[:colon]}
			block.body, code = readBlock(code, indent, depth+1)
			statements = append(statements, block)
		}
	}
	return statements, code
}

func simpleStatements(line tokens) (statements []statement) {
	for _, part := range split(line, ";") {
		statements = append(statements, statement{head: part})
	}
	return statements
}

// split cuts at a separator outside brackets, and leaves empty parts out.
func split(code tokens, separator string) (parts []tokens) {
	for len(code) > 0 {
		end := code.outside(separator)
		if end < 0 {
			return append(parts, code)
		}
		if end > 0 {
			parts = append(parts, code[:end])
		}
		code = code[end+1:]
	}
	return parts
}

// blocks is the state of a walk through statements.
type blocks struct {
	// routines holds functions by name, and methods as Class.name.
	routines map[string]*definition
	defined  []*definition
	// hasLeft says that the block has come to a return or an exit, and returned is the value of the first.
	hasLeft  bool
	returned []value
}

func (r *reader) block(statements []statement) {
	if r.depth >= maxDepth {
		return
	}
	r.depth++
	perhaps := r.perhaps
	// isSettled says that an earlier branch of the same if is the one that the arguments choose.
	isSettled := false
	for _, s := range statements {
		switch {
		case s.body == nil:
			r.simple(s.head)
		case s.head.isAny(0, "def class"):
			r.define(s, "")
		case s.head.is(0, "with"):
			r.with(s)
		case s.head.is(0, "for"):
			r.loop(s)
		case s.head.isAny(0, "try finally"):
			isSettled = false
			r.block(s.body)
		case s.head.is(0, "match"):
			r.match(s)
		case isSettled && s.head.isAny(0, "elif else"):
		default:
			isSettled = r.branch(s, false)
		}
		if r.hasLeft && r.isScript() {
			break
		}
	}
	r.perhaps = perhaps
	r.depth--
}

func (r *reader) simple(line tokens) {
	equals := line.outside("=")
	switch {
	case line.isAny(0, "import from"):
	case line.isAny(0, "return raise"):
		r.returned = append(r.returned, r.evaluate(line[1:]).at(0))
		r.hasLeft = true
	case equals > 1 && line.is(1, ":"):
		r.evaluate(slices.Concat(line[:1], line[equals:]))
	case equals > 1 && line[:equals].outside(",") > 0:
		r.bind(line[:equals], value{kind: list, items: r.evaluate(line[equals+1:]).items})
	default:
		r.evaluate(line)
	}
}

// bind gives a value to one name, or its items to several.
func (r *reader) bind(targets tokens, given value) {
	names := slices.DeleteFunc(slices.Clone(targets), func(each token) bool { return each.kind != name })
	for i, each := range names {
		switch {
		case len(targets) == 1:
			r.locals[each.value] = given
		case given.kind == list && len(given.items) == len(names):
			r.locals[each.value] = given.items[i]
		default:
			r.locals[each.value] = value{chosen: given.chosen || arguments{items: given.items}.at(0).chosen}
		}
	}
}

func (r *reader) with(s statement) {
	cwd, items := r.cwd, s.head[1:]
	if items.is(0, "(") && items.is(len(items)-1, ")") {
		items = items[1 : len(items)-1]
	}
	for _, item := range split(items, ",") {
		as := item.outside("as")
		if as < 0 {
			r.evaluate(item)
			continue
		}
		r.bind(item[as+1:], r.evaluate(item[:as]).at(0))
	}
	isMoved := r.cwd != cwd
	r.block(s.body)
	if isMoved {
		r.cwd = cwd
	}
}

// maxSteps is how many tokens are read before a loop or a function is no longer walked once for each use.
const maxSteps = 200_000

func (r *reader) loop(s statement) {
	const maxRounds = 32
	in := s.head.outside("in")
	if in < 0 {
		return
	}
	over := r.evaluate(s.head[in+1:]).at(0)
	repeats := r.repeats
	if over.kind != list || len(over.items) > maxRounds || r.steps > maxSteps {
		over.items = []value{{chosen: over.chosen}}
		r.repeats = true
	}
	for i, item := range over.items {
		if i > 0 && r.steps > maxSteps {
			break
		}
		r.bind(s.head[1:in], item)
		if r.repeats {
			r.apart(func() { r.block(s.body) })
		} else {
			r.block(s.body)
		}
	}
	r.repeats = repeats
	r.hasLeft = false
}

func (r *reader) match(s statement) {
	isChosen := r.evaluate(s.head[1:]).at(0).chosen
	for _, each := range s.body {
		if len(each.head) > 0 && r.branch(each, isChosen && !each.head.is(1, "_")) {
			return
		}
	}
}

// branch walks a block that runs under a condition. It reports whether the script's arguments choose this one.
func (r *reader) branch(s statement, isChosen bool) bool {
	condition := s.head[1:]
	if condition.is(0, "__name__") && condition.is(1, "==") {
		r.block(s.body)
		return false
	}
	tested := r.evaluate(condition).at(0)
	isChosen = (isChosen || tested.chosen) && r.isScript()
	isPlain := isChosen && !slices.ContainsFunc(condition, func(each token) bool { return listed("not != < > <= >= len is", each.value) })
	if isPlain && !slices.ContainsFunc(condition, func(each token) bool { return each.kind != symbol && r.isNamedByArguments(each.value) }) {
		return false
	}
	if isPlain {
		r.block(s.body)
		return true
	}
	perhaps, repeats := r.perhaps, r.repeats
	// To test for a file before acting on it changes nothing.
	r.perhaps = perhaps || (r.isScript() && tested.kind != fileTest)
	r.repeats = repeats || s.head.is(0, "while")
	r.apart(func() { r.block(s.body) })
	r.perhaps = perhaps || (isChosen && r.hasLeft && slices.ContainsFunc(condition, func(each token) bool { return listed("not !=", each.value) }))
	r.repeats = repeats
	r.hasLeft = false
	return false
}
