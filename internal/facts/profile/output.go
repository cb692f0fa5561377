package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/base/validation"
)

// Schema is an output schema.
type Schema struct {
	// Text is its JSON.
	Text     string
	compiled *jsonschema.Schema
}

// LoadSchema compiles the outputSchema of the profile in file: inline JSON, or a path in or below the profile's folder.
func LoadSchema(file, value string) (*Schema, error) {
	if !strings.HasPrefix(value, "{") {
		if !filepath.IsLocal(value) {
			return nil, fmt.Errorf("%s is not a path in or below the profile's folder", value)
		}
		var err error
		value, err = textfile.Read(filepath.Join(filepath.Dir(file), value), MaxBytes)
		if err != nil {
			return nil, err
		}
	}
	// This also bounds the nesting.
	if err := json.Unmarshal([]byte(value), new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	compiled, err := validation.Compile([]byte(value))
	if failure, is := errors.AsType[*jsonschema.SchemaError](err); is && failure.Err != nil {
		err = failure.Err
	}
	return &Schema{value, compiled}, err
}

// CheckSchema sets SchemaError.
func (p *Profile) CheckSchema() {
	if p.Spec.OutputSchema == "" {
		return
	}
	if _, err := LoadSchema(p.Path, p.Spec.OutputSchema); err != nil {
		p.SchemaError = err.Error()
	}
}

var fenced = regexp.MustCompile("(?ms)^[ \t]*(?:```+|~~~+)[ \t]*[\\w-]*[ \t\r]*\n(.*?)(?:```+|~~~+)[ \t\r]*$")

// Violations says how an answer fails the schema. Its JSON is the whole answer, or else the last fenced block that is JSON.
func (s *Schema) Violations(answer string) []string {
	document := strings.TrimSpace(strings.TrimPrefix(answer, "\uFEFF"))
	if blocks := fenced.FindAllStringSubmatch(document, -1); !json.Valid([]byte(document)) {
		for i, block := range blocks {
			if i == 0 || json.Valid([]byte(block[1])) {
				document = block[1]
			}
		}
	}
	err := validation.Validate(s.compiled, []byte(document))
	violations, fitsBadly := errors.AsType[validation.Violations](err)
	if err != nil && !fitsBadly {
		return []string{"it is not JSON (" + err.Error() + ")"}
	}
	lines := make([]string, len(violations))
	for i := range violations {
		lines[i] = violations[i : i+1].Error()
	}
	return lines
}
