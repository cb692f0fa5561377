package policy

import (
	"maps"
	"slices"
)

// TurnChange is a test of what a turn has changed, for the layer's Rego.
// The policy declares it, since the files and lines of the time before must be noted at the prompt.
type TurnChange struct {
	Path    textList `json:"path,omitempty"`
	Op      textList `json:"op,omitempty"`
	Adds    string   `json:"adds,omitempty"`
	Removes string   `json:"removes,omitempty"`
	// Finish is its key in the index.
	Finish string `json:"finish,omitempty"`
}

func (p *Policy) normaliseChanges(r *reader) {
	for _, name := range slices.Sorted(maps.Keys(p.Changes)) {
		change, at := p.Changes[name], place{r, "/changes/" + name}
		if change.Path == nil {
			change.Path = textList{"**"}
		}
		lines := slices.DeleteFunc([]string{change.Adds, change.Removes}, func(pattern string) bool { return pattern == "" })
		at.checkExpressions(lines)
		change.Finish = p.Index.addFinish(at, change.Path, lines)
		p.Changes[name] = change
	}
}
