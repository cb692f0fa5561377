package recipes

import (
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

var (
	miseFiles       = strings.Fields("mise.local.toml .mise.local.toml mise.toml .mise.toml mise/config.toml .mise/config.toml .config/mise.toml .config/mise/config.toml")
	miseTaskFolders = strings.Fields("mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks")
	// miseCommands are mise's own, which outrank a task of that name.
	miseCommands = strings.Fields("exec x install i use u ls list tasks t set settings trust env which where upgrade up watch w doctor activate fmt generate")
)

type miseFile struct {
	Tasks map[string]toml.Primitive
	Vars  map[string]toml.Primitive
	Env   map[string]toml.Primitive
}

type miseTask struct {
	Run, Alias, Depends texts
	DependsPost         texts `toml:"depends_post"`
	Dir, File           string
	Env                 map[string]toml.Primitive
	// With Sources, mise skips one that is up to date.
	Sources texts
}

// texts is written as a list or as its one entry. An entry { task = "x" } is a call of that task.
type texts []string

// UnmarshalTOML is given what the decoder has made of the value.
func (t *texts) UnmarshalTOML(value any) error {
	switch v := value.(type) {
	case string:
		*t = append(*t, v)
	case []any:
		for _, entry := range v {
			_ = t.UnmarshalTOML(entry) // It has no error.
		}
	case map[string]any:
		if name, isCall := v["task"].(string); isCall {
			*t = append(*t, "mise run "+name)
		}
	}
	return nil
}

func readMise(call Call) (plan Plan, found bool) {
	a := readArguments(call.Args, "-C", "--cd", "-E", "--env", "-j", "--jobs", "-o", "--output")
	words := slices.Concat(a.operands, a.rest)
	switch {
	case len(words) > 1 && words[0] == "tasks" && words[1] == "run":
		words = words[2:]
	case len(words) > 0 && (words[0] == "run" || words[0] == "r"):
		words = words[1:]
	case len(words) == 0 || slices.Contains(miseCommands, words[0]):
		return nil, false
	}
	if separator := slices.Index(words, ":::"); separator >= 0 {
		for _, part := range [][]string{words[:separator], words[separator+1:]} {
			plan = append(plan, Step{Line: "mise run " + line(part...), Dir: call.Dir, MayFail: true})
		}
		return plan, true
	}
	if len(words) == 0 {
		words = []string{"default"}
	}
	for dir := call.Dir; ; dir = paths.Dir(dir) {
		if plan, found := misePlan(dir, words[0], words[1:]); found || dir == paths.Dir(dir) {
			return plan, found
		}
	}
}

func misePlan(dir, name string, extra []string) (Plan, bool) {
	for _, candidate := range miseFiles {
		_, text, _ := readFirst(dir, candidate)
		var file miseFile
		meta, _ := toml.Decode(text, &file) // What is broken has no tasks.
		variables := map[string]string{"config_root": dir}
		for name, value := range file.Vars {
			var text string
			if meta.PrimitiveDecode(value, &text) == nil {
				variables["vars."+name] = text
			}
		}
		names := slices.Sorted(maps.Keys(file.Tasks))
		if picked := fitting(name, names); picked != nil && !slices.Contains(names, name) {
			return miseTask{Depends: picked}.plan(dir, nil, nil, false), true
		}
		for _, own := range names {
			value := file.Tasks[own]
			var task miseTask
			if meta.PrimitiveDecode(value, &task) != nil {
				_ = meta.PrimitiveDecode(value, &task.Run) // The short form is the command alone.
			}
			if own == name || slices.Contains(task.Alias, name) {
				return task.plan(dir, variables, extra, len(file.Env) > 0), true
			}
		}
	}
	for _, folder := range miseTaskFolders {
		if file, text, found := readFirst(dir, folder+"/"+strings.ReplaceAll(name, ":", "/")); found {
			task := miseTask{File: file}
			for header := range strings.Lines(text) {
				if setting, isHeader := strings.CutPrefix(header, "#MISE "); isHeader {
					_, _ = toml.Decode(setting, &task) // What is broken sets nothing.
				}
			}
			return task.plan(dir, nil, extra, false), true
		}
	}
	return nil, false
}

func (t miseTask) plan(dir string, variables map[string]string, extra []string, setsEnvironment bool) (plan Plan) {
	for i, dependency := range t.Depends {
		plan = append(plan, Step{Line: "mise run " + dependency, Dir: dir, Beside: i > 0})
	}
	if t.File != "" {
		t.Run = append(t.Run, line(paths.Join(dir, t.File)))
	}
	for i, text := range t.Run {
		if i == len(t.Run)-1 {
			text = strings.TrimSpace(text) + " " + line(extra...)
		}
		plan = append(plan, Step{
			Line: fill(text, variables), Dir: paths.Join(dir, fill(t.Dir, variables)),
			Optional: len(t.Sources) > 0, AltersEnvironment: setsEnvironment || len(t.Env) > 0,
		})
	}
	for _, dependency := range t.DependsPost {
		plan = append(plan, Step{Line: "mise run " + dependency, Dir: dir})
	}
	return plan
}
