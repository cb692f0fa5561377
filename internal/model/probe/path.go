package probe

import (
	"fmt"
	"reflect"
	"strings"
)

const (
	everyMember = "*"
	dataPrefix  = "data."
	layerMark   = "{layer}"
)

// path leads from a value of one type to values of the type end.
type path struct {
	steps []step
	end   reflect.Type
}

// step goes to a struct's field, to a map's key, or to every member.
type step struct {
	field []int
	key   string
}

func parsePath(text string, from reflect.Type) (path, error) {
	p := path{end: pointedTo(from)}
	if text == "" {
		return p, nil
	}
	for name := range strings.SplitSeq(text, ".") {
		field, isField := fieldNamed(p.end, name)
		switch kind := p.end.Kind(); {
		case isField:
			p = path{append(p.steps, step{field: field.Index}), pointedTo(field.Type)}
		case kind == reflect.Map, kind == reflect.Slice && name == everyMember:
			p = path{append(p.steps, step{key: name}), pointedTo(p.end.Elem())}
		default:
			return p, fmt.Errorf("a probe looks at %s, but the input never has %q there", text, name)
		}
	}
	return p, nil
}

func pointedTo(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// fieldNamed finds a field by its name in JSON.
func fieldNamed(t reflect.Type, name string) (reflect.StructField, bool) {
	if t.Kind() != reflect.Struct {
		return reflect.StructField{}, false
	}
	for field := range t.Fields() {
		own, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if own == name {
			return field, true
		}
		if !field.Anonymous {
			continue
		}
		if inner, found := fieldNamed(field.Type, name); found {
			inner.Index = append([]int{field.Index[0]}, inner.Index...)
			return inner, true
		}
	}
	return reflect.StructField{}, false
}

// some reports whether a value at the path passes.
func (p path) some(s *Subject, from reflect.Value, passes check) bool {
	for i, next := range p.steps {
		from = reflect.Indirect(from)
		switch {
		case !from.IsValid():
			return false
		case next.field != nil:
			from = from.FieldByIndex(next.field)
		case next.key == everyMember:
			return path{steps: p.steps[i+1:]}.someMember(s, from, passes)
		default:
			from = from.MapIndex(reflect.ValueOf(strings.ReplaceAll(next.key, layerMark, s.Layer)))
		}
	}
	return from.IsValid() && passes(s, from)
}

func (p path) someMember(s *Subject, of reflect.Value, passes check) bool {
	if of.Kind() == reflect.Slice {
		for i := range of.Len() {
			if p.some(s, of.Index(i), passes) {
				return true
			}
		}
		return false
	}
	for members := of.MapRange(); members.Next(); {
		if p.some(s, members.Value(), passes) {
			return true
		}
	}
	return false
}

// isEmpty is true for what the input's JSON leaves out.
func isEmpty(value reflect.Value) bool {
	if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero()
}

// fixed gives words that are listed, or that stand in the bundle's data.
func (c Compiler) fixed(words Words) ([]string, error) {
	if words.Path == "" {
		return words.List, nil
	}
	rest, inData := strings.CutPrefix(words.Path, dataPrefix)
	found := textsAt(c.Data, strings.Split(rest, "."))
	if !inData || len(found) == 0 {
		return nil, fmt.Errorf("a probe takes its words from %s, but the bundle's data has none there", words.Path)
	}
	return found, nil
}

func textsAt(value any, names []string) (texts []string) {
	if len(names) == 0 {
		if text, is := value.(string); is {
			return []string{text}
		}
		return nil
	}
	list, _ := value.([]any)
	for _, member := range list {
		texts = append(texts, textsAt(member, names[1:])...)
	}
	object, _ := value.(map[string]any)
	for key, member := range object {
		if names[0] == everyMember || names[0] == key {
			texts = append(texts, textsAt(member, names[1:])...)
		}
	}
	return texts
}
