package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	urfave "github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/cli"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/schema"
)

func commandEntries(prefix string, commands []*urfave.Command) (entries []string) {
	for _, command := range commands {
		name := prefix + " " + command.Name
		entries = append(append(entries, name), commandEntries(name, command.Subcommands)...)
		for _, flag := range command.Flags {
			if visible, is := flag.(urfave.VisibleFlag); is && visible.IsVisible() {
				for _, flagName := range flag.Names() {
					entries = append(entries, name+" --"+flagName)
				}
			}
		}
	}
	return entries
}

func TestCommandsAndFlags(t *testing.T) {
	keeps(t, "flags.txt", commandEntries("skillgate", cli.Commands()))
}

type schemaNode struct {
	Properties map[string]schemaNode `json:"properties"`
	Defs       map[string]schemaNode `json:"$defs"`
	Items      *schemaNode           `json:"items"`
	Additional json.RawMessage       `json:"additionalProperties"`
	Enum       []json.RawMessage     `json:"enum"`
}

func (n schemaNode) entries(path string) (entries []string) {
	for name, child := range n.Properties {
		// A policy's index serves the built-in gates' speed, and is no part of the promise.
		if name != "index" {
			entries = append(append(entries, path+"."+name), child.entries(path+"."+name)...)
		}
	}
	for name, child := range n.Defs {
		entries = append(entries, child.entries(path+"#"+name)...)
	}
	for _, value := range n.Enum {
		entries = append(entries, fmt.Sprintf("%s = %s", path, value))
	}
	if n.Items != nil {
		entries = append(entries, n.Items.entries(path+"[]")...)
	}
	var additional schemaNode
	if json.Unmarshal(n.Additional, &additional) == nil {
		entries = append(entries, additional.entries(path+".*")...)
	}
	return entries
}

func TestSchemas(t *testing.T) {
	var offered []string
	for _, name := range []schema.Name{schema.Policy, schema.Event, schema.Decision, schema.Input} {
		var root schemaNode
		source, err := schema.Source(name)
		if err != nil || json.Unmarshal(source, &root) != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// This repeats input.policy.
		delete(root.Properties, "policies")
		offered = append(offered, root.entries(string(name))...)
	}
	keeps(t, "schemas.txt", offered)
}

func TestRoutes(t *testing.T) {
	var api struct {
		Paths map[string]map[string]json.RawMessage
	}
	source, err := os.ReadFile("../../../schema/openapi.json")
	if err != nil || json.Unmarshal(source, &api) != nil {
		t.Fatal("the OpenAPI file cannot be read: ", err)
	}
	var offered []string
	for path, methods := range api.Paths {
		for method := range methods {
			offered = append(offered, strings.ToUpper(method)+" "+path)
		}
	}
	keeps(t, "routes.txt", offered)
}

func TestRuleIDs(t *testing.T) {
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	keeps(t, "rules.txt", bundle.RuleIDs())
}
