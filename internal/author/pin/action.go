package pin

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Action is a managed action as the file has it.
type Action struct {
	Command    string             `json:"command"`
	Files      []File             `json:"files"`
	Rulings    []Ruling           `json:"rulings"`
	Assertions []policy.Assertion `json:"assertions"`
	Estimates  map[string]float64 `json:"estimates"`
}

// File is one of an action's files. The format lets an output's hash be anything.
type File struct {
	Path   string `json:"path"`
	Role   string `json:"role"`
	SHA256 any    `json:"sha256,omitempty"`
}

// Ruling is a decision of the user's that an action must follow.
type Ruling struct {
	Path     string   `json:"path"`
	SHA256   string   `json:"sha256"`
	Quote    string   `json:"quote"`
	Required []string `json:"required"`
}

// Register adds an action, or adds to the one with its command. notes are keys such as "hypothesis".
func (e *Editor) Register(action Action, notes map[string]string) {
	actions := e.actions()
	position := slices.IndexFunc(actions, func(known Action) bool { return known.Command == action.Command })
	if position < 0 {
		free := map[string]float64{"wallSeconds": 0, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}
		position, actions = len(actions), append(actions, Action{action.Command, []File{}, []Ruling{}, []policy.Assertion{}, free})
		e.set("/actions/-", actions[position])
	}
	known, at := actions[position], fmt.Sprintf("/actions/%d/", position)
	for _, file := range action.Files {
		switch i := slices.IndexFunc(known.Files, func(other File) bool { return path.Clean(other.Path) == file.Path }); {
		case i < 0:
			e.set(at+"files/-", file)
			known.Files = append(known.Files, file)
		case known.Files[i].Role != file.Role:
			e.set(fmt.Sprintf("%sfiles/%d/role", at, i), file.Role)
		}
	}
	for _, ruling := range action.Rulings {
		if i := slices.IndexFunc(known.Rulings, func(other Ruling) bool { return other.Path == ruling.Path && other.Quote == ruling.Quote }); i < 0 {
			e.set(at+"rulings/-", ruling)
		} else {
			e.set(fmt.Sprintf("%srulings/%d/required", at, i), ruling.Required)
		}
	}
	for _, assertion := range action.Assertions {
		if i := slices.IndexFunc(known.Assertions, func(other policy.Assertion) bool { return other.Command == assertion.Command }); i < 0 {
			e.set(at+"assertions/-", assertion)
		} else {
			e.set(fmt.Sprintf("%sassertions/%d/outputIncludes", at, i), assertion.OutputIncludes)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(action.Estimates)) {
		e.set(at+"estimates/"+name, action.Estimates[name])
	}
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		e.set(at+name, notes[name])
	}
}

// Change is a file whose pin is new or different.
type Change struct {
	Path   string `json:"path"`
	Was    string `json:"was,omitempty"`
	SHA256 string `json:"sha256"`
}

// Refresh pins the files of the action with a command, or with "" of all actions, as they are now.
// Its error names every file that cannot be hashed.
func (e *Editor) Refresh(command string, hash func(path string) (string, error)) (changes []Change, err error) {
	sums := map[string]string{}
	refresh := func(pointer, path, was string) {
		sum, hashed := sums[path]
		if !hashed {
			var hashErr error
			sum, hashErr = hash(path)
			if hashErr != nil {
				err = errors.Join(err, fmt.Errorf("%s cannot be pinned: %w", path, hashErr))
			}
			sums[path] = sum
		}
		if strings.EqualFold(sum, was) {
			return
		}
		e.set(pointer+"/sha256", sum)
		if change := (Change{path, was, sum}); !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	for i, action := range e.actions() {
		if command != "" && action.Command != command {
			continue
		}
		for j, file := range action.Files {
			if was, _ := file.SHA256.(string); file.Role != RoleOutput {
				refresh(fmt.Sprintf("/actions/%d/files/%d", i, j), file.Path, was)
			}
		}
		for j, ruling := range action.Rulings {
			refresh(fmt.Sprintf("/actions/%d/rulings/%d", i, j), ruling.Path, ruling.SHA256)
		}
	}
	return changes, err
}
