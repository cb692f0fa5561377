package policy

import (
	"encoding/json"
	"fmt"
	"strings"
)

// looseObject is a JSON object whose values of the wrong type are warned about and left out.
type looseObject struct {
	*reader
	pointer string
	fields  map[string]json.RawMessage
}

func readLoose(r *reader, pointer string, raw json.RawMessage) (looseObject, bool) {
	object := looseObject{reader: r, pointer: pointer}
	if raw != nil && json.Unmarshal(raw, &object.fields) != nil && string(raw) != "false" {
		r.warnf(pointer, "this is ignored, because it is not an object")
	}
	return object, object.fields != nil
}

func (o looseObject) object(key string) (looseObject, bool) {
	return readLoose(o.reader, o.pointer+"/"+key, o.fields[key])
}

func looseField[T any](o looseObject, key string, fallback T) T {
	value := fallback
	if raw := o.fields[key]; raw != nil && json.Unmarshal(raw, &value) != nil {
		o.warnf(o.pointer+"/"+key, "this is ignored, because it is not %s", kindOf(fallback))
		return fallback
	}
	return value
}

func kindOf(value any) string {
	switch value.(type) {
	case bool:
		return "true or false"
	case string:
		return "a string"
	case float64:
		return "a number"
	case *int:
		return "a whole number"
	}
	return "a list"
}

func (o looseObject) objects(key string) (objects []looseObject) {
	for i, raw := range looseField[[]json.RawMessage](o, key, nil) {
		if object, isObject := readLoose(o.reader, fmt.Sprintf("%s/%s/%d", o.pointer, key, i), raw); isObject {
			objects = append(objects, object)
		}
	}
	return objects
}

// texts reads a list of strings; a number or a truth value counts as its text. An empty list gives the fallback.
func (o looseObject) texts(key string, fallback ...string) []string {
	texts := []string{}
	for i, raw := range looseField[[]json.RawMessage](o, key, nil) {
		var text string
		if json.Unmarshal(raw, &text) != nil && raw[0] != '[' && raw[0] != '{' {
			text = string(raw)
		}
		if strings.TrimSpace(text) == "" {
			o.warnf(fmt.Sprintf("%s/%s/%d", o.pointer, key, i), "this is ignored, because it is blank or not a string")
			continue
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return append(texts, fallback...)
	}
	return texts
}
