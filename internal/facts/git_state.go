package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
)

func init() {
	register(kind[trigger, branchFact]{
		name: "branch", provide: findBranches, Traits: Traits{MustBeKnown: true, MayBeLate: true}, open: openWith(trigger.place),
		lookedFor: func(trigger, func(string) string) string { return "the branch" },
		found:     func(_ trigger, fact branchFact) string { return fact.String() },
	})
	register(kind[trigger, workFact]{
		name: "dirty", provide: findUncommitted, Traits: Traits{MustBeKnown: true, MayBeLate: true}, open: openWith(trigger.place),
		lookedFor: func(trigger, func(string) string) string { return "uncommitted work" },
		found:     func(_ trigger, fact workFact) string { return fact.String() },
	})
	register(kind[trigger, workFact]{
		name: "loss", provide: findLosses, Traits: Traits{MayBeLate: true},
		lookedFor: func(trigger, func(string) string) string { return "work that the call would lose" },
		found:     func(_ trigger, fact workFact) string { return fact.String() },
	})
}

// branchFact has the branches that a push goes to, or the one that is checked out.
type branchFact struct {
	Branches []paper.Branch `json:"branches"`
	foreseen
}

func findBranches(ctx context.Context, s *Source, need trigger) (fact branchFact, err error) {
	line, view, err := s.open(ctx, need)
	switch {
	case err != nil:
	case view.Checkout == nil:
		fact.Branches = paper.SpelledBranches(line.Trigger)
	default:
		fact.Branches, err = paper.Branches(ctx, view, line)
	}
	if err != nil {
		fact.Branches = []paper.Branch{{Unknown: true}}
		fact.foreseen, err = foreseenOf(err)
	}
	return fact, err
}

func (f branchFact) String() string {
	var names []string
	for _, branch := range f.Branches {
		if branch.Unknown {
			branch.Name = "one that only a run would tell"
		}
		names = append(names, cmp.Or(branch.Name, "none"))
	}
	return cmp.Or(f.words(), strings.Join(names, ", "))
}

// workFact names the first few files, or branches, of some work.
type workFact struct {
	someFiles
	foreseen
}

func workOf(names []string, cause error) (fact workFact, err error) {
	fact.someFiles = someFiles{append([]string{}, names[:min(len(names), maxChangedShown)]...), len(names)}
	fact.foreseen, err = foreseenOf(cause)
	return fact, err
}

func (f workFact) String() string { return cmp.Or(f.words(), strings.Join(f.Names, ", "), "none") }

// findUncommitted is missing outside git.
func findUncommitted(ctx context.Context, s *Source, need trigger) (workFact, error) {
	line, view, err := s.open(ctx, need)
	if view.Checkout == nil {
		return workOf(nil, cmp.Or(err, errMissing))
	}
	scenes, err := paper.Uncommitted(ctx, view, line)
	if err != nil {
		return workOf(nil, err)
	}
	found, err := s.filesOf(ctx, view, scenes)
	if err != nil {
		return workFact{}, err
	}
	names := map[string]bool{}
	for _, file := range found.files {
		names[file.Path] = true
	}
	return workOf(slices.Sorted(maps.Keys(names)), nil)
}

// findLosses is about the call's whole repository, wherever the project's root is. It is missing outside git.
func findLosses(ctx context.Context, s *Source, need trigger) (workFact, error) {
	line, view, err := s.open(ctx, trigger{Call: need.Call})
	if view.Checkout == nil {
		return workOf(nil, cmp.Or(err, errMissing))
	}
	return workOf(paper.Losses(ctx, view, line))
}
