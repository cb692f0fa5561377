package facts

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell/findexpr"
)

func init() {
	register(kind[struct{}, guardedFact]{
		name: "guarded", provide: findGuarded, Traits: Traits{Replayable: true},
		about: "writes to skillgate's policy, hooks or state",
		found: func(_ struct{}, fact guardedFact) string {
			var places []string
			for _, touched := range fact.Touches {
				places = append(places, touched.Place)
			}
			return cmp.Or(strings.Join(slices.Compact(places), ", "), "none")
		},
	})
}

type guardedPlace struct {
	kind, path string
	// onlyNamed makes it a folder of which only the entries with this in their name are guarded.
	onlyNamed string
	// reads says that reading it is reported too.
	reads bool
}

// touch is a write of the call's that meets a guarded place.
type touch struct {
	// Write indexes input.writes.
	Write int    `json:"write"`
	Kind  string `json:"kind"`
	Place string `json:"place"`
	// Above says that the write is to a folder that holds the place.
	Above bool `json:"above,omitempty"`
}

type guardedFact struct {
	Touches []touch `json:"touches"`
	// StateReads index the input.reads that are in the state folder.
	StateReads []int `json:"stateReads"`
}

func findGuarded(ctx context.Context, s *Source, _ struct{}) (guardedFact, error) {
	fact, places := guardedFact{[]touch{}, []int{}}, s.guardedPlaces()
	for i, file := range s.Input.Writes {
		if ctx.Err() != nil {
			return fact, ctx.Err()
		}
		for _, place := range places {
			if at, meets := place.holds(file); meets {
				fact.Touches = append(fact.Touches, touch{Write: i, Kind: place.kind, Place: at})
			} else if file.Recursive && !file.Dynamic {
				for _, at := range place.below(file) {
					fact.Touches = append(fact.Touches, touch{i, place.kind, at, true})
				}
			}
		}
	}
	for i, file := range s.Input.Reads {
		if slices.ContainsFunc(places, func(p guardedPlace) bool { _, in := p.holds(file); return in && p.reads }) {
			fact.StateReads = append(fact.StateReads, i)
		}
	}
	return fact, nil
}

func (p guardedPlace) holds(file input.File) (string, bool) { return p.holdsPath(file.Path, file.Real) }

// holdsPath ignores letter case, as the file system may.
func (p guardedPlace) holdsPath(spellings ...string) (string, bool) {
	for _, name := range spellings {
		if len(name) < len(p.path) || !strings.EqualFold(name[:len(p.path)], p.path) {
			continue
		}
		switch rest := name[len(p.path):]; {
		case rest != "" && rest[0] != '/':
		case p.onlyNamed == "":
			return p.path, true
		case p.isNamed(rest):
			return name, true
		}
	}
	return "", false
}

func (p guardedPlace) isNamed(name string) bool {
	return strings.Contains(strings.ToLower(name), p.onlyNamed)
}

// below lists what a recursive access to a folder above the place reaches of it. A copy reaches what it brings along.
func (p guardedPlace) below(file input.File) (reached []string) {
	rel, isBelow := paths.Rel(file.Real, p.path)
	if !isBelow {
		return nil
	}
	present := p.path
	if file.From != "" {
		present = paths.Join(file.From, rel)
	}
	members := []string{"."}
	if p.onlyNamed != "" {
		members = nil
		entries, _ := os.ReadDir(present) // Without the folder there is no plugin.
		for _, entry := range entries {
			if p.isNamed(entry.Name()) {
				members = append(members, entry.Name())
			}
		}
	}
	filter := findexpr.New(file.Filter)
	for _, member := range members {
		place := paths.Join(p.path, member)
		if paths.Exists(paths.Join(present, member)) && (file.From != "" || filter.Reaches(file.Real, place, func(string) bool { return false })) {
			reached = append(reached, place)
		}
	}
	return reached
}
