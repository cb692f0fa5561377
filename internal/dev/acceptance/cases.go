// Package acceptance plays the cases of testdata/acceptance against an engine. It is for tests.
// No command in a case is ever executed: each is only sent to the engine as text.
package acceptance

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

// Case is a scratch world and what to check in it. testdata/acceptance/README.md describes the keys.
type Case struct {
	Name     string
	Policy   *string
	Files    map[string]fileContent
	Links    map[string]string
	Env      map[string]string
	Worktree string
	Skills   []string
	Rule     string
	Dialect  string

	Clean, Allow, Warn, Ask, Deny, Stop []string
	Given, Steps                        []Step
}

// Step is one thing that happens in a case.
type Step struct {
	Shell, Skill, Read, Write, Tool, Event string
	Start                                  string
	Prompt, Answer                         *string
	Disk, During                           map[string]fileContent
	Wait, Takes                            float64

	Want, Rule, Says, Notice             string
	Session, Agent, Cwd, Source, Dialect string
	Content, Old, New                    *string
	Output                               string
	OK                                   outcome
	Runs                                 []Run
	Input                                toolInput
	Background, Partial, Truncated       bool
	Hang, Approve, Unseen, Elsewhere     bool
	KeepTimes                            bool `toml:"keep_times"`
}

// Run is a note of the witness's. Its folder defaults to the project.
type Run struct {
	Argv []string
	Cwd  string
	OK   outcome
}

// fileContent is text, or false for a file to remove.
type fileContent struct {
	text    string
	removed bool
}

func (f *fileContent) UnmarshalTOML(value any) error {
	text, isText := value.(string)
	*f = fileContent{text, !isText}
	return nil
}

// toolInput is a table of arguments, as JSON.
type toolInput json.RawMessage

func (i *toolInput) UnmarshalTOML(value any) (err error) {
	*i, err = json.Marshal(value)
	return err
}

// outcome is true (the default), false, or "unknown".
type outcome struct{ failed, unknown bool }

func (o *outcome) UnmarshalTOML(value any) error {
	*o = outcome{failed: value == false, unknown: value == "unknown"}
	return nil
}

// Check is one sequence of steps, played in a fresh world.
type Check struct {
	Name  string
	Case  Case
	Steps []Step
	// LeftOut says why it cannot be played on this system.
	LeftOut string
}

// shortStep is the distance between the checks that -short plays. The race detector makes each some five times as slow.
const shortStep = 5

// Load reads every case file in a folder.
func Load(dir string) (checks []Check, err error) {
	files, err := filepath.Glob(filepath.Join(dir, "*.toml"))
	if runtime.GOOS == "windows" {
		own, _ := filepath.Glob(filepath.Join(dir, "windows", "*.toml")) // The line above has judged the pattern.
		files = append(files, own...)
	}
	for _, file := range files {
		cases, err := readCases(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, c := range cases {
			checks = append(checks, c.checks(strings.TrimSuffix(filepath.Base(file), ".toml")+"/"+c.Name)...)
		}
	}
	// A row that names nothing is an error on every system.
	err = errors.Join(err, leaveOut(checks, filepath.Join(dir, "windows", "left-out.txt")))
	if testing.Short() {
		checks = oneIn(shortStep, checks)
	}
	return checks, err
}

// LoadAgain is Load for a test that plays the cases in a further way. Only CI plays all of them so, and not under -short.
func LoadAgain(dir string) ([]Check, error) {
	const step = 12
	checks, err := Load(dir)
	if os.Getenv("CI") == "" || testing.Short() {
		checks = oneIn(step, checks)
	}
	return checks, err
}

func oneIn(step int, checks []Check) (sample []Check) {
	for chunk := range slices.Chunk(checks, step) {
		sample = append(sample, chunk[0])
	}
	return sample
}

func readCases(file string) ([]Case, error) {
	var document struct {
		Defaults map[string]any
		Case     []map[string]any
	}
	if _, err := toml.DecodeFile(file, &document); err != nil {
		return nil, err
	}
	cases := make([]Case, len(document.Case))
	for i, own := range document.Case {
		// A case's key replaces the default whole, which decoding one over the other would not do for a table.
		joined := map[string]any{}
		maps.Copy(joined, document.Defaults)
		maps.Copy(joined, own)
		encoded, err := toml.Marshal(joined)
		if err != nil {
			return nil, err
		}
		meta, err := toml.Decode(string(encoded), &cases[i])
		if err != nil {
			return nil, err
		}
		if unknown := meta.Undecoded(); len(unknown) > 0 {
			return nil, fmt.Errorf("case %q has the unknown keys %v", cases[i].Name, unknown)
		}
	}
	return cases, nil
}

func (c Case) checks(name string) (checks []Check) {
	for want, commands := range map[string][]string{"clean": c.Clean, "allow": c.Allow, "warn": c.Warn, "ask": c.Ask, "deny": c.Deny, "stop": c.Stop} {
		for i, command := range commands {
			step := Step{Shell: command, Want: want, Dialect: c.Dialect}
			checks = append(checks, Check{Name: fmt.Sprintf("%s/%s %d", name, want, i+1), Case: c, Steps: append(slices.Clone(c.Given), step)})
		}
	}
	if len(c.Steps) > 0 {
		checks = append(checks, Check{Name: name + "/steps", Case: c, Steps: slices.Concat(c.Given, c.Steps)})
	}
	slices.SortFunc(checks, func(a, b Check) int { return strings.Compare(a.Name, b.Name) })
	return checks
}
