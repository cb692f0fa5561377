package starter

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

type packageFile struct {
	PackageManager string
	Scripts        map[string]string
	// Workspaces is a list of globs, or an object with such a list as "packages".
	Workspaces json.RawMessage
}

func (p project) readPackage(dir string) (file packageFile) {
	_ = json.Unmarshal([]byte(p.text(path.Join(dir, "package.json"))), &file) // What cannot be read has no scripts.
	return file
}

// defines leaves out the test script of `npm init`, which only fails.
func (f packageFile) defines(script string) bool {
	return f.Scripts[script] != "" && !strings.Contains(f.Scripts[script], "no test specified")
}

func (f packageFile) script(name string) (text string, found bool) {
	return f.Scripts[name], f.defines(name)
}

func (p project) node() check {
	if !p.has("package.json") {
		return nil
	}
	root := p.readPackage(".")
	manager := p.packageManager(root)
	if script := testTask(root.script); script != "" {
		return scriptCommands(manager, script)
	}
	members := p.members(root)
	script := testTask(func(name string) (texts string, found bool) {
		for _, member := range members {
			texts += member.Scripts[name] + "\n"
			found = found || member.defines(name)
		}
		return texts, found
	})
	if script == "" {
		return nil
	}
	return p.workspaceCommands(manager, script)
}

func (p project) packageManager(root packageFile) string {
	switch name, _, _ := strings.Cut(root.PackageManager, "@"); {
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name):
		return name
	case p.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case p.has("yarn.lock", ".yarnrc.yml"):
		return "yarn"
	case p.has("bun.lock", "bun.lockb"):
		return "bun"
	}
	return "npm"
}

// scriptCommands adds the short form only where it runs the script: `yarn check` and `bun test` are commands of their own.
func scriptCommands(manager, script string) []string {
	long := manager + " run " + script
	if manager == "pnpm" || (script == "test" && manager != "bun") {
		return []string{manager + " " + script, long}
	}
	return []string{long}
}

func (p project) workspaceCommands(manager, script string) []string {
	switch {
	case manager == "pnpm":
		return []string{"pnpm -r " + script, "pnpm -r run " + script}
	case manager == "yarn" && p.has(".yarnrc.yml"):
		return []string{"yarn workspaces foreach -A run " + script}
	case manager == "yarn":
		return []string{"yarn workspaces run " + script}
	case manager == "bun":
		return []string{"bun run --filter '*' " + script}
	}
	return []string{"npm run " + script + " --workspaces --if-present"}
}

func (p project) members(root packageFile) (members []packageFile) {
	var workspace struct{ Packages []string }
	// Each of the three forms is tried, and those that do not fit leave the list as it is.
	_ = json.Unmarshal(root.Workspaces, &workspace.Packages)
	_ = json.Unmarshal(root.Workspaces, &workspace)
	_ = yaml.Unmarshal([]byte(p.text("pnpm-workspace.yaml")), &workspace)
	for _, pattern := range workspace.Packages {
		files, _ := doublestar.Glob(os.DirFS(string(p)), path.Join(pattern, "package.json"), doublestar.WithNoFollow())
		for _, file := range files {
			if !strings.Contains(file, "node_modules/") {
				members = append(members, p.readPackage(path.Dir(file)))
			}
		}
	}
	return members
}
