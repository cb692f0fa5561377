package cli

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skillgate-dev/skillgate/internal/author/starter"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const noRule = "There is no rule here for a check, so no push or finish waits for one. Add one to .skillgate/policy.json, such as " +
	`{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "YOUR CHECK", "unchanged": ["**"]}]}`

// lacksRules is false where a layer does not load, which is a problem of its own.
func lacksRules(environment core.Environment, root string) bool {
	for _, location := range environment.Locations(root) {
		source, err := location.Read()
		if err != nil {
			return false
		}
		for name, content := range source {
			if strings.HasSuffix(name, ".rego") || (name == policy.FileName && mayHaveRules(content)) {
				return false
			}
		}
	}
	return true
}

func mayHaveRules(content []byte) bool {
	parsed, _ := policy.Parse(content, "", "")
	return parsed == nil || len(parsed.OwnRules())+parsed.ActionCount > 0
}

// printStarter says what a new policy will do, and which of the changed files belong in git.
func printStarter(c *cli.Context, target hosts.Target, written starter.Written, changed []string) {
	if target.User {
		return
	}
	if lacksRules(core.Environment{Variables: target.Variables}, target.Root) {
		fmt.Fprintln(terminal.SafeWriter(c.App.ErrWriter), noRule)
	}
	if c.Bool("json") {
		return
	}
	out := textOut(c)
	if len(written.Effects) > 0 {
		fmt.Fprintln(out, "The new policy:\n  "+strings.Join(written.Effects, "\n  "))
	}
	var shared []string
	for _, file := range changed {
		rel, inside := paths.Rel(target.Root, filepath.ToSlash(file))
		if inside && !isPrivate(rel) {
			shared = append(shared, rel)
		}
	}
	if shared != nil {
		fmt.Fprintf(out, "Commit %s, so that every clone and worktree has the same rules.\n", strings.Join(shared, ", "))
	}
}

func isPrivate(file string) bool {
	return strings.HasPrefix(file, ".git/") || slices.ContainsFunc(places.Hosts, func(host places.Host) bool {
		return file == path.Join(host.Folder, host.PrivateSettings)
	})
}
