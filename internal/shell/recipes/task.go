package recipes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

type taskfile struct {
	Tasks    map[string]taskEntry
	Includes map[string]taskInclude
	Vars     map[string]yaml.Node
	Env      map[string]yaml.Node
}

type taskInclude struct {
	Taskfile, Dir string
	// Flatten gives its tasks no namespace.
	Flatten bool
}

// UnmarshalYAML also takes the short form, a path.
func (i *taskInclude) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		i.Taskfile = node.Value
		return nil
	}
	type fields taskInclude
	return node.Decode((*fields)(i))
}

type taskEntry struct {
	Cmds, Deps []taskCommand
	Cmd        *taskCommand
	Dir        string
	Aliases    []string
	Vars, Env  map[string]yaml.Node
	// With Sources or Status, Task skips one that is up to date.
	Sources, Status []yaml.Node
	IgnoreError     bool `yaml:"ignore_error"`
}

// UnmarshalYAML also takes the short forms, a command or a list of them.
func (t *taskEntry) UnmarshalYAML(node *yaml.Node) error {
	switch node.Kind {
	case yaml.ScalarNode:
		return node.Decode(&t.Cmd)
	case yaml.SequenceNode:
		return node.Decode(&t.Cmds)
	}
	type fields taskEntry
	return node.Decode((*fields)(t))
}

type taskCommand struct {
	Cmd, Task   string
	Defer       *taskCommand
	Vars        map[string]yaml.Node
	IgnoreError bool `yaml:"ignore_error"`
}

// UnmarshalYAML also takes the short form, the command or a dependency's name alone.
func (c *taskCommand) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		c.Cmd = node.Value
		return nil
	}
	type fields taskCommand
	return node.Decode((*fields)(c))
}

var taskfileNames = strings.Fields("Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml taskfile.dist.yml Taskfile.dist.yaml taskfile.dist.yaml")

func decodeTaskfile(text string) (file taskfile) {
	_ = yaml.Unmarshal([]byte(text), &file) // What fits is kept.
	return file
}

// readTaskfileAt takes a file, or a folder that holds one.
func readTaskfileAt(dir, name string) (file, text string, found bool) {
	if place := paths.Join(dir, name); paths.IsDir(place) {
		return readFirst(place, taskfileNames...)
	}
	return readFirst(dir, name)
}

func readTask(call Call) (plan Plan, found bool) {
	a := readArguments(call.Args, "-d", "--dir", "-t", "--taskfile", "-o", "--output", "-C", "--concurrency")
	if _, lists := a.option("-l", "--list", "-a", "--list-all", "--summary", "--status"); lists {
		return nil, false
	}
	given, assignments := a.cutAssignments()
	given["CLI_ARGS"] = line(a.rest...)
	again := append([]string{call.Program}, assignments...)
	dir, text, found := readNearest(call.Dir, taskfileNames...)
	if name, chosen := a.option("-t", "--taskfile"); chosen {
		var file string
		file, text, found = readTaskfileAt(call.Dir, name)
		dir, again = paths.Dir(file), append(again, "-t", file)
	}
	if !found {
		return nil, false
	}
	calling := func(words ...string) Step {
		return Step{Line: line(slices.Concat(again, words)...), Dir: dir}
	}
	if len(a.operands) > 1 {
		for _, name := range a.operands {
			plan = append(plan, calling(name))
		}
		return plan, true
	}
	t, found := new(taskFinder).find(foundTask{file: decodeTaskfile(text), dir: dir}, dir, cmp.Or(append(a.operands, "default")...))
	if !found {
		return nil, false
	}
	return t.plan(given, calling), true
}

// foundTask is a task with the file that has it.
type foundTask struct {
	taskEntry
	file           taskfile
	dir, namespace string
}

// taskFinder looks through a Taskfile and its includes, and counts those.
type taskFinder struct{ includes int }

// find is given a foundTask without its entry, and the folder of its file.
func (f *taskFinder) find(in foundTask, folder, name string) (foundTask, bool) {
	for _, own := range slices.Sorted(maps.Keys(in.file.Tasks)) {
		if own == name || slices.Contains(in.file.Tasks[own].Aliases, name) {
			in.taskEntry = in.file.Tasks[own]
			return in, true
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(in.file.Includes)) {
		include, prefix := in.file.Includes[namespace], namespace+":"
		if include.Flatten {
			prefix = ""
		}
		rest, isInside := strings.CutPrefix(name, prefix)
		if !isInside || include.Taskfile == "" || f.includes == maxIncludes {
			continue
		}
		f.includes++
		path, text, _ := readTaskfileAt(folder, include.Taskfile) // One that is absent has no tasks.
		included := foundTask{file: decodeTaskfile(text), dir: paths.Join(in.dir, include.Dir), namespace: in.namespace + prefix}
		if t, found := f.find(included, paths.Dir(path), rest); found {
			return t, true
		}
	}
	return foundTask{}, false
}

func textsOf(variables map[string]yaml.Node) map[string]string {
	texts := map[string]string{}
	for name, node := range variables {
		if node.Kind == yaml.ScalarNode {
			texts[name] = node.Value
		}
	}
	return texts
}

func (t foundTask) plan(given map[string]string, calling func(...string) Step) (plan Plan) {
	scopes := []map[string]string{textsOf(t.Vars), given, textsOf(t.file.Vars)}
	stepOf := func(command taskCommand) Step {
		step := Step{Line: fill(command.Cmd, scopes...), Dir: paths.Join(t.dir, fill(t.Dir, scopes...)), AltersEnvironment: len(t.Env)+len(t.file.Env) > 0}
		var handed []string
		for name, value := range textsOf(command.Vars) {
			handed = append(handed, name+"="+fill(value, scopes...))
		}
		slices.Sort(handed)
		if name, fromTop := strings.CutPrefix(command.Task, ":"); fromTop {
			step = calling(append(handed, name)...)
		} else if name != "" {
			step = calling(append(handed, t.namespace+name)...)
		}
		step.MayFail = command.IgnoreError || t.IgnoreError
		return step
	}
	for i, dependency := range t.Deps {
		step := stepOf(taskCommand{Task: cmp.Or(dependency.Task, dependency.Cmd), Vars: dependency.Vars})
		step.Beside = i > 0
		plan = append(plan, step)
	}
	if t.Cmd != nil {
		t.Cmds = append(t.Cmds, *t.Cmd)
	}
	for _, command := range t.Cmds {
		// What is deferred runs whether or not the rest succeeds, so nothing after it guards it.
		step := stepOf(*cmp.Or(command.Defer, &command))
		step.Optional = len(t.Sources)+len(t.Status) > 0 || command.Defer != nil
		plan = append(plan, step)
	}
	return plan
}
