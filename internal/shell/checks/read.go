package checks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// reader walks a command's words through the table.
type reader struct {
	words     []Word
	next      int
	cwd, home string
	run       *Run
	row       *row
	// settled says that no sub-command can follow any more, and pastDashes that no flag can.
	settled, pastDashes bool
	// wouldWrite says that the tool writes unless a flag makes it only check.
	wouldWrite, onlyChecks bool
	// dropsDashes says that a -- after the script's name is not handed on.
	dropsDashes bool
}

// Read describes a command. One that the table does not have is a tool of its own, all of whose words are unknown.
func Read(command Command) *Run {
	r := reader{words: command.Words, cwd: command.Cwd, home: command.Home, run: &Run{Dir: command.Cwd}}
	if command.Cwd == "" {
		r.run.Dir = "."
	}
	for _, assignment := range command.Env {
		r.addVariable(assignment, nil)
	}
	r.useVenv(command.Venv)
	for launches := true; launches; {
		launches = r.readProgram()
	}
	for i, arg := range r.run.Args {
		// In what selects tests, a backslash belongs to a regular expression.
		if arg.Class != classSelects {
			r.run.Args[i].Key = paths.Slashes(arg.Key)
		}
	}
	r.run.Writes = r.run.Writes || (r.wouldWrite && !r.onlyChecks)
	return r.run
}

// readProgram reads from a program's name on. It reports true for a launcher, which leaves the next program to be read.
func (r *reader) readProgram() bool {
	r.skipInterpreter()
	before, first := *r.run, r.next
	r.run.Own = first
	r.row, r.settled, r.pastDashes = r.findProgram(), false, false
	if r.row != nil && r.readAll() {
		return true
	}
	if r.run.Tool == "" && r.row != nil && (len(r.row.kinds) > 0 || r.row.has("goals")) {
		r.run.Tool = r.row.name
	}
	if r.run.Tool == "" {
		*r.run = before
		r.readOther(first)
		return false
	}
	r.finishTool()
	return false
}

// readAll reads the rest of the words, or up to the program that a launcher starts.
func (r *reader) readAll() (launches bool) {
	for r.next < len(r.words) && r.row != nil {
		word := r.words[r.next]
		switch sub := r.row.subs[word.Text]; {
		case sub != nil && !r.settled:
			r.descend(sub)
		case word.Text != "" && word.Text == r.row.traits["optional"] && !r.settled:
			r.next++
			r.settled = true
		case word.Text == "--" && !r.pastDashes:
			r.passDashes()
		case r.isFlag(word.Text):
			r.readFlag()
		case r.startsProgram(word.Text):
			r.launch()
			return true
		default:
			r.readOperand(word)
		}
	}
	return false
}

func (r *reader) descend(sub *row) {
	r.row = sub
	if sub.has("named") {
		r.nameScript(sub.traits["named"])
	}
	r.next++
}

func (r *reader) passDashes() {
	r.next++
	rest, handsOn := r.row.inherits("rest")
	switch {
	case r.row.name == scriptArgsRow:
		if r.dropsDashes && r.run.rest == r.next-1 {
			r.run.rest++
		}
	case handsOn && (r.settled || len(r.row.kinds) > 0):
		r.handOn(table().subs[rest])
	default:
		r.pastDashes = true
	}
}

// handOn reads the words that follow by another row, since they go to another program.
func (r *reader) handOn(to *row) {
	if r.run.Tool == "" {
		r.run.Tool = r.row.name
	}
	r.finishTool()
	r.row, r.settled = to, true
	if to.name == scriptArgsRow {
		r.run.rest = r.next
	}
}

func (r *reader) finishTool() {
	r.run.Kinds = ordered(slices.Concat(r.run.Kinds, r.row.kinds))
	r.wouldWrite = r.wouldWrite || r.row.has("writes")
	r.run.IsScript = r.run.IsScript || r.row.has("recipes")
	if files, has := r.row.inherits("anchor"); has && r.cwd != "" {
		for file := range strings.SplitSeq(files, ",") {
			if found, has := paths.FindUp(r.run.Dir, file); has && len(found) > len(r.run.Anchor) {
				r.run.Anchor = found
			}
		}
	}
	// Without a goal, it builds.
	if r.row.has("goals") && !r.settled {
		r.run.Kinds, r.run.Writes = []string{kindBuild}, true
	}
}

func (r *reader) startsProgram(text string) bool {
	if r.row.has("bins") && !r.settled {
		from, _ := table().subs[text].inherits("from")
		return from == "node"
	}
	isVariable := r.row.has("assigns") && strings.Contains(text, "=")
	return (r.row.has("launch") || r.row.has("module")) && !isVariable && (r.pastDashes || !r.row.has("dashed"))
}

func (r *reader) launch() {
	switch {
	case r.row.has("module"):
	case r.row.has("bins"):
		r.run.Launchers = append(r.run.Launchers, Launcher{r.row.name, "node"})
	case r.row.has("plain") && r.run.Start == r.run.Own:
		r.run.Start = r.next
	case !r.row.has("plain"):
		r.run.Launchers = append(r.run.Launchers, Launcher{r.row.name, r.row.traits["launch"]})
	}
}

func (r *reader) readOperand(word Word) {
	_, namesScript := r.row.traits["script"]
	name, _, assigns := strings.Cut(word.Text, "=")
	switch {
	case r.row.has("assigns"):
		r.addVariable(word.Text, []int{r.next})
	// Many tools read further arguments from an @file.
	case word.Dynamic || strings.HasPrefix(word.Text, "@") || (assigns && r.row.has("goals") && syntax.ValidName(name)):
		r.addOperand(word.Text, classUnknown)
	case namesScript && !r.settled && !slices.Contains(r.row.others, word.Text):
		r.nameScript(word.Text)
	case r.row.has("dashed"):
		r.addOperand(word.Text, classSame)
	case r.row.has("goals"):
		r.addGoal(word.Text)
	case r.row.has("here") && r.relative(word.Text) == cmp.Or(r.row.traits["here"], "."):
		r.addOperand(word.Text, classQuiet)
	case r.row.has("paths"):
		r.addOperand(r.relative(word.Text), classPath)
	case len(r.row.kinds) > 0 || r.run.Tool != "" || r.settled:
		r.addOperand(r.selector(word.Text), classSelects)
	default:
		r.row = nil
	}
	r.next++
	r.settled = true
}

// selector spells an operand in one way if it is a path. Any other may be a regular expression.
func (r *reader) selector(text string) string {
	slashed := paths.Slashes(text)
	if strings.HasPrefix(slashed, "./") || (slashed != text && r.cwd != "" && paths.Exists(paths.Join(r.run.Dir, slashed))) {
		return r.relative(text)
	}
	return text
}

func (r *reader) addOperand(key, class string) {
	text := r.words[r.next].Text
	arg := Arg{Text: text, Key: key, Class: class, Forms: []string{text}, At: []int{r.next}}
	// After an unknown flag it may be that flag's value, and a policy may allow the two together.
	if last := len(r.run.Args) - 1; last >= 0 && r.run.Args[last].Class == classUnknown && slices.Equal(r.run.Args[last].At, []int{r.next - 1}) {
		pair := r.run.Args[last].Text + " " + text
		arg.Forms = append(arg.Forms, pair)
		r.run.Args[last].Forms = append(r.run.Args[last].Forms, pair)
	}
	r.run.Args = append(r.run.Args, arg)
}

func (r *reader) addGoal(goal string) {
	if goal == "clean" && !r.row.has("recipes") {
		r.addOperand(goal, classSame)
		return
	}
	for _, name := range append([]string{goal}, r.row.implies[goal]...) {
		r.addOperand(name, classGoal)
		r.addName(name)
	}
}

func (r *reader) addName(name string) {
	r.run.Kinds, r.run.Writes = ordered(slices.Concat(r.run.Kinds, readName(name))), true
}

// nameScript takes the current word for a script's or a task's name.
func (r *reader) nameScript(name string) {
	family, _ := r.row.inherits("script")
	r.run.Tool, r.run.IsScript, r.settled = family+" "+name, true, true
	r.addName(name)
	_, r.dropsDashes = r.row.inherits("dropsdashes")
	if _, keepsFlags := r.row.inherits("keepsflags"); !keepsFlags {
		r.handOn(table().subs[scriptArgsRow])
		r.run.rest++
	}
}

func (r *reader) addVariable(assignment string, at []int) {
	name, value, _ := strings.Cut(assignment, "=")
	class := classOf(table().subs[variablesRow].flags[name], value, true)
	r.run.Env = append(slices.DeleteFunc(slices.Clone(r.run.Env), func(earlier Arg) bool { return earlier.Forms[0] == name }),
		Arg{Text: assignment, Key: assignment, Class: class, Forms: []string{name, assignment}, At: at})
}

// readOther reads a program that the table does not have. A word right after an installed program's name is taken for its sub-command or script.
func (r *reader) readOther(first int) {
	r.run.Own, r.next = first, first+1
	r.run.Tool = r.words[first].Text
	// A script beside x.cmd may be another one, but a program on the PATH is not.
	if !strings.ContainsAny(r.run.Tool, `/\`) || strings.EqualFold(path.Ext(r.run.Tool), ".exe") {
		r.run.Tool = withoutExtension(r.run.Tool)
	}
	if strings.ContainsAny(r.run.Tool, `/\`) {
		r.run.Tool = "./" + r.relative(r.run.Tool)
		r.addName(path.Base(r.run.Tool))
	} else if r.next < len(r.words) && !strings.HasPrefix(r.words[r.next].Text, "-") {
		if known := table().subs[r.run.Tool]; known != nil {
			r.run.Tool = known.name
		}
		if r.run.Tool == "python" {
			r.nameFromPython()
		}
		r.run.Tool += " " + r.relative(r.words[r.next].Text)
		r.next++
	}
	r.run.Writes = true
	for ; r.next < len(r.words); r.next++ {
		r.addOperand(r.words[r.next].Text, classUnknown)
	}
}

// nameFromPython knows "python test_app.py" and Django's "python manage.py test".
func (r *reader) nameFromPython() {
	script := path.Base(paths.Slashes(r.words[r.next].Text))
	isDjangos := script == "manage.py" && r.next+1 < len(r.words) && r.words[r.next+1].Text == kindTest
	if isDjangos || strings.HasPrefix(script, "test_") {
		r.addName(kindTest)
	}
}

// relative spells a path in one way: from the tool's folder, without "./" or a last slash.
func (r *reader) relative(text string) string {
	text = paths.Slashes(text)
	if rel, isBelow := paths.Rel(r.run.Dir, text); isBelow && r.cwd != "" && paths.IsAbs(text) {
		return path.Clean(rel)
	}
	if r.row != nil && r.row.has("imports") {
		return strings.TrimSuffix(text, "/")
	}
	return path.Clean(text)
}
