package profile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
)

// Given holds the profiles that a program has handed to the engine, by the type of sub-agent. They are never changed.
type Given map[string]*Profile

// Find accepts another letter case and other separators, as for a file. It gives nil for a type that has no profile here.
func (g Given) Find(agentType string) *Profile {
	if exact := g[agentType]; exact != nil {
		return exact
	}
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if looseName(name) == looseName(agentType) {
			return g[name]
		}
	}
	return nil
}

// FromSpec makes the profile of a spec that has no file, and so no lines.
func FromSpec(spec Spec) (*Profile, error) {
	spec.OutputSchema = strings.TrimSpace(spec.OutputSchema)
	if spec.OutputSchema != "" && !strings.HasPrefix(spec.OutputSchema, "{") {
		return nil, fmt.Errorf("OutputSchema is the path %q, and a parsed profile has no folder; set it to the text of that file", spec.OutputSchema)
	}
	spec.Skills = slices.Clone(spec.Skills)
	p := &Profile{
		Path: "the profile " + spec.Name, Source: Host, Given: true, State: frontmatter.Present,
		Fields: fieldsOf(spec), Hidden: []Field{}, Grants: grantsOf(spec), Spec: spec,
	}
	p.CheckSchema()
	return p, nil
}

// fieldsOf lists the keys that a file would need to declare the spec, for a policy's restrictions.
func fieldsOf(spec Spec) []Field {
	unlessZero := func(text string) string {
		if text == "0" || text == "false" {
			return ""
		}
		return text
	}
	texts := map[string]string{
		"name": spec.Name, "description": spec.Description, "model": spec.Model, "permissionMode": spec.PermissionMode,
		"tools": strings.Join(spec.Tools, ","), "disallowedTools": strings.Join(spec.DisallowedTools, ","), "skills": strings.Join(spec.Skills, ","),
		"memoryScope": spec.MemoryScope, "effort": spec.Effort, "outputSchema": spec.OutputSchema,
		"maxTurns":          unlessZero(strconv.Itoa(spec.MaxTurns)),
		"background":        unlessZero(strconv.FormatBool(spec.Background)),
		"worktreeIsolation": unlessZero(strconv.FormatBool(spec.WorktreeIsolation)),
	}
	var fields []frontmatter.Field
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if texts[key] != "" {
			fields = append(fields, frontmatter.Field{Key: key, Kind: frontmatter.Scalar, Text: texts[key]})
		}
	}
	return describe(fields)
}
