package policy

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
)

var update = flag.Bool("update", false, "write the tables of kinds into schema/policy.schema.json")

// property adds a description to a value's schema.
func property(name, help, schema string) string {
	return fmt.Sprintf(`%q: {"description": %q, %s`, name, help, schema[1:])
}

func whenProperties(withTriggers bool) string {
	var properties []string
	for _, kind := range whenKinds {
		schema := textsSchema
		if kind.isNew {
			schema = `{"$ref": "#/$defs/texts", "since": 2}`
		}
		if withTriggers || !kind.onlyTriggers {
			properties = append(properties, property(kind.key, kind.help, schema))
		}
	}
	return "{" + strings.Join(properties, ",") + "}"
}

func requireProperties() string {
	var properties []string
	for _, kind := range requireKinds {
		for _, key := range kind.keys {
			properties = append(properties, property(key.name, key.help, strings.Replace(key.schema, eventKinds, whenProperties(false), 1)))
		}
	}
	return "{" + strings.Join(properties, ",") + "}"
}

func conditionProperties() string {
	var properties []string
	for _, kind := range conditionKinds {
		properties = append(properties, property(kind.key, kind.help, kind.schema))
	}
	return "{" + strings.Join(properties, ",") + "}"
}

func TestPublishedSchemaHasTheKinds(t *testing.T) {
	const path = "../../../schema/policy.schema.json"
	published, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := hujson.Parse(published)
	if err != nil {
		t.Fatal(err)
	}
	for pointer, text := range map[string]string{
		"/$defs/rule/properties/when/properties": whenProperties(true), "/$defs/requirement/properties": requireProperties(),
		"/$defs/conditions/properties": conditionProperties(),
	} {
		value, err := hujson.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		tree.Find(pointer).Value = value.Value
	}
	var want bytes.Buffer
	if err := json.Indent(&want, tree.Pack(), "", "  "); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, want.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(published, want.Bytes()) {
		t.Errorf("%s is out of date: run go test ./internal/model/policy -update", path)
	}
}
