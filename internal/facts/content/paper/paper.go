// Package paper works out what a push or a commit would send, by playing the earlier calls of its line forward. It runs none of them.
package paper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

const (
	// maxWorlds bounds the ways in which the steps that may not happen can go.
	maxWorlds = 16
	// maxTargets bounds the different contents of one push.
	maxTargets = 64
)

var errTooManyTargets = fmt.Errorf("the push sends more than %d different contents; push fewer refs at a time", maxTargets)

// Line is a trigger among the calls of its line.
type Line struct {
	Trigger *shell.Call
	// Calls are in order.
	Calls  []*shell.Call
	Writes []input.File
	// Checks are the calls, by Seq, that are taken not to write. Guard is the one that must pass for the trigger to run; 0 if there is none.
	Checks []int
	Guard  int
	// Exact, if set, replaces the trigger's words: git itself has said what it pushes.
	Exact *ExactPush

	playsStash bool
}

// ExactPush is what git tells its pre-push hook.
type ExactPush struct {
	Remote string     `json:"remote"`
	Refs   []ExactRef `json:"refs"`
}

// ExactRef is one that is set. Had is the object that the remote has there; "" for a new ref.
type ExactRef struct {
	Source      string `json:"source"`
	Object      string `json:"object"`
	Destination string `json:"destination"`
	Had         string `json:"had,omitempty"`
}

// Target is one content that the trigger may send.
type Target struct {
	content.Snapshot
	// Name is that of the ref, and IsHead says that it is what is checked out.
	Name   string
	IsHead bool
	// Pending words the earlier parts of the line that write some of it.
	Pending []string

	world *world
}

// Foresight is what a line would send.
type Foresight struct {
	// Targets leaves out what changes no bound file.
	Targets []Target
	// SetsRef says that it sends any commit at all.
	SetsRef bool
	// Unforeseen words an earlier call whose effect cannot be told. There are no Targets then.
	Unforeseen string
}

// player plays one line.
type player struct {
	Line
	view content.View
	// pending words each part of the line that has left a pending version, by that version's id.
	pending map[string]string
	// made holds the folders that the line creates.
	made map[string]bool
	// sure holds the calls that have run, and are taken to have succeeded, whenever the trigger runs.
	sure map[int]bool
}

// target is a commit that is sent, and those against which its change is measured. With none, every file counts as changed.
type target struct {
	name   string
	commit *commit
	bases  []*commit
	isHead bool
}

// Foresee plays a line whose trigger is `git push` or `git commit`.
func Foresee(ctx context.Context, view content.View, line Line) (Foresight, error) {
	worlds, err := playLine(ctx, view, line, nil)
	if step, is := errors.AsType[*Unforeseen](err); is {
		return Foresight{Unforeseen: step.What}, nil
	}
	if err != nil {
		return Foresight{}, err
	}
	var foresight Foresight
	for _, w := range worlds {
		err := w.send(ctx, &foresight)
		if errors.Is(err, errUnforeseen) {
			return Foresight{Unforeseen: wordsOf(line.Trigger)}, nil
		}
		if err != nil {
			return Foresight{}, err
		}
	}
	return foresight, nil
}

// playLine gives the ways in which things can stand when the trigger runs.
// An event that cannot be foreseen is passed over if it is harmless to the question.
func playLine(ctx context.Context, view content.View, line Line, isHarmless func(event) bool) ([]*world, error) {
	p := &player{Line: line, view: view, pending: map[string]string{}, made: map[string]bool{}, sure: map[int]bool{}}
	first, err := p.start(ctx)
	if err != nil {
		return nil, err
	}
	worlds := []*world{first}
	for _, e := range p.events() {
		next, err := p.advance(ctx, worlds, e)
		switch {
		case err == nil:
			worlds = next
		case !errors.Is(err, errUnforeseen):
			return nil, err
		case isHarmless == nil || !isHarmless(e):
			return nil, &Unforeseen{What: e.what}
		}
	}
	return worlds, nil
}

func (p *player) start(ctx context.Context) (*world, error) {
	refs, branch, err := p.view.Refs(ctx)
	w := &world{player: p, refs: make(map[string]ref, len(refs)), config: p.view.Config, branch: branch}
	for name, r := range refs {
		w.refs[name] = ref{realCommit(r.Commit), r.Annotated}
	}
	w.head = w.refs[w.branch].commit
	if w.branch == "" {
		w.head = realCommit(p.view.Commit(ctx, "HEAD"))
	}
	return w, err
}

// advance plays one event in each world. Where it may not happen, the world without it goes on too.
func (p *player) advance(ctx context.Context, worlds []*world, e event) (next []*world, err error) {
	for _, before := range worlds {
		after := before.clone()
		mayFail, err := e.play(ctx, after)
		if err != nil {
			return nil, err
		}
		next = append(next, after)
		if e.isStep && !p.follows(e.call) && (mayFail || !p.sure[e.call.Seq]) {
			next = append(next, before)
		}
	}
	if len(next) > maxWorlds {
		return nil, errUnforeseen
	}
	return next, nil
}

// follows reports whether the trigger only runs once a call has succeeded.
func (p *player) follows(call *shell.Call) bool { return slices.Contains(p.Trigger.After, call.Seq) }

// send adds what the trigger sends in this world.
func (w *world) send(ctx context.Context, into *Foresight) error {
	targets, err := w.targets(ctx)
	if err != nil {
		return err
	}
	for _, t := range targets {
		into.SetsRef = true
		state := t.commit.state()
		if _, isPending := state.Changes[content.PendingPath]; !isPending && w.doubt.Mode != "" {
			state = withPending(state, w.doubt)
		}
		changes, err := w.changesAny(ctx, t.bases, state)
		if err != nil {
			return err
		}
		if !changes {
			continue
		}
		snapshot, err := w.view.Snapshot(ctx, state, false)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(into.Targets, func(other Target) bool { return other.Digest == snapshot.Digest && other.world.tested == w.tested }) {
			continue
		}
		into.Targets = append(into.Targets, Target{snapshot, t.name, t.isHead, w.pendingIn(state), w})
		if len(into.Targets) > maxTargets {
			return errTooManyTargets
		}
	}
	return nil
}

func (w *world) targets(ctx context.Context) ([]target, error) {
	call := w.Trigger.Git
	if call.Command == "push" {
		p, updates, err := w.pushed(ctx)
		if err != nil {
			return nil, err
		}
		return p.targets(ctx, updates)
	}
	s := &step{Call: w.Trigger, arguments: readArguments(commitSyntax, call.Arguments)}
	switch {
	case s.has("--dry-run", "--help"):
		return nil, nil
	case s.unknown || redirectsGit(w.Trigger):
		return nil, errUnforeseen
	}
	err := w.commit(ctx, s)
	if err != nil {
		return nil, err
	}
	return []target{{"HEAD", w.head, []*commit{w.head.parent}, true}}, nil
}

// pushed gives the trigger as a push, with the refs that it sets.
func (w *world) pushed(ctx context.Context) (*push, []update, error) {
	if w.Exact != nil {
		p, updates := w.exactly(ctx)
		return p, updates, nil
	}
	p := w.newPush(w.Trigger.Git)
	updates := p.updates(ctx)
	followed, err := p.followed(ctx, updates)
	return p, append(updates, followed...), err
}

func (w *world) exactly(ctx context.Context) (*push, []update) {
	p := w.newPush(&shell.GitCall{Arguments: []shell.Word{{Text: "--"}, {Text: w.Exact.Remote}}})
	var updates []update
	for _, exact := range w.Exact.Refs {
		delete(p.known, exact.Destination)
		if had := w.view.Commit(ctx, cmp.Or(exact.Had, "-")); had != "" {
			p.known[exact.Destination] = had
		}
		if sent := realCommit(w.view.Commit(ctx, exact.Object)); sent != nil {
			updates = append(updates, update{strings.TrimPrefix(strings.TrimPrefix(exact.Source, branches), tags), exact.Destination, sent, ""})
		}
	}
	return p, updates
}

// changesAny is false if one of the bases has the same bound files. So it is for a merge that brings none of its own.
func (w *world) changesAny(ctx context.Context, bases []*commit, state content.State) (bool, error) {
	for _, base := range bases {
		changes, err := w.view.Diff(ctx, base.state(), state)
		if err != nil || len(changes) == 0 {
			return false, err
		}
	}
	return true, nil
}

func (w *world) pendingIn(states ...content.State) (parts []string) {
	for _, state := range states {
		for _, edit := range state.Changes {
			if edit.Now.Mode == content.ModePending {
				parts = append(parts, w.pending[edit.Now.ID])
			}
		}
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// Tested gives the work tree as the guarding check would see it, and the parts of the line that write it first.
func (t Target) Tested(ctx context.Context) (tested content.Snapshot, pending []string, err error) {
	if t.world.tested == nil {
		return tested, nil, nil
	}
	tested, err = t.world.view.Snapshot(ctx, *t.world.tested, true)
	return tested, t.world.pendingIn(tested.State), err
}

// Layers gives the index and the work tree as they would be when the trigger runs.
func (t Target) Layers(ctx context.Context) (index, work content.State, err error) {
	if err := t.world.load(ctx); err != nil {
		return index, work, err
	}
	work, err = t.world.view.WithInside(ctx, t.world.work, true)
	return t.world.index, work, err
}

// WorkTree gives the work tree as it would be when the trigger runs.
func (t Target) WorkTree(ctx context.Context) (content.Snapshot, error) {
	if err := t.world.load(ctx); err != nil {
		return content.Snapshot{}, err
	}
	return t.world.view.Snapshot(ctx, t.world.work, true)
}

func (p *player) leave(seq int, part, what string) git.Version {
	id := strconv.Itoa(seq) + part
	p.pending[id] = what
	return git.Version{Mode: content.ModePending, ID: id}
}
