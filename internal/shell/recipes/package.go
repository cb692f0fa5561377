package recipes

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// own marks, in a life cycle, what the package manager does by itself.
const own = ""

// lifeCycles lists the scripts that a package manager's own commands run.
var lifeCycles = map[string][]string{
	"version": {"preversion", own, "version", own, "postversion"},
	"publish": {"prepublishOnly", "prepack", "prepare", "postpack", own, "publish", "postpublish"},
	"pack":    {"prepack", "prepare", own, "postpack"},
	"install": installing, "i": installing, "ci": installing,
}

var installing = []string{"preinstall", own, "install", "postinstall", "prepare"}

// npmShortcuts are the scripts that npm runs without "run". The others run any script so.
var npmShortcuts = map[string]string{"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}

type manifest struct {
	Name    string
	Scripts map[string]string
	// Workspaces is a list of globs, or has one as its "packages".
	Workspaces json.RawMessage

	dir string
}

const maxBrackets = 10_000

func readManifest(dir, text string) manifest {
	m := manifest{dir: dir}
	standard := []byte(text)
	// Bun takes comments and trailing commas. The reader for those has no limit of its own on nesting.
	if strings.Count(text, "[")+strings.Count(text, "{") < maxBrackets {
		standard, _ = hujson.Standardize([]byte(text + "\n"))
	}
	_ = json.Unmarshal(standard, &m) // What is broken has no scripts.
	return m
}

func readPackage(call Call) (plan Plan, found bool) {
	valued := []string{"--prefix", "-C", "--dir", "--cwd", "--workspace", "--filter", "-F", "--loglevel", "--registry", "--tag"}
	if call.Program == "npm" {
		valued = append(valued, "-w")
	}
	a := readArguments(call.Args, valued...)
	if len(a.operands) > 2 && call.Program == "yarn" && a.operands[0] == "workspace" {
		a.options["--workspace"], a.operands = a.operands[1], a.operands[2:]
	}
	dir, text, found := readNearest(call.Dir, "package.json")
	if !found || len(a.operands) == 0 {
		return nil, false
	}
	for _, m := range readManifest(dir, text).chosen(call.Program, a) {
		plan = append(plan, m.plan(call, a)...)
	}
	return plan, plan != nil
}

func (m manifest) plan(call Call, a arguments) (plan Plan) {
	program := call.Program
	name, extra := a.operands[0], slices.Concat(a.operands[1:], a.rest)
	scripts := lifeCycles[name]
	switch {
	case slices.Contains([]string{"run", "run-script", "rum", "urn"}, name) && len(extra) > 0:
		name, extra = extra[0], extra[1:]
	case scripts != nil:
		name = own
	case program == "npm":
		name = npmShortcuts[name]
	case program == "bun" && name == "test":
		return nil
	}
	if program != "npm" && len(a.rest) == 0 {
		// Only npm keeps the flags after a script's name for itself.
		extra = call.Args[slices.Index(call.Args, name)+1:]
	}
	if m.Scripts[name] != "" {
		scripts = []string{"pre" + name, name, "post" + name}
	}
	_, skipsHooks := a.option("--ignore-scripts")
	for _, script := range scripts {
		text := m.Scripts[script]
		switch {
		case script == own:
			plan = append(plan, Step{Dir: m.dir})
		case script == name:
			plan = append(plan, Step{Line: strings.TrimSpace(text + " " + line(extra...)), Dir: m.dir})
		case text != "" && !skipsHooks:
			plan = append(plan, Step{Line: text, Dir: m.dir})
		}
	}
	if !slices.ContainsFunc(plan, func(step Step) bool { return step.Line != "" }) {
		return nil
	}
	return plan
}

// chosen gives the packages that a call's options pick. A filter that is more than a name or a folder picks them all.
func (m manifest) chosen(program string, a arguments) []manifest {
	filter, filters := a.option("--workspace", "--filter", "-F")
	if program == "npm" && !filters {
		filter, filters = a.option("-w")
	}
	if _, all := a.option("--workspaces", "-ws", "--recursive", "-r"); !all && !filters {
		return []manifest{m}
	}
	members := m.members()
	named := slices.DeleteFunc(slices.Clone(members), func(member manifest) bool {
		return !filters || (member.Name != filter && member.dir != paths.Join(m.dir, filter))
	})
	if len(named) > 0 {
		return named
	}
	return members
}

const maxMembers = 200

func (m manifest) members() (members []manifest) {
	var listed struct{ Packages []string }
	if json.Unmarshal(m.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(m.Workspaces, &listed) // Without either form there are none.
	}
	if _, text, found := readFirst(m.dir, "pnpm-workspace.yaml"); found {
		_ = yaml.Unmarshal([]byte(text), &listed) // What is broken lists none.
	}
	for _, pattern := range listed.Packages {
		// A ** would walk every node_modules.
		folders, _ := doublestar.Glob(os.DirFS(m.dir), strings.ReplaceAll(path.Clean(pattern), "**", "*"))
		for _, folder := range folders {
			if file, text, found := readFirst(m.dir, folder+"/package.json"); found && len(members) < maxMembers {
				members = append(members, readManifest(paths.Dir(file), text))
			}
		}
	}
	return members
}
