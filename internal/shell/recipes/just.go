package recipes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

type justRecipe struct {
	parameters []string
	// before and after are its dependencies, each a name and its arguments.
	before, after [][]string
	lines         []string
	staysInFolder bool
}

type justfile struct {
	dir       string
	recipes   map[string]*justRecipe
	aliases   map[string]string
	variables map[string]string
	// modules gives the file of each.
	modules map[string]string
	first   string
	exports bool
	imports int
}

var (
	justHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^@?([\w-]+)((?:"[^"]*"|'[^']*'|\([^)]*\)|[^:"'(])*):([^=].*|$)`)
	})
	justWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\([^)]*\)|\S)+`) })
)

func readJust(call Call) (plan Plan, found bool) {
	a := readArguments(settingsAsAssignments(call.Args), "-f", "--justfile", "-d", "--working-directory", "--shell", "--dotenv-path", "-E")
	if _, lists := a.option("-l", "--list", "--summary", "-s", "--show", "--dump", "--evaluate", "--fmt"); lists {
		return nil, false
	}
	again := []string{call.Program}
	dir, text, found := readNearest(call.Cwd, "justfile", "Justfile", ".justfile", "JUSTFILE")
	if name, chosen := a.option("-f", "--justfile"); chosen {
		var file string
		file, text, found = readFirst(call.Cwd, name)
		dir, again = paths.Dir(file), append(again, "-f", file)
	}
	if !found {
		return nil, false
	}
	j := &justfile{dir: dir, recipes: map[string]*justRecipe{}, aliases: map[string]string{}, variables: map[string]string{}, modules: map[string]string{}}
	j.read(dir, text)
	words := slices.Concat(a.operands, a.rest)
	for len(words) > 0 && strings.Contains(words[0], "=") {
		name, value, _ := strings.Cut(words[0], "=")
		j.variables[name], again, words = value, append(again, words[0]), words[1:]
	}
	if len(words) == 0 {
		words = []string{j.first}
	}
	name := cmp.Or(j.aliases[words[0]], words[0])
	if module, inside, _ := strings.Cut(name, "::"); j.modules[module] != "" {
		inner := slices.Concat([]string{call.Program, "-f", j.modules[module]}, strings.Fields(inside), words[1:])
		return Plan{{Line: line(inner...), Dir: call.Cwd}}, true
	}
	recipe := j.recipes[name]
	if recipe == nil {
		return nil, false
	}
	values, rest := recipe.bind(words[1:])
	calling := func(words []string) Step {
		return Step{Line: line(slices.Concat(again, words)...), Dir: call.Cwd}
	}
	for _, dependency := range recipe.before {
		plan = append(plan, calling(dependency))
	}
	plan = append(plan, j.steps(recipe, values, call.Cwd)...)
	for _, dependency := range recipe.after {
		plan = append(plan, calling(dependency))
	}
	if len(rest) > 0 {
		plan = append(plan, calling(rest))
	}
	return plan, true
}

// settingsAsAssignments rewrites each --set NAME VALUE as NAME=VALUE.
func settingsAsAssignments(words []string) (rewritten []string) {
	for len(words) > 0 {
		word, taken := words[0], 1
		if word == "--set" && len(words) > 2 {
			word, taken = words[1]+"="+words[2], 3
		}
		rewritten, words = append(rewritten, word), words[taken:]
	}
	return rewritten
}

// bind gives the parameters' values, and the words that name further recipes.
func (r *justRecipe) bind(words []string) (values map[string]string, rest []string) {
	values = map[string]string{}
	for _, parameter := range r.parameters {
		name, fallback, _ := strings.Cut(strings.TrimLeft(parameter, "$+*"), "=")
		taken := min(1, len(words))
		if parameter[0] == '+' || parameter[0] == '*' {
			taken = len(words)
		}
		values[name] = strings.Join(words[:taken], " ")
		if taken == 0 && fallback != "" {
			values[name] = justText(fallback)
		}
		words = words[taken:]
	}
	return values, words
}

// justText reads an expression that is one string.
func justText(expression string) string {
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(expression, quote) == 2 && strings.HasPrefix(expression, quote) && strings.HasSuffix(expression, quote) {
			return strings.Trim(expression, quote)
		}
	}
	return unknown
}

func (j *justfile) steps(recipe *justRecipe, values map[string]string, cwd string) (steps Plan) {
	step := Step{Dir: j.dir, AltersEnvironment: j.exports}
	if recipe.staysInFolder {
		step.Dir = cwd
	}
	if len(recipe.lines) > 0 && strings.HasPrefix(recipe.lines[0], "#!") {
		// A script in another language is only known to run.
		if strings.Contains(recipe.lines[0], "sh") {
			step.Line = fill(strings.Join(recipe.lines, "\n"), values, j.variables)
		}
		return Plan{step}
	}
	for _, text := range recipe.lines {
		command := strings.TrimLeft(text, "@-")
		step.Line, step.MayFail = fill(command, values, j.variables), strings.Contains(text[:len(text)-len(command)], "-")
		if step.Line != "" {
			steps = append(steps, step)
		}
	}
	return steps
}

func (j *justfile) read(dir, text string) {
	var open *justRecipe
	staysInFolder := false
	for text := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		trimmed := strings.TrimSpace(text)
		switch {
		case trimmed == "" || text[0] == '#':
		case text[0] == ' ' || text[0] == '\t':
			if open != nil {
				open.lines = append(open.lines, trimmed)
			}
		case text[0] == '[':
			staysInFolder = staysInFolder || strings.Contains(text, "no-cd")
		default:
			open = j.readItem(dir, trimmed)
			if open != nil {
				open.staysInFolder = staysInFolder
			}
			staysInFolder = false
		}
	}
}

// readItem gives the recipe that a line starts, if it does.
func (j *justfile) readItem(dir, text string) *justRecipe {
	keyword, rest, _ := strings.Cut(text, " ")
	j.exports = j.exports || keyword == "export" || (keyword == "set" && (strings.HasPrefix(rest, "export") || strings.HasPrefix(rest, "dotenv")))
	if match := justHeader().FindStringSubmatch(text); match != nil {
		needs, _, _ := strings.Cut(match[3], "#")
		before, after, _ := strings.Cut(needs, "&&")
		recipe := &justRecipe{parameters: justWord().FindAllString(match[2], -1), before: dependencies(before), after: dependencies(after)}
		j.recipes[match[1]], j.first = recipe, cmp.Or(j.first, match[1])
		return recipe
	}
	names, value, assigns := strings.Cut(text, ":=")
	words := strings.Fields(names)
	switch {
	case strings.TrimSuffix(keyword, "?") == "import" && j.imports < maxIncludes:
		j.imports++
		if file, imported, found := readFirst(dir, justText(rest)); found {
			j.read(paths.Dir(file), imported)
		}
	case strings.TrimSuffix(keyword, "?") == "mod" && !assigns:
		j.addModule(dir, rest)
	case !assigns || len(words) == 0:
	case keyword == "alias":
		j.aliases[words[len(words)-1]] = strings.TrimSpace(value)
	default:
		j.variables[words[len(words)-1]] = justText(strings.TrimSpace(value))
	}
	return nil
}

// addModule takes what follows `mod`: a name, and perhaps a file or a folder.
func (j *justfile) addModule(dir, text string) {
	name, given, _ := strings.Cut(strings.TrimSpace(text), " ")
	file, folder := name+".just", name
	if place := justText(strings.TrimSpace(given)); place != unknown {
		file, folder = place, place
	}
	if path, _, found := readFirst(dir, file, folder+"/mod.just", folder+"/justfile", folder+"/Justfile", folder+"/.justfile"); found {
		j.modules[name] = path
	}
}

func dependencies(text string) (all [][]string) {
	for _, dependency := range justWord().FindAllString(text, -1) {
		words := justWord().FindAllString(strings.Trim(dependency, "()"), -1)
		for i := 1; i < len(words); i++ {
			words[i] = justText(words[i])
		}
		if len(words) > 0 {
			all = append(all, words)
		}
	}
	return all
}
