package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/recipes"
)

// runner is a program that runs a project's named tasks.
type runner struct {
	// command goes before a task's name.
	command string
	// files must be in the root: a runner would also take those of a folder above.
	files string
}

var runners = []runner{
	{"make", "GNUmakefile makefile Makefile"},
	{"just", "justfile Justfile .justfile JUSTFILE"},
	{"task", "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml"},
	{"mise run", "mise.toml .mise.toml mise .mise mise-tasks .mise-tasks .config/mise.toml .config/mise"},
}

var testScripts = strings.Fields("scripts/test script/test bin/test scripts/test.sh script/test.sh bin/test.sh test.sh")

// entryPoint is the project's own way to test all of itself; nil if it has none.
func (p project) entryPoint() check {
	for _, r := range runners {
		if !p.has(strings.Fields(r.files)...) {
			continue
		}
		if name := testTask(func(name string) (string, bool) { return p.recipe(r, name) }); name != "" {
			return check{r.command + " " + name}
		}
	}
	for _, script := range testScripts {
		if p.canRun(script) {
			return byPath(script)
		}
	}
	return nil
}

// testCall matches a call of tests, and not a folder or a file that is named after them.
const testCall = `(^|\s)((make|just|task|mise|npm|pnpm|yarn|bun|go|cargo|dotnet|mix)\s([^\n&|;]*\s)?test|pytest|jest|vitest|mocha|rspec)(\s|$)`

// testTask chooses between the two usual names; "" if neither is there. A `check` beside a `test` often only lints or compiles.
func testTask(recipe func(name string) (text string, found bool)) string {
	text, hasCheck := recipe("check")
	tests, hasTest := recipe("test")
	runsTests := (tests != "" && strings.Contains(text, strings.TrimSpace(tests))) || regexp.MustCompile(testCall).MatchString(text)
	switch {
	case hasCheck && (!hasTest || runsTests):
		return "check"
	case hasTest:
		return "test"
	}
	return ""
}

// recipe leaves out a task that only a rule for every name provides, such as Make's `%:`.
func (p project) recipe(r runner, name string) (text string, found bool) {
	const unlikely = "no-such-task"
	text, found = p.plan(r, name)
	other, takesAny := p.plan(r, unlikely)
	return text, found && (!takesAny || text != strings.ReplaceAll(other, unlikely, name))
}

func (p project) plan(r runner, name string) (text string, found bool) {
	words := append(strings.Fields(r.command), name)
	root := paths.Clean(filepath.ToSlash(string(p)))
	steps, found := recipes.For(words[0])(recipes.Call{Program: words[0], Args: words[1:], Cwd: root, Dir: root})
	for _, step := range steps {
		text += fmt.Sprintln(step.Line)
	}
	for _, end := range []string{"/", " ", "\n", ";", `"`, "'"} {
		text = strings.ReplaceAll(text, root+end, "."+end)
	}
	return text, found
}

func (p project) canRun(name string) bool {
	info, err := os.Stat(filepath.Join(string(p), name))
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o100 != 0
}

// byPath gives the spellings of a command whose program is a file of the project.
func byPath(command string) check {
	if program, _, _ := strings.Cut(command, " "); !strings.Contains(program, "/") {
		return check{"./" + command}
	}
	return check{command, "./" + command}
}
