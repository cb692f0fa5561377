package facts

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(kind[turnNeed, changeFact]{
		name: "change.turn", provide: describeTurn, Traits: Traits{ReadsEvidence: true, MustBeKnown: true, MayBeLate: true},
		open:      openWith(func(need turnNeed) (string, error) { return "", ownLayer(need.Layer) }),
		lookedFor: func(need turnNeed, _ func(string) string) string { return "this turn's change " + need.Name },
		found:     func(_ turnNeed, fact changeFact) string { return changeNeed{}.found(fact) },
	})
}

// turnNeed puts one of a policy's `changes` to what differs from the files at the user's last prompt.
type turnNeed struct{ Layer, Name string }

// baseline is the rules gate's note of a checkout's files at that prompt.
type baseline struct{ Finish, Checkout, Tree, Kept string }

// turnTest is the name under which the library looks for a test's lines.
const turnTest = "fits"

func describeTurn(ctx context.Context, s *Source, need turnNeed) (changeFact, error) {
	if s.Policy(need.Layer) == nil {
		return changeFact{}, fmt.Errorf("no layer %q is in force", need.Layer)
	}
	test, isNamed := s.Policy(need.Layer).Changes[need.Name]
	if !isNamed {
		return changeFact{}, fmt.Errorf(`policy.json has no change %q; name it under "changes"`, need.Name)
	}
	if s.Event.Event != event.Answer {
		return changeFact{}, errMissing
	}
	globs := s.Policy(need.Layer).Index.Finishes[test.Finish].Globs
	query := policy.ChangeQuery{Tests: map[string]policy.FileTest{turnTest: {Op: test.Op, Adds: test.Adds, Removes: test.Removes}}}
	all := changeFact{Files: []likeFiles{}, Paths: []string{}}
	for _, before := range s.baselinesOf(need.Layer, test.Finish) {
		source := changeSource{trigger: trigger{Dir: before.Checkout}, Since: before.Tree, Kept: before.Kept, Globs: globs}
		fact, err := describeChange(ctx, s, changeNeed{source, query, turnTest})
		if err != nil {
			return changeFact{}, err
		}
		all.Files = append(all.Files, fact.Files...)
		all.Paths = append(all.Paths, fact.Paths...)
	}
	all.Paths = all.Paths[:min(len(all.Paths), maxListed)]
	return all, nil
}

// baselinesOf gives none for an agent that has not written in this turn: what has changed is then someone else's work.
func (s *Source) baselinesOf(layer, finish string) (found []baseline) {
	notes := s.Input.Evidence.Session[layer+":baselines"]
	wrote := notes["wrote"]
	if s.Input.Agent != nil {
		wrote = s.Input.Evidence.Agent["finish"]["wrote"]
	}
	if wrote == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		var note baseline
		if json.Unmarshal(notes[key], &note) == nil && note.Finish == finish {
			found = append(found, note)
		}
	}
	return found
}
