// Package validation checks JSON against a JSON Schema that can load nothing, and words the failures for people.
package validation

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

const address = "skillgate:///schema.json"

// Compile reads a schema. A reference to a file or a URL is an error.
func Compile(source []byte) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(reference string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("the reference to %s is outside the schema, and is not loaded", reference)
	}
	if err := compiler.AddResource(address, bytes.NewReader(source)); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

// Violation is one way in which a document does not fit its schema.
type Violation struct {
	// Pointer is the JSON Pointer of the value.
	Pointer string
	Message string
}

// Violations is the error of a document that does not fit, ordered by place.
type Violations []Violation

func (v Violations) Error() string {
	lines := make([]string, len(v))
	for i, violation := range v {
		lines[i] = Path(violation.Pointer) + ": " + violation.Message
	}
	return strings.Join(lines, "; ")
}

// Validate gives Violations for a document that does not fit, and another error for one that is not JSON.
func Validate(schema *jsonschema.Schema, document []byte) error {
	if err := json.Unmarshal(document, new(json.RawMessage)); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	err := schema.Validate(value)
	failure, is := errors.AsType[*jsonschema.ValidationError](err)
	if !is {
		return err
	}
	violations := leaves(failure)
	slices.SortFunc(violations, func(a, b Violation) int { return strings.Compare(a.Pointer+" "+a.Message, b.Pointer+" "+b.Message) })
	return slices.Compact(violations)
}

func leaves(failure *jsonschema.ValidationError) (found Violations) {
	if len(failure.Causes) == 0 {
		pointer, err := url.PathUnescape(failure.InstanceLocation)
		if err != nil {
			pointer = failure.InstanceLocation
		}
		return Violations{{pointer, failure.Message}}
	}
	for _, cause := range failure.Causes {
		found = append(found, leaves(cause)...)
	}
	return found
}

// Path writes a JSON Pointer as people do: $.actions[0].command.
func Path(pointer string) string {
	var path strings.Builder
	path.WriteString("$")
	for _, step := range strings.Split(pointer, "/")[1:] {
		if _, err := strconv.Atoi(step); err == nil {
			path.WriteString("[" + step + "]")
		} else {
			path.WriteString("." + strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return path.String()
}
