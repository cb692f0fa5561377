package input

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite schema/input.schema.json")

type node struct {
	Schema     string          `json:"$schema,omitempty"`
	Title      string          `json:"title,omitempty"`
	Type       string          `json:"type,omitempty"`
	Properties map[string]node `json:"properties,omitempty"`
	Additional any             `json:"additionalProperties,omitempty"`
	Items      *node           `json:"items,omitempty"`
}

func describe(t reflect.Type) node {
	if t.Implements(reflect.TypeFor[json.Marshaler]()) {
		return node{}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return node{Type: "string"}
	case reflect.Bool:
		return node{Type: "boolean"}
	case reflect.Slice:
		return node{Type: "array", Items: new(describe(t.Elem()))}
	case reflect.Map:
		return node{Type: "object", Additional: describe(t.Elem())}
	case reflect.Struct:
		properties := map[string]node{}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && name == "" {
				maps.Copy(properties, describe(field.Type).Properties)
			} else if field.IsExported() && name != "-" {
				properties[name] = describe(field.Type)
			}
		}
		return node{Type: "object", Properties: properties, Additional: false}
	}
	return node{Type: "number"}
}

func TestPublishedSchemaIsThatOfTheTypes(t *testing.T) {
	const path = "../../../schema/input.schema.json"
	root := describe(reflect.TypeFor[Full]())
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "skillgate Rego input"
	want, _ := json.MarshalIndent(root, "", "  ")
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v): run go test ./internal/model/input -update", path, err)
	}
}
