// Package starter writes a project's first policy.
package starter

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/schema"
)

// schemaName is the file beside the policy from which editors complete it, offline.
const schemaName = "policy.schema.json"

// Write gives the project at root a policy unless it has one, and lists the files that it wrote.
func Write(root string) ([]string, error) {
	path, schemaPath := filepath.Join(root, policy.FolderName, policy.FileName), filepath.Join(root, policy.FolderName, schemaName)
	if paths.Exists(path) {
		return nil, nil
	}
	source, err := schema.Source(schema.Policy)
	if err == nil {
		err = textfile.Replace(schemaPath, append(source, '\n'), 0o644)
	}
	if err == nil {
		err = textfile.Replace(path, []byte(render(project(root).checks())), 0o644)
	}
	if err != nil {
		return nil, err
	}
	return []string{path, schemaPath}, nil
}

const policyText = `{
  "$schema": "./%s",
  "version": 2,
  "rules": [%s]
}
`

const rulesText = `
    {
      "id": "tested",
      "when": {"command": ["git push"]},
      "require": [
%[1]s
      ]
    },
    {
      "id": "tested-at-finish",
      "effect": "warn",
      "when": {"finish": %[2]s},
      "require": [
%[1]s
      ]
    }
  `

// render lays the policy out by hand, which keeps it short enough to read at a glance.
func render(checks []check) string {
	if len(checks) == 0 {
		return fmt.Sprintf(policyText, schemaName, "")
	}
	var requirements, sources []string
	for _, c := range checks {
		passed := quoted(c.commands[0])
		if len(c.commands) > 1 {
			passed = list(c.commands)
		}
		requirements = append(requirements, fmt.Sprintf(`        {"passed": %s, "unchanged": %s}`, passed, list(c.sources)))
		sources = append(sources, c.sources...)
	}
	return fmt.Sprintf(policyText, schemaName, fmt.Sprintf(rulesText, strings.Join(requirements, ",\n"), list(sources)))
}

func list(items []string) string {
	encoded := make([]string, len(items))
	for i, item := range items {
		encoded[i] = quoted(item)
	}
	return "[" + strings.Join(encoded, ", ") + "]"
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // Text always encodes.
	return string(encoded)
}
