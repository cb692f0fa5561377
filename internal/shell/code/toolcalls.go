package code

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file reads the JavaScript with which a model calls its host's tools, as in Codex's code mode.
// Such scripts loop over lists of commands and define small helpers, so those forms are followed here.

// ToolCall is a call of a member of the global `tools`.
type ToolCall struct {
	Name string
	// Argument is JSON, with Untold for what only a run would tell.
	Argument json.RawMessage
	// Perhaps says that a condition comes before it.
	Perhaps bool
}

// ToolCalls gives the calls that a script spells out, in order, and whether it was followed to its end.
func ToolCalls(source string) (calls []ToolCall, isWhole bool) {
	const language = "javascript"
	program := Program{Do: func(Effect) {}, Content: func(string) (string, bool) { return "", false }}
	r := reader{Program: program, syntax: syntaxes[language], actions: actions()[language], globals: map[string]value{}, toolScript: &toolScript{}}
	r.locals = r.globals
	r.program(source)
	return r.toolScript.calls, !r.toolScript.isCut
}

type toolScript struct {
	calls    []ToolCall
	closures []closure
	// isCut says that the limit on work was reached.
	isCut bool
}

// closure is a function, or the body of a loop. Its value is a routine, whose text is its position among them.
type closure struct{ parameters, body tokens }

// scriptOperand reads a function, a loop over a list or a raw text, if one comes next.
func (r *reader) scriptOperand() (value, bool) {
	if r.toolScript == nil {
		return value{}, false
	}
	ahead := r.tokens[min(r.at, len(r.tokens)):]
	near := ahead[:min(len(ahead), 200)]
	r.perhaps = r.perhaps || r.isAny("if while switch catch")
	switch {
	case ahead.at(0).kind == name && ahead.is(1, "=>"):
		r.at += 2
		return r.closureOf(ahead[:1]), true
	case r.is("(") && near.is(near.closer()+1, "=>"):
		r.at += ahead.closer() + 2
		return r.closureOf(ahead[1:ahead.closer()]), true
	case r.is("function") && ahead.is(1, "("):
		r.at++
		return r.closureOf(r.inBrackets()), true
	case r.is("function") && ahead.is(2, "("):
		r.at += 2
		r.locals[ahead[1].value] = r.closureOf(r.inBrackets())
		return value{}, true
	case r.is("for") && ahead.is(1, "(") && ahead.isAny(2, r.fillers) && ahead[2:1+ahead[1:].closer()].outside("of") > 0:
		r.at++
		head := r.inBrackets()
		of := head.outside("of")
		r.mapOver(r.evaluate(head[of+1:]).at(0), r.closureOf(head[1:of]))
		return value{}, true
	case r.is("String") && ahead.is(2, "raw") && ahead.at(3).kind == text:
		r.at += 4
		return r.literal(ahead[3]), true
	}
	return value{}, false
}

// closer gives the index of the bracket that closes the first token, or the length.
func (t tokens) closer() int {
	depth := 0
	for i := range t {
		if t.isAny(i, "( [ {") {
			depth++
		} else if t.isAny(i, ") ] }") {
			depth--
		}
		if depth <= 0 {
			return i
		}
	}
	return len(t)
}

// inBrackets takes the brackets that come next, and gives what is between them.
func (r *reader) inBrackets() tokens {
	ahead := r.tokens[r.at:]
	end := ahead.closer()
	r.at = min(r.at+end+1, len(r.tokens))
	return ahead[1:end]
}

// closureOf takes the body that comes next, without walking it.
func (r *reader) closureOf(parameters tokens) value {
	r.skipLineEnds()
	defined := closure{parameters: parameters}
	if r.is("{") {
		defined.body = r.inBrackets()
	} else {
		start := r.at
		for !r.endsItem() {
			r.at = min(r.at+r.tokens[r.at:].closer()+1, len(r.tokens))
		}
		defined.body = r.tokens[start:r.at]
	}
	r.toolScript.closures = append(r.toolScript.closures, defined)
	return value{kind: routine, text: strconv.Itoa(len(r.toolScript.closures) - 1)}
}

// apply walks a closure with some arguments. Any other value does nothing.
func (r *reader) apply(function value, given ...value) value {
	position, err := strconv.Atoi(function.text)
	if function.kind != routine || err != nil {
		return value{}
	}
	if r.steps > maxSteps {
		r.toolScript.isCut = true
		return value{}
	}
	called := r.toolScript.closures[position]
	r.steps++
	outer := map[string]value{}
	for _, each := range called.parameters {
		if old, isBound := r.locals[each.value]; isBound {
			outer[each.value] = old
		}
	}
	r.bindAll(called.parameters, value{kind: list, items: given}, 0)
	result := r.evaluate(called.body)
	maps.Copy(r.locals, outer)
	if len(result.items) != 1 {
		return value{}
	}
	return result.items[0]
}

// bindAll binds patterns, such as `cmd`, `[name, cmd]` and `{cmd}`, to the items or members of a value.
func (r *reader) bindAll(patterns tokens, from value, depth int) {
	for i, pattern := range split(patterns, ",") {
		bound, isGiven := from.named[pattern[0].value]
		if from.kind == list && i < len(from.items) {
			bound, isGiven = from.items[i], true
		}
		switch {
		case pattern.isAny(0, "[ {") && depth < maxNesting:
			r.bindAll(pattern[1:pattern.closer()], bound, depth+1)
		case pattern.is(1, ":"):
			r.locals[pattern.at(2).value] = bound
		case pattern.is(1, "=") && !isGiven && from.kind != unknown:
			r.locals[pattern[0].value] = r.evaluate(pattern[2:]).at(0)
		default:
			r.locals[pattern[0].value] = bound
		}
	}
}

// mapOver applies a function to each item of a list, or once to an item that is not known.
func (r *reader) mapOver(items, function value) value {
	if items.kind != list {
		r.apply(function, value{})
		return value{}
	}
	mapped := value{kind: list}
	for _, item := range items.items {
		mapped.items = append(mapped.items, r.apply(function, item))
	}
	return mapped
}

// scriptMember gives a member of an object, or a method of a list.
func (r *reader) scriptMember(object value, member string) (value, bool) {
	switch {
	case r.toolScript == nil:
	case object.kind == options:
		return object.named[member], true
	case object.kind == list:
		return value{kind: reference, text: "<list>." + member, items: []value{object}}, true
	}
	return value{}, false
}

// scriptProperties reads what an object has besides labelled values: `{cmd}` and `{...common}`.
func (r *reader) scriptProperties(inside tokens, named map[string]value) map[string]value {
	if r.toolScript == nil {
		return named
	}
	all := map[string]value{}
	inside = slices.DeleteFunc(slices.Clone(inside), func(t token) bool { return t.kind == symbol && t.value == "\n" })
	for _, property := range split(inside, ",") {
		switch {
		case len(property) == 1:
			all[property[0].value] = r.lookUp(property[0].value)
		case len(property) == 2 && property.is(0, "..."):
			maps.Copy(all, r.lookUp(property[1].value).named)
		}
	}
	maps.Copy(all, named)
	return all
}

// scriptCall gives the value of a call, and notes one of a tool.
func (r *reader) scriptCall(callee value, given arguments) (value, bool) {
	if r.toolScript == nil {
		return value{}, false
	}
	tool, isTool := strings.CutPrefix(callee.text, "tools.")
	switch {
	case callee.kind == routine:
		return r.apply(callee, given.items...), true
	case callee.kind != reference:
	case isTool:
		budget := maxText
		encoded, _ := json.Marshal(given.at(0).plain(&budget)) // It is made of JSON's own types.
		r.steps += len(encoded) / 256
		r.toolScript.isCut = r.toolScript.isCut || r.steps > maxSteps
		if !r.toolScript.isCut {
			r.toolScript.calls = append(r.toolScript.calls, ToolCall{tool, encoded, r.perhaps})
		}
		return value{}, true
	case callee.text == "<list>.map", callee.text == "<list>.forEach":
		return r.mapOver(callee.items[0], given.at(0)), true
	case callee.text == "<list>.join" && given.at(0).isText():
		joined := textOf("")
		for i, item := range callee.items[0].items {
			if i > 0 {
				joined = concat(joined, given.at(0))
			}
			joined = concat(joined, textOf(item.spelled()))
		}
		return joined, true
	case callee.text == "JSON.stringify" && given.at(0).isText():
		return textOf(strconv.Quote(given.at(0).text)), true
	}
	// A function that is not known may call those that it is given.
	for _, argument := range given.items {
		r.apply(argument, value{})
	}
	return value{}, false
}

// plain gives a value in JSON's types. The budget bounds its size, since a list may hold another many times.
func (v value) plain(budget *int) any {
	*budget -= len(v.text) + 16
	switch {
	case *budget < 0:
		return Untold
	case v.kind == options:
		members := map[string]any{}
		for name, member := range v.named {
			members[name] = member.plain(budget)
		}
		return members
	case v.kind == list:
		items := []any{}
		for _, item := range v.items {
			items = append(items, item.plain(budget))
		}
		return items
	case v.kind == reference && json.Valid([]byte(v.text)):
		return json.RawMessage(v.text)
	}
	return v.spelled()
}
