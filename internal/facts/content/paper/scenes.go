package paper

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/content"
)

// Scene is a change that a trigger may have: what of State differs from every one of Bases.
type Scene struct {
	// Branch is the one that it lands on; "" if there is none.
	Branch string
	State  content.State
	Bases  []content.State
}

// Unforeseen is the error for a call whose effect cannot be told. It may be the trigger itself.
type Unforeseen struct {
	What      string
	IsTrigger bool
}

func (u *Unforeseen) Error() string { return "what " + u.What + " does cannot be foreseen" }

// Scenes gives the change of a commit or a push, and for any other call what is uncommitted. It leaves out what the remote has.
func Scenes(ctx context.Context, view content.View, line Line) (all []Scene, err error) {
	worlds, err := playLine(ctx, view, line, nil)
	if err != nil {
		return nil, err
	}
	for _, w := range worlds {
		scenes, err := w.scenes(ctx)
		if errors.Is(err, errUnforeseen) {
			return nil, &Unforeseen{wordsOf(line.Trigger), true}
		}
		if err != nil {
			return nil, err
		}
		all = append(all, scenes...)
	}
	return all, nil
}

func (l Line) command() string {
	if l.Trigger.Git == nil {
		return ""
	}
	return l.Trigger.Git.Command
}

func branchOf(ref string) string {
	if name, isBranch := strings.CutPrefix(ref, branches); isBranch {
		return name
	}
	return ""
}

func (w *world) scenes(ctx context.Context) ([]Scene, error) {
	switch w.command() {
	case "push":
		return w.pushScenes(ctx)
	case "commit":
		return w.commitScenes(ctx)
	}
	return w.uncommitted(ctx)
}

// Uncommitted is Scenes for a call that is neither a commit nor a push, whatever the trigger is.
func Uncommitted(ctx context.Context, view content.View, line Line) ([]Scene, error) {
	other := *line.Trigger
	other.Git, line.Trigger = nil, &other
	return Scenes(ctx, view, line)
}

func (w *world) uncommitted(ctx context.Context) ([]Scene, error) {
	err := w.load(ctx)
	head := []content.State{w.head.state()}
	return []Scene{{branchOf(w.branch), w.work, head}, {branchOf(w.branch), w.index, head}}, err
}

// merging gives the other parent of a merge that waits for its commit.
func (w *world) merging(ctx context.Context) []string {
	if id := w.view.Commit(ctx, "MERGE_HEAD"); id != "" {
		return []string{id}
	}
	return nil
}

func (w *world) commitScenes(ctx context.Context) ([]Scene, error) {
	targets, err := w.targets(ctx)
	if len(targets) == 0 {
		return nil, err
	}
	bases := append(states(w.merging(ctx)), w.head.parent.state())
	return []Scene{{branchOf(w.branch), w.head.state(), bases}}, err
}

func states(commits []string) (all []content.State) {
	for _, id := range commits {
		all = append(all, content.State{Base: id})
	}
	return all
}

func (w *world) pushScenes(ctx context.Context) (all []Scene, err error) {
	p, updates, err := w.pushed(ctx)
	if err != nil {
		return nil, err
	}
	// One question settles all the refs, such as old tags, that bring no commit.
	fresh, _, err := p.beyond(ctx, updates...)
	if err != nil {
		return nil, err
	}
	for _, u := range updates {
		if u.commit == nil || (!u.commit.onPaper && !fresh[u.commit.Base]) {
			continue
		}
		if len(all) == maxTargets {
			return nil, errTooManyTargets
		}
		var tips []string
		if id := u.commit.real(); id != "" {
			tips = append(tips, id)
		}
		if u.commit.onPaper {
			tips = append(tips, w.merging(ctx)...)
		}
		bases, err := Known(ctx, w.view, tips, slices.Collect(maps.Values(p.known)))
		if err != nil {
			return nil, err
		}
		if bases == nil {
			bases = []content.State{{}}
		}
		all = append(all, Scene{branchOf(u.destination), u.commit.state(), bases})
	}
	return all, nil
}

// Known gives the latest ancestors of some commits that the known ones have too.
func Known(ctx context.Context, view content.View, tips, known []string) ([]content.State, error) {
	if len(tips) == 0 || len(known) == 0 {
		return nil, nil
	}
	fresh, boundary, err := view.Beyond(ctx, tips, known)
	if err != nil {
		return nil, err
	}
	for _, id := range tips {
		if !fresh[id] {
			boundary = append(boundary, id)
		}
	}
	boundary, err = view.Independent(ctx, boundary)
	return states(boundary), err
}
