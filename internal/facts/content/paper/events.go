package paper

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// event is a part of the line that bears on what the trigger sends.
type event struct {
	seq  int
	what string
	call *shell.Call
	// isStep says that it has a known effect, so that it matters whether it happens. A pending version already stands for either.
	isStep bool
	play   func(context.Context, *world) (mayFail bool, err error)
}

func wordsOf(call *shell.Call) string { return fmt.Sprintf("`%.60s`", call.Text) }

func unforeseeable(context.Context, *world) (bool, error) { return false, errUnforeseen }

func holds(call *shell.Call, seq int) bool { return call.Seq <= seq && seq <= max(call.Seq, call.Last) }

// events lists them in order.
func (p *player) events() (all []event) {
	ofGit := map[int]bool{}
	for _, call := range p.Calls {
		if !p.precedes(call.Seq) || holds(call, p.Trigger.Seq) {
			continue
		}
		p.noteSure(call)
		e, matters := p.eventOf(call)
		if matters {
			all = append(all, e)
		}
		ofGit[call.Seq] = matters && e.isStep
	}
	for _, file := range p.Writes {
		if !p.precedes(file.Seq) || ofGit[file.Seq] {
			continue
		}
		if e, matters := p.eventOfWrite(file); matters {
			all = append(all, e)
		}
	}
	// It comes last among the check's own events, since a formatter passes on the files as it leaves them.
	if p.Guard != 0 {
		all = append(all, event{seq: p.Guard, play: noteTested})
	}
	for i := range all {
		// In a loop, what follows the trigger also comes before it.
		if all[i].seq > p.Trigger.Seq {
			all[i].play = unforeseeable
		}
	}
	slices.SortStableFunc(all, func(a, b event) int { return a.seq - b.seq })
	return all
}

func noteTested(ctx context.Context, w *world) (bool, error) {
	err := w.load(ctx)
	w.tested = new(w.work)
	return false, err
}

// precedes is false for the trigger, and for what is part of a check.
func (p *player) precedes(seq int) bool {
	inCheck := slices.ContainsFunc(p.Calls, func(call *shell.Call) bool { return slices.Contains(p.Checks, call.Seq) && holds(call, seq) })
	return !inCheck && !holds(p.Trigger, seq) && seq <= max(p.Trigger.Seq, p.Trigger.Horizon)
}

// noteSure takes it that `cd` and git's own steps succeed, unless playing them shows otherwise. Any other call may fail.
func (p *player) noteSure(call *shell.Call) {
	isReached := strings.HasPrefix(p.Trigger.Branch, call.Branch) &&
		!slices.ContainsFunc(call.After, func(seq int) bool { return !p.sure[seq] && !slices.Contains(p.Trigger.After, seq) })
	p.sure[call.Seq] = isReached && (call.Program == "cd" || (call.Git != nil && !isIdle(call.Git)))
}

func (p *player) eventOf(call *shell.Call) (e event, matters bool) {
	e = event{seq: call.Seq, what: wordsOf(call), call: call}
	switch {
	case call.Git == nil:
		e.play = func(ctx context.Context, w *world) (bool, error) {
			w.doubt = p.leave(call.Seq, "refs", e.what)
			return false, w.write(ctx, write{content.PendingPath, p.leave(call.Seq, "files", e.what)})
		}
		return e, call.MayWrite && !call.IsWrapper()
	case isIdle(call.Git) || call.Idle || call.IsWrapper():
		return e, false
	}
	switch p.repositoryOf(call) {
	case unrelated:
		return e, false
	case related:
		e.play = unforeseeable
	default:
		e.play, e.isStep = p.playerOf(call, e.what), true
	}
	return e, true
}

type relation int

const (
	same relation = iota
	// related is a submodule, another worktree, or a repository that only a run would tell.
	related
	unrelated
)

func (p *player) repositoryOf(call *shell.Call) relation {
	if call.Cwd == "" || redirectsGit(call) {
		return related
	}
	top, found := paths.FindUp(paths.Real(call.Cwd), ".git")
	if top == p.view.Top {
		return same
	}
	_, isInside := paths.Rel(p.view.Top, top)
	if _, common := git.Dirs(top); found && (isInside || common == p.view.Common) {
		return related
	}
	return unrelated
}

var redirection = regexp.MustCompile(`^(--(git-dir|work-tree|namespace|config-env)\b|GIT_(DIR|WORK_TREE|INDEX_FILE|NAMESPACE|CONFIG\w*)=|core\.(autocrlf|eol|filemode|worktree)=)`)

// redirectsGit reports whether a call makes git use another index, work tree or configuration than its folder's.
func redirectsGit(call *shell.Call) bool {
	return slices.ContainsFunc(slices.Concat(call.Git.Options, call.Env), redirection.MatchString)
}

func (p *player) playerOf(call *shell.Call, what string) func(context.Context, *world) (bool, error) {
	if slices.Contains(historyCommands, call.Git.Command) {
		return func(ctx context.Context, w *world) (bool, error) {
			w.doubt = p.leave(call.Seq, "refs", what)
			// It stops halfway at a conflict.
			if !p.follows(call) {
				return false, errUnforeseen
			}
			return false, w.changeHistory(ctx, p.leave(call.Seq, "files", what))
		}
	}
	row, known := subcommands[call.Git.Command]
	if p.playsStash && call.Git.Command == "stash" {
		row, known = subcommand{stashSyntax, (*world).stash}, true
	}
	given := readArguments(row.syntax, call.Git.Arguments)
	return func(ctx context.Context, w *world) (bool, error) {
		s := &step{Call: call, arguments: given}
		switch {
		case !known || s.unknown:
			return false, errUnforeseen
		case s.has("--dry-run", "--help"):
			return false, nil
		}
		err := row.play(w, ctx, s)
		// What follows it in an && chain depends on it.
		p.sure[call.Seq] = p.sure[call.Seq] && !s.mayFail
		return s.mayFail, err
	}
}

func (p *player) eventOfWrite(file input.File) (e event, matters bool) {
	e = event{seq: file.Seq, what: "the change to " + cmp.Or(file.Rel, file.Path)}
	rel, isInside := paths.Rel(p.view.Top, file.Real)
	_, isGits := paths.Rel(p.view.Common, file.Real)
	change := write{rel, p.leave(file.Seq, rel, e.what)}
	switch isGone := file.Op == shell.OpDelete || file.Op == shell.OpMove || file.Op == shell.OpTrash; {
	case isGits && !strings.HasSuffix(file.Real, ".lock"):
		e.play = unforeseeable
		return e, true
	case file.Op == shell.OpMkdir:
		p.made[rel] = isInside
		return e, false
	case file.Dynamic, isInside && path.Base(rel) == ".gitattributes":
		change.path = content.PendingPath
	case !isInside || (rel != "." && !p.view.Selection.File(rel) && (!file.Recursive || !p.view.Selection.Folder(rel))):
		return e, false
	case isGone && file.Filter == nil && rel != "." && p.isSure(file.Seq):
		change.now = git.Version{}
	case file.Recursive && (file.IsDir || file.From != ""):
		change.path = content.PendingPath
	}
	e.play = func(ctx context.Context, w *world) (bool, error) { return false, w.write(ctx, change) }
	return e, true
}

// isSure reports whether the trigger only runs after a call has.
func (p *player) isSure(seq int) bool { return slices.Contains(p.Trigger.After, seq) }
