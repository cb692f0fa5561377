package code

import (
	"strconv"
	"strings"
)

// This file reads expressions, in the form that the languages share. What it does not understand it steps over, and has no value.

func (r *reader) is(value string) bool { return r.tokens.is(r.at, value) }

func (r *reader) isAny(list string) bool { return r.tokens.isAny(r.at, list) }

func (r *reader) take(value string) bool {
	is := r.is(value)
	if is {
		r.at++
	}
	return is
}

func (r *reader) skipLineEnds() {
	for r.is("\n") {
		r.at++
	}
}

func (r *reader) endsItem() bool {
	return r.at >= len(r.tokens) || (r.tokens[r.at].kind == symbol && startsWithAny(r.tokens[r.at].value, ",;\n)]}"))
}

// sequence reads items up to a closing bracket, or to the end for "". They are a call's arguments, a list, an object or statements.
func (r *reader) sequence(closer string) (all arguments) {
	for r.at < len(r.tokens) {
		if closer != "" && r.isAny(") ] }") {
			r.at++
			break
		}
		if r.endsItem() {
			r.at++
			continue
		}
		r.item(&all, closer, false)
	}
	return all
}

// item adds what stands before the next comma or the end of the statement. A bare call's last item ends at a keyword too.
func (r *reader) item(all *arguments, closer string, isBare bool) {
	label := r.label(closer)
	isSpread := r.take("...") || (r.indents && (r.take("*") || r.take("**")))
	chosen, repeats := r.chosen, r.repeats
	found := r.statement()
	for !r.endsItem() && (!isBare || !r.isAny(keywords+" {")) {
		r.statement()
		found = value{}
	}
	r.repeats = repeats
	found.chosen = found.chosen || r.chosen > chosen
	switch {
	case label != "" && all.named == nil:
		all.named = map[string]value{label: found}
	case label != "":
		all.named[label] = found
	case isSpread && found.kind == list:
		all.items = r.made(concat(value{kind: list, items: all.items}, found)).items
	default:
		all.items = append(all.items, found)
	}
}

// label takes the name of an option, if one comes next.
func (r *reader) label(closer string) string {
	first := r.tokens.at(r.at)
	if (first.kind != name && first.kind != text) || !r.tokens.isAny(r.at+1, r.labels) {
		return ""
	}
	if closer == "" || (r.tokens.is(r.at+1, "=") && closer != ")") {
		return ""
	}
	r.at += 2
	r.skipLineEnds()
	return first.value
}

// statement reads one assignment or expression, and takes at least one token.
func (r *reader) statement() value {
	start := r.at
	for r.isAny(r.fillers) {
		r.at++
	}
	var found value
	switch {
	case r.imports && r.at > start && r.tokens.is(r.at+1, ":") && r.tokens.is(r.at+3, "="):
		found = r.assign(3) // TypeScript's const name: type = value
	case r.imports && r.readImport(start):
	case r.redirects && r.isAny("print printf"):
		r.printStatement()
	case r.tokens.at(r.at).kind == name && r.tokens.isAny(r.at+1, "= <- := += .="):
		found = r.assign(1)
	default:
		found = r.expression()
	}
	r.at = max(r.at, start+1)
	return found
}

// assign is given how far the operator is from the name.
func (r *reader) assign(distance int) value {
	variable, operator := r.tokens[r.at].value, r.tokens[r.at+distance].value
	r.at += distance + 1
	r.skipLineEnds()
	chosen := r.chosen
	assigned := r.expression()
	if operator == "+=" || operator == ".=" {
		assigned = r.made(concat(r.lookUp(variable), assigned))
	}
	if r.isAny("if unless = or") && assigned.kind != sinkFile {
		assigned = value{}
	}
	assigned.chosen = assigned.chosen || r.chosen > chosen
	r.locals[variable] = assigned
	return assigned
}

const operators = "+ - * / // ** % . .. < > <= >= == === != !== =~ !~ && || ?? & | ^ ? : << = -= *= /= |= %="

func (r *reader) expression() value {
	left := r.operand()
	isLost := false
	for {
		if r.redirects && r.joinsOrPipes(&left) {
			continue
		}
		if !r.isAny(operators) || (r.redirects && r.isAny("> |")) {
			break
		}
		operator := r.tokens[r.at].value
		r.at++
		r.skipLineEnds()
		left = r.made(r.combine(operator, left, r.operand()))
		isLost = isLost || !listed("+ . / % <<", operator)
	}
	if isLost {
		return value{}
	}
	return left
}

func (r *reader) combine(operator string, left, right value) value {
	switch {
	case operator == "/" && (left.kind == pathObject || (r.indents && right.isText())):
		return joinPath(pathObject, left, right)
	case operator == r.joins:
		return concat(left, right)
	case operator == "%" && right.kind == list:
		return fill(left, percentField(), arguments{items: right.items})
	case operator == "%":
		return fill(left, percentField(), arguments{items: []value{right}})
	case operator == "<<" && left.kind == sinkFile:
		r.extend(left, right)
		return left
	}
	return value{}
}

// operand reads a value with the members, calls and indexes that follow it.
func (r *reader) operand() value {
	if r.depth >= maxDepth {
		return value{}
	}
	r.depth++
	defer func() { r.depth-- }()
	for r.isAny(r.fillers) {
		r.at++
	}
	if found, is := r.scriptOperand(); is {
		return found
	}
	if r.isAny(keywords) {
		r.keyword()
		return value{}
	}
	found := r.primary()
	for {
		if found.chosen {
			r.chosen++
		}
		next, goesOn := r.postfix(found)
		if !goesOn {
			return found
		}
		found = r.made(next)
	}
}

// keyword steps over one, and forgets the variable that it binds.
func (r *reader) keyword() {
	r.repeats = r.repeats || r.isAny(loops)
	binds, defines := r.isAny("for foreach lambda"), r.isAny("function def sub")
	r.at++
	if defines && r.tokens.at(r.at).kind == name {
		r.locals[r.tokens[r.at].value] = value{}
		r.at++
	}
	if binds && r.bindEach() {
		return
	}
	if binds || (defines && r.is("(")) {
		r.forgetNames("in of = : ) ;")
	}
}

// forgetNames forgets the names from here up to one of some words, and leaves them to be read.
func (r *reader) forgetNames(until string) {
	const most = 32
	for i := r.at; i < min(len(r.tokens), r.at+most) && !r.tokens.isAny(i, until); i++ {
		if r.tokens[i].kind == name && r.lookUp(r.tokens[i].value).kind != reference {
			r.locals[r.tokens[i].value] = value{}
		}
	}
}

func (r *reader) primary() value {
	if r.endsItem() {
		return value{}
	}
	first := r.tokens[r.at]
	r.at++
	switch {
	case first.kind == name && r.imports && r.is("=>"):
		r.locals[first.value] = value{}
		// As in ["a", "b"].forEach(name => …).
		if r.tokens.isAny(r.at-3, "forEach map") {
			r.locals[first.value] = value{kind: eachItem, items: r.iterated}
		}
	case first.kind == name:
		return r.lookUp(first.value)
	case first.kind == text:
		return r.literal(r.withNeighbours(first))
	case first.kind == command:
		r.run("line", arguments{items: []value{r.literal(first)}})
	case first.kind == words:
		return fieldsOf(first.value)
	case first.kind == symbol:
		return r.bracketed(first.value)
	}
	return value{}
}

func (r *reader) bracketed(opener string) (found value) {
	switch opener {
	case "(":
		inside := r.sequence(")")
		if len(inside.items) == 1 && !r.tokens.is(r.at-2, ",") {
			return inside.items[0]
		}
		return value{kind: list, items: inside.items}
	case "[":
		return value{kind: list, items: r.sequence("]").items}
	case "{":
		start := r.at
		r.apart(func() { found = value{kind: options, named: r.sequence("}").named} })
		found.named = r.scriptProperties(r.tokens[start:max(start, min(r.at, len(r.tokens))-1)], found.named)
	}
	return found
}

// literal gives a text with its fields filled in.
func (r *reader) literal(written token) value {
	if len(written.fields) == 0 {
		return textOf(written.value)
	}
	var joined strings.Builder
	isScratch := false
	for i, piece := range strings.SplitN(written.value, hole, len(written.fields)+1) {
		if i > 0 {
			field := r.evaluate(written.fields[i-1]).at(0)
			isScratch = isScratch || field.scratch
			piece = field.spelled() + piece
		}
		if joined.Len() <= maxText {
			joined.WriteString(piece)
		}
	}
	filled := r.made(textOf(joined.String()))
	filled.scratch = isScratch
	return filled
}

// postfix applies the member, call or index that comes next, if one does.
func (r *reader) postfix(object value) (value, bool) {
	next := r.tokens.at(r.at)
	switch {
	case r.isAny(r.members) && r.tokens.at(r.at+1).kind == name:
		r.at += 2
		return r.member(object, r.tokens[r.at-1].value), true
	case r.is("(") && (r.tokens.at(r.at-1).kind == name || !next.spaced):
		r.at++
		return r.withBlock(r.call(object, r.callArguments(object, ")"))), true
	case r.is("[") && !next.spaced, r.is("{") && !next.spaced && strings.HasPrefix(r.tokens.at(r.at-1).value, "$"):
		r.at++
		return r.index(object, r.sequence("]").at(0)), true
	case object.kind != reference:
	case next.kind == text && r.actionOf(object.text) == "tag":
		r.at++
		r.run("line", arguments{items: []value{r.literal(next)}})
		return value{}, true
	case r.bareCalls && r.actionOf(object.text) != "" && (len(object.items) > 0 || r.startsArgument()):
		return r.withBlock(r.call(object, r.callArguments(object, ""))), true
	}
	return object, false
}

func (r *reader) startsArgument() bool {
	return !r.endsItem() && !r.isAny(keywords) && (r.tokens[r.at].kind != symbol || r.is("["))
}

// callArguments reads them up to the closer, or for a call without parentheses as far as commas lead.
func (r *reader) callArguments(callee value, closer string) (given arguments) {
	if r.bareCalls && !r.endsAtLines && callee.kind == reference {
		given = r.perlHandle(r.actionOf(callee.text))
	}
	if closer != "" {
		rest := r.sequence(closer)
		return arguments{append(given.items, rest.items...), rest.named}
	}
	for r.startsArgument() {
		r.item(&given, "\n", true)
		if !r.take(",") {
			break
		}
		r.skipLineEnds()
	}
	return given
}

func (r *reader) member(object value, member string) value {
	if found, is := r.scriptMember(object, member); is {
		return found
	}
	r.iterated = nil
	if object.kind == list {
		r.iterated = object.items
	}
	switch {
	case object.kind == instance:
		return r.method(object, member)
	case object.kind == reference && object.items == nil && len(object.text) < 200:
		return r.resolve(object.text + "." + member)
	case object.kind == pathObject && member == "parent":
		return parentOf(object)
	case object.kind == pathObject && member == "parents":
		ancestors := value{kind: list}
		for range 8 {
			object = parentOf(object)
			ancestors.items = append(ancestors.items, object)
		}
		return ancestors
	case object.scratch && member == "name":
		return object
	case owners[object.kind] != "":
		return value{kind: reference, text: owners[object.kind] + "." + member, items: []value{object}}
	}
	return r.resolve("?." + member)
}

func (r *reader) index(object, key value) value {
	if object.kind == reference && key.text != "" {
		return r.member(object, key.text)
	}
	position, err := strconv.Atoi(key.text)
	if object.kind != list || err != nil || position < 0 {
		return value{}
	}
	return arguments{items: object.items}.at(position)
}
