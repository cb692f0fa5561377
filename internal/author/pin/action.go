package pin

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// Action is a managed action as the file has it. The keys that the plugin's format lacks may hold anything there.
type Action struct {
	ID         any                `json:"id,omitempty"`
	Params     json.RawMessage    `json:"params,omitempty"`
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
	From   any    `json:"from,omitempty"`
	SHA256 any    `json:"sha256,omitempty"`
}

// Ruling is a decision of the user's that an action must follow.
type Ruling struct {
	Path     string   `json:"path"`
	SHA256   string   `json:"sha256"`
	Quote    string   `json:"quote"`
	Required []string `json:"required"`
}

// Additions are what one call of pin adds to an action, besides the action's own lists.
type Additions struct {
	// Notes are keys such as "hypothesis".
	Notes  map[string]string
	Params map[string][]string
	// Origin is set on each script and reference that is given.
	Origin Origin
}

// Origin is the provenance of a script or a reference.
type Origin struct {
	Version, GeneratedAt string
	Inputs               []Change
}

// Register adds an action, or adds to the one with its command, and gives its position.
func (e *Editor) Register(action Action, more Additions) (position int) {
	actions := e.actions()
	position = slices.IndexFunc(actions, func(known Action) bool { return known.Command == action.Command })
	if position < 0 {
		free := map[string]float64{"wallSeconds": 0, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}
		fresh := Action{ID: action.ID, Command: action.Command, Files: []File{}, Rulings: []Ruling{}, Assertions: []policy.Assertion{}, Estimates: free}
		if len(more.Params) > 0 {
			fresh.Params = json.RawMessage("{}")
		}
		position, actions = len(actions), append(actions, fresh)
		e.set("/actions/-", fresh)
	}
	known, at := actions[position], fmt.Sprintf("/actions/%d/", position)
	if action.ID != nil {
		e.set(at+"id", action.ID)
	}
	for _, name := range slices.Sorted(maps.Keys(more.Params)) {
		e.set(at+"params/"+name, more.Params[name])
	}
	if action.ID != nil || len(more.Params) > 0 {
		e.needVersion2()
	}
	e.addFiles(at, known.Files, action.Files, more.Origin)
	e.addConditions(at, known, action)
	for _, name := range slices.Sorted(maps.Keys(action.Estimates)) {
		e.set(at+"estimates/"+name, action.Estimates[name])
	}
	for _, name := range slices.Sorted(maps.Keys(more.Notes)) {
		e.set(at+name, more.Notes[name])
	}
	return position
}

func (e *Editor) addFiles(action string, known, files []File, origin Origin) {
	for _, file := range files {
		i := slices.IndexFunc(known, func(other File) bool { return path.Clean(other.Path) == file.Path })
		if i < 0 {
			i, known = len(known), append(known, file)
			e.set(action+"files/-", file)
		}
		at := fmt.Sprintf("%sfiles/%d/", action, i)
		if known[i].Role != file.Role {
			e.set(at+"role", file.Role)
		}
		switch {
		case file.From != nil:
			e.set(at+"from", file.From)
			e.remove(at + "sha256")
		case known[i].SHA256 == nil:
			e.remove(at + "from")
		}
		if file.Role == "script" || file.Role == "reference" {
			e.setOrigin(at, origin)
		}
	}
}

func (e *Editor) setOrigin(file string, origin Origin) {
	if origin.Version != "" {
		e.set(file+"version", origin.Version)
	}
	if origin.GeneratedAt != "" {
		e.set(file+"generatedAt", origin.GeneratedAt)
	}
	if origin.Inputs != nil {
		e.set(file+"inputs", origin.Inputs)
	}
}

func (e *Editor) addConditions(at string, known, action Action) {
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
}
