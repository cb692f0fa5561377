// Package starter writes a project's first policy. It reads the project's files as text, and runs nothing.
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

// Written is what Write did; the zero value where there was a policy already.
type Written struct {
	Files []string
	// Effects say what the policy will do, a sentence each.
	Effects []string
}

// Write gives the project at root a policy unless it has one.
func Write(root string) (Written, error) {
	path := filepath.Join(root, policy.FolderName, policy.FileName)
	if paths.Exists(path) {
		return Written{}, nil
	}
	source, err := schema.Source(schema.Policy)
	if err != nil {
		return Written{}, err
	}
	schemaPath := filepath.Join(root, policy.FolderName, schemaName)
	err = textfile.Replace(schemaPath, append(source, '\n'), 0o644)
	if err != nil {
		return Written{}, err
	}
	checks := project(root).checks()
	err = textfile.Replace(path, []byte(render(checks, project(root).unbound())), 0o644)
	if err != nil {
		return Written{}, err
	}
	return Written{Files: []string{path, schemaPath}, Effects: effects(checks)}, nil
}

func effects(checks []check) (sentences []string) {
	var commands []string
	for _, c := range checks {
		commands = append(commands, "`"+c[0]+"`")
	}
	if commands != nil {
		sentences = []string{
			"It denies `git push` until what is pushed has passed " + strings.Join(commands, " and ") + ".",
			"It warns when the agent finishes with changes that have not passed.",
			"A check must run again after a change to any file, except documents, the agents' own settings and what git ignores.",
		}
	}
	return append(sentences,
		"It warns when an answer says that tests, a build or a lint pass, and no run shows that.",
		"It asks before git discards work or forces a push, and before a test or a check is weakened. It denies skipping git's hooks.",
	)
}

const policyText = `{
  "$schema": "./%s",
  "version": 2,
  "use": ["git-safety", "honest-checks"],
  "answers": {"mode": "warn", "checks": ["claim"]},
  "rules": [%s]
}
`

const rulesText = `
    {
      "id": "tested",
      "when": {"command": ["git push"]},
      "require": [%[1]s]
    },
    {
      "id": "tested-at-finish",
      "effect": "warn",
      "when": {"finish": ["**"]},
      "require": [%[1]s]
    }
  `

const requirementText = `{
        "passed": %s,
        "unchanged": ["**"],
        "except": [
          %s
        ]
      }`

// render lays the policy out by hand, which keeps it short enough to read at a glance.
func render(checks []check, unbound []string) string {
	if len(checks) == 0 {
		return fmt.Sprintf(policyText, schemaName, "")
	}
	var requirements []string
	for _, c := range checks {
		passed := quoted(c, ", ")
		if len(c) > 1 {
			passed = "[" + passed + "]"
		}
		requirements = append(requirements, fmt.Sprintf(requirementText, passed, quoted(unbound, ",\n          ")))
	}
	return fmt.Sprintf(policyText, schemaName, fmt.Sprintf(rulesText, strings.Join(requirements, ", ")))
}

func quoted(items []string, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		encoded, _ := json.Marshal(item) // Text always encodes.
		texts[i] = string(encoded)
	}
	return strings.Join(texts, separator)
}
