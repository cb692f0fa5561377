package code

import (
	"slices"
	"strings"
)

// definition is a function or a method.
type definition struct {
	statement
	isWalked, isEntered bool
}

func (r *reader) define(s statement, class string) {
	own := s.head.at(1).value
	if class == "" {
		r.locals[own] = value{kind: routine, text: own}
	}
	if s.head.is(0, "class") {
		for _, member := range s.body {
			if member.head.is(0, "def") {
				r.define(member, own+".")
			}
		}
		return
	}
	if r.routines == nil {
		r.routines = map[string]*definition{}
	}
	if known := r.routines[class+own]; known == nil || &known.head[0] != &s.head[0] {
		r.routines[class+own] = &definition{statement: s}
		r.defined = append(r.defined, r.routines[class+own])
	}
}

func (r *reader) method(object value, member string) value {
	if r.routines[object.text+"."+member] == nil {
		return value{}
	}
	return value{kind: routine, text: object.text + "." + member, items: []value{object}}
}

// enter walks a call of a function or a class that the code defines.
func (r *reader) enter(callee value, given arguments) value {
	called := r.routines[callee.text]
	if called == nil {
		object := value{kind: instance, text: callee.text}
		if r.routines[callee.text+".__init__"] != nil {
			r.enter(r.method(object, "__init__"), given)
		}
		return object
	}
	given.items = slices.Concat(callee.items, given.items)
	return r.walkBody(called, given)
}

func (r *reader) walkBody(called *definition, given arguments) value {
	if called.isEntered || (called.isWalked && r.steps > maxSteps) {
		r.giveAway(given)
		return value{}
	}
	called.isWalked = true
	called.isEntered = true
	locals, returned := r.locals, r.returned
	r.locals = r.parameters(called.head, given)
	r.returned = nil
	r.block(called.body)
	result := value{}
	if len(r.returned) == 1 {
		result = r.returned[0]
	}
	r.locals = locals
	r.returned = returned
	r.hasLeft = false
	called.isEntered = false
	return result
}

func (r *reader) parameters(head tokens, given arguments) map[string]value {
	bound := map[string]value{}
	if !head.is(2, "(") {
		return bound
	}
	declared := head[3:]
	if end := declared.outside(")"); end >= 0 {
		declared = declared[:end]
	}
	for _, parameter := range split(declared, ",") {
		named, isNamed := given.named[parameter[0].value]
		equals := parameter.outside("=")
		switch {
		case parameter.is(0, "**"):
			bound[parameter.at(1).value] = value{kind: options, named: given.named}
		case parameter.is(0, "*"):
			bound[parameter.at(1).value] = value{kind: list, items: given.items}
			given.items = nil
		case isNamed:
			bound[parameter[0].value] = named
		case len(given.items) > 0:
			bound[parameter[0].value] = given.items[0]
			given.items = given.items[1:]
		case equals > 0:
			bound[parameter[0].value] = r.evaluate(parameter[equals+1:]).at(0)
		default:
			bound[parameter[0].value] = value{}
		}
	}
	return bound
}

// enterUncalled walks the functions that a library may call: all of inline code, and those of a script that its arguments name.
func (r *reader) enterUncalled() {
	for i := 0; i < len(r.defined); i++ {
		own := r.defined[i].head.at(1).value
		_, subcommand, _ := strings.Cut(own, "_")
		isNamed := r.isNamedByArguments(own) || (listed("cmd_ do_ command_", strings.TrimSuffix(own, subcommand)) && r.isNamedByArguments(subcommand))
		if !r.defined[i].isWalked && (isNamed || !r.isScript()) {
			r.hasLeft = false
			r.perhaps = r.isScript()
			r.walkBody(r.defined[i], arguments{})
		}
	}
}
