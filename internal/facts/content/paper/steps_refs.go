package paper

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
)

// These steps change refs and settings.

func (w *world) switchTo(ctx context.Context, s *step) error {
	created := cmp.Or(s.options["--create"], s.options["--force-create"])
	if s.paths >= 0 || len(s.operands) > 1 || s.isDynamic() || s.has("--track") || (created == "" && len(s.operands) == 0 && !s.has("--detach")) {
		return errUnforeseen
	}
	branch, target := w.branch, w.head
	if len(s.operands) == 1 {
		branch, target = w.destination(ctx, s.operands[0].Text)
		if target == nil {
			return errUnforeseen
		}
	}
	switch _, exists := w.refs[branches+created]; {
	case s.has("--create") && exists:
		s.mayFail = true
		return nil
	case created != "":
		branch = branches + created
	case s.has("--detach"):
		branch = ""
	}
	// `git switch` takes nothing but a branch, unless it is told to.
	s.mayFail = branch == "" && s.Git.Command == "switch" && !s.has("--detach")
	err := w.carryOver(ctx, s, target)
	w.previous, w.branch = w.branch, branch
	w.moveHead(target)
	return err
}

// destination gives the branch, if any, and the commit that a switch goes to.
func (w *world) destination(ctx context.Context, name string) (string, *commit) {
	if name == "-" {
		name = strings.TrimPrefix(cmp.Or(w.previous, w.view.FullName(ctx, "@{-1}"), "@{-1}"), branches)
	}
	if local, exists := w.refs[branches+name]; exists {
		return branches + name, local.commit
	}
	if found := w.resolve(ctx, name); found != nil {
		return "", found
	}
	// git makes a branch of the name that one remote has.
	return branches + name, w.refs[remotes+"origin/"+name].commit
}

// carryOver takes what is not committed along to another commit. Where that is in the way, git refuses.
func (w *world) carryOver(ctx context.Context, s *step, target *commit) error {
	if target.is(w.head) {
		return nil
	}
	if err := w.load(ctx); err != nil {
		return err
	}
	status, _ := w.view.Status(ctx) // It has been loaded.
	moving, err := w.view.Between(ctx, w.head.real(), target.real())
	s.mayFail = s.mayFail || slices.ContainsFunc(moving, func(change git.Change) bool { return status.Dirty[change.Path] != nil })
	bound, diffErr := w.view.Diff(ctx, w.head.state(), target.state())
	if err := cmp.Or(err, diffErr); err != nil {
		return err
	}
	for _, layer := range []*content.State{&w.index, &w.work} {
		own, err := w.view.Diff(ctx, w.head.state(), *layer)
		if err != nil {
			return err
		}
		carried := slices.DeleteFunc(slices.Clone(own), func(change git.Change) bool {
			return slices.ContainsFunc(bound, func(other git.Change) bool { return other.Path == change.Path })
		})
		s.mayFail = s.mayFail || len(carried) < len(own)
		*layer = target.state().With(carried...)
	}
	return nil
}

// create makes the ref that a step's first operand names, at its second or at HEAD.
func (w *world) create(ctx context.Context, s *step, namespace string, annotated bool) error {
	target := w.head
	if len(s.operands) > 1 {
		target = w.resolve(ctx, s.operands[1].Text)
	}
	if target == nil || (len(s.operands) > 1 && s.operands[1].Dynamic) {
		return errUnforeseen
	}
	// A name that only a run would tell stands for itself, so that the same word finds it again.
	name := namespace + s.operands[0].Text
	if _, exists := w.refs[name]; !exists || s.has("--force") {
		w.refs[name] = ref{target, annotated}
	}
	return nil
}

func (w *world) tag(ctx context.Context, s *step) error {
	switch {
	case len(s.operands) == 0 || s.has("--list", "-n"):
	case s.has("--delete"):
		for _, name := range s.operands {
			delete(w.refs, tags+name.Text)
		}
	default:
		return w.create(ctx, s, tags, s.has("--annotate", "--local-user", "--message", "--file"))
	}
	return nil
}

func (w *world) editBranch(ctx context.Context, s *step) error {
	switch {
	case s.has("--set-upstream-to"):
		return w.setUpstream(s)
	// A branch that git may refuse to delete is judged as if it stayed.
	case len(s.operands) == 0 || s.has("--list", "--delete"):
		return nil
	case !s.has("--move"):
		return w.create(ctx, s, branches, false)
	case s.isDynamic():
		return errUnforeseen
	}
	from, to := w.branch, branches+s.operands[len(s.operands)-1].Text
	if len(s.operands) > 1 {
		from = branches + s.operands[0].Text
	}
	_, isTaken := w.refs[to]
	s.mayFail = isTaken && from != to
	if moved, exists := w.refs[from]; exists {
		delete(w.refs, from)
		w.refs[to] = moved
	}
	if w.branch == from {
		w.branch = to
	}
	return nil
}

func (w *world) setUpstream(s *step) error {
	upstream, branch := s.options["--set-upstream-to"], strings.TrimPrefix(w.branch, branches)
	if s.isDynamic() || w.fullName(upstream) != remotes+upstream {
		return errUnforeseen
	}
	if len(s.operands) > 0 {
		branch = s.operands[0].Text
	}
	remote, name, _ := strings.Cut(upstream, "/")
	w.config = w.config.With("branch."+branch+".remote="+remote, "branch."+branch+".merge="+branches+name)
	return nil
}

// fetch only moves the remote's branches, unless a refspec says where else to. The last known ones still stand for them.
func (w *world) fetch(_ context.Context, s *step) error {
	for _, word := range s.operands[min(1, len(s.operands)):] {
		if word.Dynamic || strings.Contains(word.Text, ":") {
			return errUnforeseen
		}
	}
	return nil
}

// editRemote takes a remote that is added or moved for one of which nothing is known.
func (w *world) editRemote(_ context.Context, s *step) error {
	switch {
	case len(s.operands) == 0 || slices.Contains([]string{"show", "get-url", "prune", "update"}, s.operands[0].Text):
		return nil
	case len(s.operands) < 2 || s.operands[1].Dynamic || !slices.Contains([]string{"add", "set-url", "remove", "rm"}, s.operands[0].Text):
		return errUnforeseen
	}
	maps.DeleteFunc(w.refs, func(name string, _ ref) bool { return strings.HasPrefix(name, remotes+s.operands[1].Text+"/") })
	return nil
}

// idleSections hold settings that bear on neither what is committed nor where it is pushed.
var idleSections = []string{
	"user.", "author.", "committer.", "commit.", "gpg.", "credential.", "http.", "safe.", "color.", "advice.", "pull.", "push.autosetupremote", "core.sshcommand",
}

func (w *world) configure(_ context.Context, s *step) error {
	if s.has("--list") || (len(s.operands) < 2 && !s.has("--unset")) {
		return nil
	}
	holdsKey := func(section string) bool { return strings.HasPrefix(strings.ToLower(s.operands[0].Text), section) }
	if len(s.operands) > 0 && slices.ContainsFunc(idleSections, holdsKey) {
		return nil
	}
	return errUnforeseen
}

// changeHistory plays a pull or the like: whatever it brings, it brings to HEAD, the index and the work tree alike.
func (w *world) changeHistory(ctx context.Context, brought git.Version) error {
	err := w.load(ctx)
	w.moveHead(&commit{State: withPending(w.head.state(), brought), onPaper: true, parent: w.head})
	w.index = withPending(w.index, brought)
	if _, isPending := w.work.Changes[content.PendingPath]; !isPending {
		w.work = withPending(w.work, brought)
	}
	return err
}
