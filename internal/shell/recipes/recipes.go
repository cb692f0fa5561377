// Package recipes reads what a task of package.json, Make, just, Task or mise would run. It reads their files as text, and runs nothing.
package recipes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const maxFileBytes = 4 << 20

// unknown stands in a line for a value that only the runner could tell.
const unknown = "${UNKNOWN}"

// Call is one of a task runner.
type Call struct {
	Program string
	Args    []string
	// Cwd is the shell's folder, and Dir the one that the runner's own options choose.
	Cwd, Dir string
}

// Plan lists what a call runs, in order. A task that another depends on is a further call of the runner.
type Plan []Step

// Step is one run of a shell.
type Step struct {
	// Line is "" for what the runner does by itself, such as the commit that `npm version` makes.
	Line, Dir string
	// MayFail says that the next step runs even if this one fails, and Optional that this one may not run at all.
	MayFail, Optional bool
	// Beside says that it runs side by side with the step before it, so that neither waits for the other.
	Beside bool
	// AltersEnvironment says that the file sets variables for it.
	AltersEnvironment bool
	// Settings is the text of the files of settings, such as a .env, whose values the line may hold.
	Settings string
}

// Reader reports false if there is no such task.
type Reader func(Call) (Plan, bool)

var readers = map[string]Reader{
	"npm": readPackage, "pnpm": readPackage, "yarn": readPackage, "bun": readPackage,
	"npm-run-all": readRunAll, "run-s": readRunAll, "run-p": readRunAll,
	"make": readMake, "gmake": readMake, "just": readJust, "task": readTask, "go-task": readTask, "mise": readMise,
}

// For gives nil for a program that runs no tasks.
func For(program string) Reader { return readers[program] }

// arguments are a call's, cut into options and operands.
type arguments struct {
	// options gives each one's value; "" for a flag.
	options  map[string]string
	operands []string
	// rest follows "--".
	rest []string
}

// readArguments is given the options that take a value.
func readArguments(words []string, valued ...string) arguments {
	a := arguments{options: map[string]string{}}
	for i := 0; i < len(words); i++ {
		name, value, attached := strings.Cut(words[i], "=")
		switch {
		case words[i] == "--":
			a.rest = words[i+1:]
			return a
		case !strings.HasPrefix(name, "-"):
			a.operands = append(a.operands, words[i])
		case !attached && slices.Contains(valued, name) && i+1 < len(words):
			i++
			a.options[name] = words[i]
		default:
			a.options[name] = value
		}
	}
	return a
}

// option gives the value of the first of some options that is there.
func (a arguments) option(names ...string) (value string, given bool) {
	for _, name := range names {
		if value, given := a.options[name]; given {
			return value, true
		}
	}
	return "", false
}

// cutAssignments takes the operands of the form NAME=value out.
func (a *arguments) cutAssignments() (values map[string]string, words []string) {
	values = map[string]string{}
	a.operands = slices.DeleteFunc(a.operands, func(operand string) bool {
		name, value, assigns := strings.Cut(operand, "=")
		if assigns {
			values[name], words = value, append(words, operand)
		}
		return assigns
	})
	return values, words
}

// fitting picks the names of tasks that fit a pattern, in which a * does not cross a colon.
func fitting(pattern string, names []string) (found []string) {
	asPath := strings.NewReplacer(":", "/", "/", ":").Replace
	for _, name := range names {
		fits, _ := doublestar.Match(asPath(pattern), asPath(name)) // A broken pattern is only literal.
		if fits || name == pattern {
			found = append(found, name)
		}
	}
	return found
}

// line quotes words as a command.
func line(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // It refuses only a zero byte, which no argument holds.
	}
	return strings.Join(quoted, " ")
}

// readFirst gives the first of some files that is in a folder.
func readFirst(dir string, names ...string) (file, text string, found bool) {
	for _, name := range names {
		file = paths.Join(dir, name)
		if text, err := textfile.Read(file, maxFileBytes); err == nil {
			return file, strings.ReplaceAll(text, "\r\n", "\n"), true
		}
	}
	return "", "", false
}

// readNearest is readFirst in a folder, or in the nearest above it that has one of the files.
func readNearest(dir string, names ...string) (top, text string, found bool) {
	for {
		if _, text, found := readFirst(dir, names...); found {
			return dir, text, true
		}
		if dir == paths.Dir(dir) {
			return "", "", false
		}
		dir = paths.Dir(dir)
	}
}

var template = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{-?\s*\.?(.*?)\s*-?\}\}`) })

// fill replaces each {{NAME}} or {{.NAME}}.
func fill(text string, values ...map[string]string) string {
	return template().ReplaceAllStringFunc(text, func(match string) string {
		name := template().FindStringSubmatch(match)[1]
		for _, scope := range values {
			if value, known := scope[name]; known && !strings.Contains(value, "{{") {
				return value
			}
		}
		return unknown
	})
}
