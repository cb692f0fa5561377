package facts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
)

func init() {
	register(kind[nearestNeed, nearestFact]{
		name: "content.nearest", provide: findNearest, Traits: Traits{OfCheckout: true, MayBeLate: true},
		lookedFor: func(nearestNeed, func(string) string) string { return "the pass that is nearest to it" },
		found:     func(_ nearestNeed, fact nearestFact) string { return fact.Differences.String() },
	})
}

// nearestNeed asks how a content differs from the nearest of some work trees that passed. It is missing if none can be compared.
type nearestNeed struct {
	contentNeed
	// Target is a position in the content's fact.
	Target int
	// Passes are states, the latest first. The work tree that the guard would see comes before them.
	Passes []string
	// Start is the state of the work tree at the session's first event.
	Start string
}

type nearestFact struct {
	// Pass is a position in the need's; -1 for the guard.
	Pass        int         `json:"pass"`
	Differences differences `json:"differences"`
}

// differences sorts files by how they came to differ.
type differences map[difference]*someFiles

type difference string

const (
	// changed files are no longer as they passed. The others are, but the content has them otherwise.
	changedSince difference = "changed"
	notAdded     difference = "notAdded"
	notCommitted difference = "notCommitted"
	notDeleted   difference = "deleted"
	// unfinished files were uncommitted at the session's first event, are still as they were, and no recorded session wrote them.
	unfinished difference = "unfinished"
)

type someFiles struct {
	Names []string `json:"names"`
	Count int      `json:"count"`
}

func (d differences) add(how difference, name string) {
	if d[how] == nil {
		d[how] = &someFiles{}
	}
	d[how].Count++
	if len(d[how].Names) < maxChangedShown {
		d[how].Names = append(d[how].Names, name)
	}
}

func (d differences) String() string {
	var parts []string
	for _, how := range slices.Sorted(maps.Keys(d)) {
		parts = append(parts, fmt.Sprintf("%d %s, first %s", d[how].Count, how, strings.Join(d[how].Names, ", ")))
	}
	return strings.Join(parts, "; ")
}

// sides are a content, with the index and the work tree beside it.
type sides struct {
	view              content.View
	sent, index, work content.State
	// isUnfinished may be nil.
	isUnfinished func(git.Change) bool
}

func sidesOf(ctx context.Context, view content.View, target paper.Target) (*sides, error) {
	index, work, err := target.Layers(ctx)
	return &sides{view: view, sent: target.State, index: index, work: work}, err
}

// sort adds the changes from a pass to the content.
func (s *sides) sort(ctx context.Context, pass content.State, changes []git.Change, into differences) error {
	sincePass, err := s.view.Compare(ctx, pass, s.work)
	if err != nil {
		return err
	}
	unstaged, err := s.view.Diff(ctx, s.index, s.work)
	isEdited, isUntracked := map[string]bool{}, map[string]bool{}
	for _, change := range sincePass {
		isEdited[change.Path] = true
	}
	for _, change := range unstaged {
		isUntracked[change.Path] = change.Old.Mode == ""
	}
	for _, change := range changes {
		how := notCommitted
		switch {
		case isEdited[change.Path]:
			how = changedSince
		case s.isUnfinished != nil && s.isUnfinished(change):
			how = unfinished
		case change.Old.Mode == "":
			how = notDeleted
		case isUntracked[change.Path]:
			how = notAdded
		}
		into.add(how, s.view.Selection.Relative(change.Path))
	}
	return err
}

func findNearest(ctx context.Context, s *Source, need nearestNeed) (nearestFact, error) {
	sent, guarded, err := s.sidesFor(ctx, need)
	if err != nil {
		return nearestFact{}, err
	}
	atStart, err := s.stillAsAtStart(ctx, sent, need.Start)
	if err != nil {
		return nearestFact{}, err
	}
	nearest := nearestPass{distance: math.MaxInt}
	if guarded != nil {
		nearest.offer(ctx, sent, -1, *guarded, atStart)
	}
	for i, name := range need.Passes {
		pass, found, err := s.loadState(ctx, name)
		if err != nil {
			return nearestFact{}, err
		}
		// A check that guards the trigger is the one that the agent means.
		if found && (guarded == nil || nearest.distance > 0) {
			nearest.offer(ctx, sent, i, pass, atStart)
		}
	}
	if nearest.distance == math.MaxInt {
		return nearestFact{}, cmp.Or(ctx.Err(), errMissing)
	}
	authors := &authorship{Source: s, checkout: sent.view.Checkout}
	sent.isUnfinished = func(change git.Change) bool {
		return atStart.explains(change) && !authors.sessionWrote(ctx, change.Path)
	}
	fact := nearestFact{nearest.position, differences{}}
	err = sent.sort(ctx, nearest.state, nearest.changes, fact.Differences)
	if authors.err != nil {
		return fact, fatal{authors.err}
	}
	return fact, err
}

// sidesFor also gives the work tree as the guard would see it; nil without one.
func (s *Source) sidesFor(ctx context.Context, need nearestNeed) (*sides, *content.State, error) {
	f, err := s.foresee(ctx, need.contentNeed)
	if err != nil {
		return nil, nil, err
	}
	if f == nil || f.isNested {
		view, err := s.view(ctx, s.treeQuery(need.boundFiles))
		if err != nil {
			return nil, nil, err
		}
		now, err := view.WorkTree(ctx)
		return &sides{view: view, sent: now.State, index: now.State, work: now.State}, nil, err
	}
	if need.Target < 0 || need.Target >= len(f.Targets) || f.view.Bare {
		return nil, nil, errMissing
	}
	sent, err := sidesOf(ctx, f.view, f.Targets[need.Target])
	if err != nil || need.Guard == 0 {
		return sent, nil, err
	}
	tested, _, err := f.Targets[need.Target].Tested(ctx)
	return sent, &tested.State, err
}

// leftAlone holds the edits that were uncommitted at the session's start, and are the same now.
type leftAlone map[string]content.Edit

// explains is true where a pass had such an edit, and the content has the file without it.
func (l leftAlone) explains(change git.Change) bool {
	edit, isLeft := l[change.Path]
	return isLeft && edit == content.Edit{Was: change.New, Now: change.Old}
}

func (s *Source) stillAsAtStart(ctx context.Context, sent *sides, start string) (leftAlone, error) {
	// git's hook has no session, so nothing was there before it.
	if s.Input.Host == hookHost {
		return nil, nil
	}
	state, _, err := s.loadState(ctx, start)
	maps.DeleteFunc(state.Changes, func(path string, edit content.Edit) bool { return sent.work.Changes[path] != edit })
	return state.Changes, err
}

type nearestPass struct {
	position int
	state    content.State
	changes  []git.Change
	// distance counts the changes, but for those that were there at the start.
	distance int
}

// offer passes over a state whose commit git has dropped.
func (n *nearestPass) offer(ctx context.Context, sent *sides, position int, pass content.State, atStart leftAlone) {
	changes, err := sent.view.Compare(ctx, pass, sent.sent)
	distance := 0
	for _, change := range changes {
		if !atStart.explains(change) {
			distance++
		}
	}
	if err == nil && len(changes) > 0 && distance < n.distance && (n.position >= 0 || distance == 0) {
		*n = nearestPass{position, pass, changes, distance}
	}
}
