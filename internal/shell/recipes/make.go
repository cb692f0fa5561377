package recipes

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// makefile is what the text of one says. Both branches of a conditional count, and no function is evaluated.
type makefile struct {
	dir       string
	variables map[string]string
	// given are the variables of the command line, which outrank the file's.
	given map[string]string
	rules map[string]*makeRule
	// patterns are the targets with a %, in order.
	patterns []string
	first    string
	exports  bool
	includes int
	// settings is the text of the included files that are no makefiles by their names.
	settings string
	// budget and depth bound the work of expanding variables that refer to each other.
	budget, depth int
}

type makeRule struct {
	needs []string
	lines []makeLine
}

type makeLine struct {
	text          string
	isConditional bool
}

const (
	maxIncludes   = 50
	maxExpansions = 20_000
	maxDepth      = 50
)

func readMake(call Call) (plan Plan, found bool) {
	a := readArguments(call.Args, "-C", "--directory", "-f", "--file", "--makefile", "-I", "-o", "-W")
	given, assignments := a.cutAssignments()
	names, again := []string{"GNUmakefile", "makefile", "Makefile"}, []string{call.Program}
	if file, chosen := a.option("-f", "--file", "--makefile"); chosen {
		names, again = []string{file}, append(again, "-f", file)
	}
	_, text, found := readFirst(call.Dir, names...)
	if !found {
		return nil, false
	}
	m := &makefile{
		dir: call.Dir, given: given, exports: len(given) > 0, rules: map[string]*makeRule{}, budget: maxExpansions,
		variables: map[string]string{"MAKE": call.Program, "CURDIR": call.Dir, "RM": "rm -f"},
	}
	m.read(text)
	// A number is the value of -j.
	goals := slices.DeleteFunc(a.operands, func(goal string) bool { return strings.Trim(goal, "0123456789") == "" })
	if len(goals) == 0 {
		goals = []string{cmp.Or(m.expand(m.variables[".DEFAULT_GOAL"], nil), m.first)}
	}
	// With these a step runs though another has failed, or before that has ended.
	carriesOn := m.rules[".IGNORE"] != nil || slices.ContainsFunc(call.Args, carryOnOption().MatchString)
	calling := func(target string) Step {
		return Step{Line: line(slices.Concat(again, assignments, []string{target})...), Dir: m.dir, MayFail: carriesOn, Optional: !m.alwaysRuns(target)}
	}
	if len(goals) > 1 {
		for _, goal := range goals {
			plan = append(plan, calling(goal))
		}
		return plan, true
	}
	rule, stem := m.ruleFor(goals[0])
	if rule == nil {
		return nil, false
	}
	automatic := map[string]string{"@": goals[0], "*": stem, "^": strings.Join(rule.needs, " ")}
	for _, need := range rule.needs {
		need = strings.Replace(need, "%", stem, 1)
		automatic["<"] = cmp.Or(automatic["<"], need)
		if needed, _ := m.ruleFor(need); needed != nil && (m.rules[need] != nil || !paths.Exists(paths.Join(m.dir, need))) {
			plan = append(plan, calling(need))
		}
	}
	plan = append(plan, m.steps(rule, automatic, carriesOn)...)
	if len(plan) > 0 {
		plan[0].Settings = m.settings
	}
	return plan, true
}

var carryOnOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(-[a-zA-Z]*[ikj]|--(ignore-errors|keep-going|jobs))`)
})

func (m *makefile) steps(rule *makeRule, automatic map[string]string, carriesOn bool) (steps Plan) {
	for _, written := range rule.lines {
		// A variable that was made with define may hold several lines.
		for text := range strings.SplitSeq(m.expand(written.text, automatic), "\n") {
			command := strings.TrimLeft(text, "@-+ \t")
			mayFail := carriesOn || strings.Contains(text[:len(text)-len(command)], "-")
			switch {
			case command == "":
			case m.rules[".ONESHELL"] != nil && len(steps) > 0:
				steps[0].Line += "\n" + command
			default:
				steps = append(steps, Step{Line: command, Dir: m.dir, MayFail: mayFail, Optional: written.isConditional, AltersEnvironment: m.exports})
			}
		}
	}
	return steps
}

// alwaysRuns is false for a file that may be up to date.
func (m *makefile) alwaysRuns(target string) bool {
	phony := m.rules[".PHONY"]
	return (phony != nil && slices.Contains(phony.needs, target)) || !paths.Exists(paths.Join(m.dir, target))
}

func (m *makefile) ruleFor(target string) (rule *makeRule, stem string) {
	if rule := m.rules[target]; rule != nil {
		return rule, ""
	}
	for _, pattern := range m.patterns {
		before, after, _ := strings.Cut(pattern, "%")
		stem, starts := strings.CutPrefix(target, before)
		if stem, ends := strings.CutSuffix(stem, after); starts && ends {
			return m.rules[pattern], stem
		}
	}
	return nil, ""
}

var makeAssignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:export|override)\s+)*([^\s:=?+!#]+)\s*(:{1,3}=|[?+!]?=)\s*(.*)$`)
})

func (m *makefile) read(text string) {
	var open []*makeRule
	depth := 0
	lines := strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
	for i := 0; i < len(lines); i++ {
		if recipe, isRecipe := strings.CutPrefix(lines[i], "\t"); isRecipe && open != nil {
			addLine(open, makeLine{recipe, depth > 0})
			continue
		}
		statement, _, _ := strings.Cut(lines[i], "#")
		statement = strings.TrimSpace(statement)
		keyword, rest, _ := strings.Cut(statement, " ")
		m.exports = m.exports || keyword == "export" || strings.Contains(statement, ": export ") || strings.HasPrefix(keyword, ".EXPORT_ALL")
		switch keyword {
		case "", "else":
		case "ifeq", "ifneq", "ifdef", "ifndef":
			depth++
		case "endif":
			depth--
		case "define":
			length := max(0, slices.IndexFunc(lines[i+1:], func(text string) bool { return strings.TrimSpace(text) == "endef" }))
			m.variables[strings.TrimRight(rest, " :?+=")] = strings.Join(lines[i+1:i+1+length], "\n")
			i += length + 1
		case "include", "-include", "sinclude":
			m.include(rest)
		default:
			open = m.readStatement(statement, depth > 0)
		}
	}
}

func addLine(rules []*makeRule, written makeLine) {
	for _, rule := range rules {
		rule.lines = append(rule.lines, written)
	}
}

var makefileName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)makefile|\.(mk|make?|d)$`) })

func (m *makefile) include(names string) {
	for name := range strings.FieldsSeq(m.expand(names, nil)) {
		files, _ := filepath.Glob(paths.Join(m.dir, name)) // A broken pattern names none.
		for _, file := range files {
			m.includes++
			if _, text, found := readFirst(m.dir, file); found && m.includes <= maxIncludes {
				m.read(text)
				if !makefileName().MatchString(filepath.Base(file)) && len(m.settings) < maxFileBytes {
					m.settings += text + "\n"
				}
			}
		}
	}
}

// readStatement takes an assignment or a rule, and gives the rules that the next recipe lines belong to.
func (m *makefile) readStatement(statement string, isConditional bool) (open []*makeRule) {
	if match := makeAssignment().FindStringSubmatch(statement); match != nil {
		m.assign(match[1], match[2], match[3])
		return nil
	}
	head, recipe, hasRecipe := strings.Cut(statement, ";")
	targets, needs, isRule := strings.Cut(m.expand(head, nil), ":")
	// With an equals sign it sets a variable for the target.
	if !isRule || strings.Contains(needs, "=") {
		return nil
	}
	for target := range strings.FieldsSeq(targets) {
		if m.rules[target] == nil {
			m.rules[target] = &makeRule{}
		}
		m.rules[target].needs = append(m.rules[target].needs, strings.Fields(strings.NewReplacer(":", " ", "|", " ").Replace(needs))...)
		open = append(open, m.rules[target])
		if strings.Contains(target, "%") {
			m.patterns = append(m.patterns, target)
		} else if target[0] != '.' {
			m.first = cmp.Or(m.first, target)
		}
	}
	if hasRecipe {
		addLine(open, makeLine{recipe, isConditional})
	}
	return open
}

func (m *makefile) assign(name, operator, value string) {
	earlier, isSet := m.variables[name]
	switch {
	case operator == "?=" && isSet:
	case operator == "+=":
		m.variables[name] = strings.TrimSpace(earlier + " " + value)
	case operator == "!=":
		m.variables[name] = "$" + unknown
	case operator[0] == ':':
		m.variables[name] = strings.ReplaceAll(m.expand(value, nil), "$", "$$")
	default:
		m.variables[name] = value
	}
}

// expand replaces each reference. automatic holds a recipe's own variables, such as @.
func (m *makefile) expand(text string, automatic map[string]string) string {
	if m.depth == maxDepth {
		return unknown
	}
	m.depth++
	defer func() { m.depth-- }()
	var expanded strings.Builder
	for {
		before, reference, found := strings.Cut(text, "$")
		expanded.WriteString(before)
		if !found || reference == "" || expanded.Len() > maxFileBytes {
			return expanded.String()
		}
		var name string
		name, text = cutReference(reference)
		expanded.WriteString(m.value(name, automatic))
	}
}

// cutReference takes what follows a $: one character, or brackets with all that they hold.
func cutReference(text string) (name, rest string) {
	closing, opens := map[byte]byte{'(': ')', '{': '}'}[text[0]]
	if !opens {
		return text[:1], text[1:]
	}
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			return text[1:i], text[i+1:]
		}
	}
	return text, ""
}

func (m *makefile) value(name string, automatic map[string]string) string {
	m.budget--
	if name == "$" {
		return "$"
	}
	if value, known := automatic[name]; known {
		return value
	}
	// Outside a recipe the result may name targets, which a command's text must not.
	if command, isShell := strings.CutPrefix(name, "shell "); isShell && automatic != nil && m.budget > 0 {
		return "$(" + m.expand(command, automatic) + ")"
	}
	if called, isCall := strings.CutPrefix(name, "call "); isCall && m.budget > 0 {
		parts, scope := strings.Split(m.expand(called, automatic), ","), map[string]string{}
		maps.Copy(scope, automatic)
		for i, part := range parts {
			scope[strconv.Itoa(i)] = part
		}
		return m.value(strings.TrimSpace(parts[0]), scope)
	}
	for _, scope := range []map[string]string{m.given, m.variables} {
		if value, known := scope[name]; known && m.budget > 0 {
			return m.expand(value, automatic)
		}
	}
	return unknown
}
