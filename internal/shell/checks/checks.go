// Package checks reads a command as a run of a tool that tests, builds, lints or formats.
// It says what each word does to the run; whether that run proves a policy's check is for Rego to judge.
package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The kinds of run.
const (
	kindTest   = "test"
	kindBuild  = "build"
	kindLint   = "lint"
	kindFormat = "format"
)

var allKinds = []string{kindTest, kindBuild, kindLint, kindFormat}

// The classes that Go itself gives or acts on. The head of tools.txt explains them all.
const (
	classQuiet   = "quiet"
	classSame    = "same"
	classWider   = "wider"
	classSelects = "selects"
	classUnknown = "unknown"
	classPath    = "path"
	classGoal    = "goal"
	classProgram = "program"
)

// Word is one word of a command, after the shell has expanded it.
type Word struct {
	Text string
	// Dynamic says that part of it is only known at run time.
	Dynamic bool
}

// Command is a call, and the place where it starts.
type Command struct {
	Words []Word
	// Env holds NAME=value, or only the name of a variable that may have changed.
	Env []string
	// Cwd is "" for a policy's command. Then no file is looked at, and folders stay relative.
	Cwd, Home string
	// Venv is the virtual environment that the line has activated.
	Venv string
}

// Run is a command in the terms of the table, which are the same for all of its spellings.
type Run struct {
	// Tool is such as "go test", or "script lint" for a script of package.json, whichever program runs it.
	Tool string `json:"tool"`
	// Kinds are among test, build, lint and format.
	Kinds     []string   `json:"kinds,omitempty"`
	Launchers []Launcher `json:"launchers,omitempty"`
	Args      []Arg      `json:"args,omitempty"`
	Env       []Arg      `json:"env,omitempty"`
	// Dir is the folder in which the tool starts, and Anchor the one above it where the tool finds its project.
	Dir    string `json:"dir"`
	Anchor string `json:"anchor,omitempty"`
	// Venv is the virtual environment that the tool comes from.
	Venv string `json:"venv,omitempty"`
	// Writes says that it may write files, as a formatter, a compiler or a script that was not looked into may.
	Writes bool `json:"writes,omitempty"`
	// IsScript says that a file of the project defines what it does.
	IsScript bool `json:"isScript,omitempty"`

	// Start indexes the word of the first program that is more than a plain wrapper, and Own that of the tool's.
	Start, Own int `json:"-"`
	// rest indexes the first word that a script hands on.
	rest int
}

// Launcher is a program that starts the tool.
type Launcher struct {
	Name string `json:"name"`
	// Gives names the project's environment that it takes the tool from: python, node or ruby.
	Gives string `json:"gives,omitempty"`
}

// Arg is a flag with its value, an operand, or a variable.
type Arg struct {
	// Text is as typed, and Key is the same for all spellings.
	Text  string `json:"text"`
	Key   string `json:"key"`
	Class string `json:"class"`
	// Forms are what a policy's allowArgs and allowEnv are compared with.
	Forms []string `json:"forms,omitempty"`
	// At indexes its words.
	At []int `json:"at,omitempty"`
}

// StandFor is given the one command of a script, and what that stands for in turn. The last one's tool knows the words that the script hands on.
func (r *Run) StandFor(stands []Run, words []Word) {
	for i := range stands {
		stands[i].takeOver(r)
	}
	last := stands[len(stands)-1]
	r.Kinds = ordered(slices.Concat(r.Kinds, last.Kinds))
	own := table().find(last.Tool)
	if own == nil || r.rest == 0 {
		return
	}
	again := reader{words: words, next: r.rest, run: &Run{}, row: own, settled: true}
	again.readAll()
	classOfWord := map[int]string{}
	for _, known := range again.run.Args {
		for _, at := range known.At {
			// Of a cluster's letters, one that does harm decides.
			if slices.Contains([]string{"", classQuiet, classSame, classWider}, classOfWord[at]) {
				classOfWord[at] = known.Class
			}
		}
	}
	for i, arg := range r.Args {
		if len(arg.At) > 0 {
			r.Args[i].Class = cmp.Or(classOfWord[arg.At[0]], arg.Class)
		}
	}
}

// Skips notes that the way in which a script is started leaves a part of it out.
func (r *Run) Skips(word string) {
	r.Args = append(r.Args, Arg{Text: word, Key: word, Class: classSelects})
}

// takeOver gives a script's command all that bears on it from the call of the script. Its own words are none of that call's.
func (r *Run) takeOver(script *Run) {
	r.Launchers, r.Env, r.Venv = slices.Concat(r.Launchers, script.Launchers), slices.Concat(r.Env, script.Env), cmp.Or(r.Venv, script.Venv)
	from, _ := table().find(r.Tool).inherits("from")
	if from == "node" && strings.HasPrefix(script.Tool, "script ") && !strings.HasPrefix(r.Tool, "node ") {
		r.Launchers = append(r.Launchers, Launcher{Name: "npx", Gives: from})
	}
	for _, arg := range script.Args {
		if arg.Class != classGoal && (script.rest == 0 || len(arg.At) == 0 || arg.At[0] < script.rest) {
			r.Args = append(r.Args, arg)
		}
	}
	for _, args := range [][]Arg{r.Args, r.Env} {
		for i := range args {
			args[i].At = nil
		}
	}
}

// Rest indexes the first of some words that a script hands on.
func (r *Run) Rest(words int) int { return cmp.Or(r.rest, words) }

func (r *row) find(name string) *row {
	for word := range strings.FieldsSeq(name) {
		r = r.subs[word]
		if r == nil {
			return nil
		}
	}
	return r
}

func ordered(kinds []string) []string {
	return slices.DeleteFunc(slices.Clone(allKinds), func(kind string) bool { return !slices.Contains(kinds, kind) })
}

var kindsOfWord = map[string][]string{
	"test": {kindTest}, "tests": {kindTest}, "spec": {kindTest}, "e2e": {kindTest}, "unit": {kindTest}, "coverage": {kindTest},
	"build": {kindBuild}, "compile": {kindBuild}, "assemble": {kindBuild}, "typecheck": {kindBuild, kindLint}, "tsc": {kindBuild, kindLint},
	"type": {kindBuild, kindLint}, "types": {kindBuild, kindLint}, "lint": {kindLint}, "vet": {kindLint}, "clippy": {kindLint},
	"fmt": {kindFormat}, "format": {kindFormat}, "prettier": {kindFormat},
}

var nameWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z0-9]+`) })

// readName tells what a script, a task or a goal does from its name, such as "test:unit" or "lintFix".
func readName(name string) (kinds []string) {
	checks := false
	for _, word := range nameWords().FindAllString(name, -1) {
		word = strings.ToLower(word)
		kinds = append(kinds, kindsOfWord[word]...)
		checks = checks || slices.Contains([]string{"check", "ci", "verify"}, word)
	}
	if checks && kinds == nil {
		kinds = []string{kindTest, kindBuild, kindLint}
	}
	return kinds
}
