// Package schema holds the JSON Schemas of a policy, an event, a decision and the Rego input, and validates with them.
package schema

import (
	"embed"
	"encoding/json"
	"fmt"
	"regexp"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/skillgate-dev/skillgate/internal/base/validation"
)

//go:embed *.schema.json
var files embed.FS

// Name picks a schema.
type Name string

// The schemas.
const (
	Policy   Name = "policy"
	Event    Name = "event"
	Decision Name = "decision"
	Input    Name = "input"
)

var sectionReference = regexp.MustCompile(`\{\s*"\$ref": "([a-z.]+\.schema\.json)"\s*\}`)

// Source gives a schema as one document that refers to no other.
func Source(name Name) ([]byte, error) {
	source, err := files.ReadFile(string(name) + ".schema.json")
	if err != nil {
		return nil, fmt.Errorf("there is no schema %q: choose policy, event, decision or input", name)
	}
	source = sectionReference.ReplaceAllFunc(source, func(reference []byte) []byte {
		var section []byte
		if err == nil {
			section, err = files.ReadFile(string(sectionReference.FindSubmatch(reference)[1]))
		}
		return section
	})
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(json.RawMessage(source), "", "  ")
}

var compiled sync.Map // Name to *jsonschema.Schema

// Validate checks a JSON document. If it does not fit, the error names each place and cause.
func Validate(name Name, document []byte) error {
	schema, done := compiled.Load(name)
	if !done {
		source, err := Source(name)
		if err != nil {
			return err
		}
		schema, err = validation.Compile(source)
		if err != nil {
			return err
		}
		compiled.Store(name, schema)
	}
	return validation.Validate(schema.(*jsonschema.Schema), document)
}
