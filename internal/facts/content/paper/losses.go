package paper

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

const checkoutSyntax = "--create,-b= --force-create,-B= --force,-f --orphan= --conflict= --pathspec-from-file= --patch,-p --detach --track,-t?"

// discards has a row for each sub-command of which it can be told what it throws away. See option for the syntax.
var discards = map[string]struct {
	syntax string
	loses  func(*world, context.Context, arguments) ([]string, error)
}{
	"reset":    {"--hard --merge --keep --soft --mixed", (*world).lostByReset},
	"checkout": {checkoutSyntax, (*world).lostByCheckout},
	"switch":   {"--create,-c= --force-create,-C= --force,-f,--discard-changes --orphan= --conflict=", (*world).lostBySwitch},
	"restore":  {"--staged,-S --worktree,-W --source,-s= --conflict= --pathspec-from-file=", (*world).lostByRestore},
	"rm":       {"--force,-f --cached --pathspec-from-file=", (*world).lostByRemove},
	"clean":    {"--exclude,-e= -x -X", (*world).lostByClean},
	"branch":   {"--delete,-d,-D --move,-m,-M,--copy,-c,-C --force,-f --remotes,-r --set-upstream-to,-u=", (*world).lostByBranch},
	"push":     {pushSyntax, (*world).lostByPush},
	"worktree": {"--force,-f", (*world).lostByWorktree},
}

// Losses names the files and branches whose work a call of git may throw away.
func Losses(ctx context.Context, view content.View, line Line) (lost []string, err error) {
	row, known := discards[line.command()]
	unknown := &Unforeseen{wordsOf(line.Trigger), true}
	if !known || redirectsGit(line.Trigger) {
		return nil, unknown
	}
	line.playsStash = true
	worlds, err := playLine(ctx, view, line, func(e event) bool { return e.call != nil && onlyDiscards(e.call) })
	if err != nil {
		return nil, err
	}
	for _, w := range worlds {
		names, err := row.loses(w, ctx, readArguments(row.syntax, line.Trigger.Git.Arguments))
		if errors.Is(err, errUnforeseen) {
			return nil, unknown
		}
		if err != nil {
			return nil, err
		}
		lost = append(lost, names...)
	}
	slices.Sort(lost)
	return slices.Compact(lost), nil
}

// onlyDiscards is true of a step after which there is no more work to lose than before.
func onlyDiscards(call *shell.Call) bool {
	if call.Git == nil {
		return false
	}
	return slices.Contains([]string{"checkout", "switch", "restore", "clean", "submodule", "worktree", "fetch", "config"}, call.Git.Command) ||
		slices.Contains(historyCommands, call.Git.Command) || slices.Contains(call.Flags, "--hard")
}

// stash plays one that sets all work aside.
func (w *world) stash(ctx context.Context, s *step) error {
	isWhole := len(s.operands) == 0 || s.operands[0].Text == "save" || (len(s.operands) == 1 && s.operands[0].Text == "push")
	if !isWhole || s.unknown {
		return errUnforeseen
	}
	err := w.load(ctx)
	if err != nil {
		return err
	}
	isTracked := w.stageable(ctx, func(string) bool { return true }, !s.has("--include-untracked"))
	w.work, err = w.taking(ctx, w.work, w.head.state(), func(change git.Change) bool {
		_, isStaged := w.index.Changes[change.Path]
		return isStaged || isTracked(git.Change{Path: change.Path, Old: change.New})
	})
	w.index = w.head.state()
	return err
}

const stashSyntax = "--include-untracked,-u,--all,-a --message,-m="

// The kinds of uncommitted work.
type work int

const (
	unstaged work = 1 << iota
	staged
	untracked
)

// uncommittedIn names the files with some kinds of work among those that some words pick.
func (w *world) uncommittedIn(ctx context.Context, kinds work, words []shell.Word) (names []string, err error) {
	err = w.load(ctx)
	if err != nil {
		return nil, err
	}
	status, _ := w.view.Status(ctx) // It has been loaded.
	inIndex, err := w.view.Diff(ctx, w.head.state(), w.index)
	inWork, workErr := w.view.Diff(ctx, w.index, w.work)
	picks := w.picksOrAll(status, words)
	add := func(change git.Change, kind work) {
		// What the line itself has just written over a committed file is no loss, and neither is a deletion.
		isOwn := change.New.Mode == content.ModePending && status.Dirty[change.Path] == nil
		if kinds&kind != 0 && !isOwn && change.New.Mode != "" && change.New.Mode != git.ModeSubmodule && picks(change.Path) {
			names = append(names, change.Path)
		}
	}
	for _, change := range inIndex {
		add(change, staged)
	}
	for _, change := range inWork {
		file := status.Dirty[change.Path]
		if change.Old.Mode == "" && (file == nil || !file.Tracked) {
			add(change, untracked)
		} else if file == nil || !file.Frozen {
			add(change, unstaged)
		}
	}
	return names, cmp.Or(err, workErr)
}

// picksOrAll picks every file if some word names none that git knows.
func (w *world) picksOrAll(status *git.Status, words []shell.Word) func(string) bool {
	spec, known := readPathspec(w.view.Top, paths.Real(w.Trigger.Cwd), words)
	for _, named := range spec.included {
		isThere := paths.Exists(w.view.Top+"/"+string(named)) || slices.ContainsFunc(status.Index, func(entry git.Entry) bool { return named.picks(entry.Path) })
		known = known && isThere
	}
	return func(path string) bool { return !known || spec.picks(w.view.Folder, path) }
}

func (w *world) lostByReset(ctx context.Context, a arguments) ([]string, error) {
	switch {
	case a.has("--hard"):
		return w.uncommittedIn(ctx, staged|unstaged, nil)
	case a.has("--merge"):
		return w.uncommittedIn(ctx, staged, nil)
	}
	return nil, nil
}

func (w *world) lostByCheckout(ctx context.Context, a arguments) ([]string, error) {
	files, kinds := a.operands, unstaged
	if len(files) > 0 && len(files) != a.paths {
		if _, target := w.destination(ctx, files[0].Text); target != nil || a.paths >= 0 {
			files, kinds = files[1:], staged|unstaged
		}
	}
	if len(files) > 0 || a.has("--pathspec-from-file", "--patch") {
		return w.uncommittedIn(ctx, kinds, files)
	}
	return w.lostBySwitch(ctx, a)
}

func (w *world) lostBySwitch(ctx context.Context, a arguments) (lost []string, err error) {
	if a.has("--force") {
		lost, err = w.uncommittedIn(ctx, staged|unstaged, nil)
	}
	if !a.has("--force-create") || err != nil {
		return lost, err
	}
	moved, err := w.lostByMoving(ctx, a.options["--force-create"], a.operands)
	return append(lost, moved...), err
}

func (w *world) lostByRestore(ctx context.Context, a arguments) ([]string, error) {
	switch {
	case !a.has("--staged"):
		return w.uncommittedIn(ctx, unstaged, a.operands)
	case a.has("--worktree"):
		return w.uncommittedIn(ctx, staged|unstaged, a.operands)
	}
	return nil, nil
}

func (w *world) lostByRemove(ctx context.Context, a arguments) ([]string, error) {
	if !a.has("--force") || a.has("--cached") {
		return nil, nil
	}
	return w.uncommittedIn(ctx, staged|unstaged, a.operands)
}

func (w *world) lostByClean(ctx context.Context, a arguments) (lost []string, err error) {
	if len(a.operands) == 0 {
		a.operands = []shell.Word{{Text: "."}}
	}
	if !a.has("-X") {
		lost, err = w.uncommittedIn(ctx, untracked, a.operands)
	}
	if !a.has("-x", "-X") || err != nil {
		return lost, err
	}
	spec, known := readPathspec(w.view.Top, paths.Real(w.Trigger.Cwd), a.operands)
	ignored, err := w.view.Ignored(ctx)
	return append(lost, slices.DeleteFunc(ignored, func(path string) bool { return known && !spec.picks("", strings.TrimSuffix(path, "/")) })...), err
}

func (w *world) lostByBranch(ctx context.Context, a arguments) (lost []string, err error) {
	switch last := len(a.operands) - 1; {
	case last < 0 || a.has("--remotes"):
		return nil, nil
	case a.isDynamic():
		return nil, errUnforeseen
	case a.has("--move"):
		return w.lostByMoving(ctx, a.operands[last].Text, a.operands[:last])
	case !a.has("--delete"):
		return w.lostByMoving(ctx, a.operands[0].Text, a.operands[1:])
	}
	others := maps.Clone(w.refs)
	for _, name := range a.operands {
		delete(others, branches+name.Text)
	}
	others["HEAD"] = ref{commit: w.head}
	for _, name := range a.operands {
		doomed, exists := w.refs[branches+name.Text]
		if !exists {
			return nil, errUnforeseen
		}
		lost, err = w.addIfAlone(ctx, lost, name.Text, doomed.commit, others)
		if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

// lostByMoving is for a branch that is set to a start point, which is HEAD unless one is given.
func (w *world) lostByMoving(ctx context.Context, name string, start []shell.Word) ([]string, error) {
	moved, exists := w.refs[branches+name]
	if !exists {
		return nil, nil
	}
	others := maps.Clone(w.refs)
	others[branches+name] = ref{commit: w.head}
	if len(start) > 0 {
		others[branches+name] = ref{commit: w.resolve(ctx, start[0].Text)}
	}
	return w.addIfAlone(ctx, nil, name, moved.commit, others)
}

// addIfAlone adds a branch to the lost if it has a commit that none of some other refs has.
func (w *world) addIfAlone(ctx context.Context, lost []string, name string, tip *commit, others map[string]ref) ([]string, error) {
	if tip == nil {
		return lost, nil
	}
	var held []string
	for other, r := range others {
		switch {
		case other == "refs/stash" || r.real() == "":
		case r.is(tip):
			return lost, nil
		default:
			held = append(held, r.real())
		}
	}
	if !tip.onPaper {
		fresh, _, err := w.view.Beyond(ctx, []string{tip.Base}, held)
		if len(fresh) == 0 {
			return lost, err
		}
	}
	return append(lost, "the commits of "+name), nil
}

// lostByPush can only tell of a branch that is deleted: it is merged if the remote's default branch has it.
func (w *world) lostByPush(ctx context.Context, a arguments) (lost []string, err error) {
	p := w.newPush(w.Trigger.Git)
	if a.has("--force", "--force-with-lease", "--mirror", "--prune") || slices.ContainsFunc(p.operands, func(word shell.Word) bool { return strings.HasPrefix(word.Text, "+") }) {
		return nil, errUnforeseen
	}
	deleted, defaults := p.deleted(), map[string]ref{}
	for _, name := range w.defaults(ctx, p.remote) {
		if !slices.Contains(deleted, branches+name) {
			defaults[name] = ref{commit: realCommit(p.known[branches+name])}
		}
	}
	for _, name := range deleted {
		if p.known[name] == "" {
			return nil, errUnforeseen
		}
		lost, err = w.addIfAlone(ctx, lost, p.remote+"/"+branchOf(name), realCommit(p.known[name]), defaults)
		if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

func (w *world) lostByWorktree(ctx context.Context, a arguments) ([]string, error) {
	if len(a.operands) != 2 || a.operands[0].Text != "remove" || a.isDynamic() {
		return nil, errUnforeseen
	}
	status, err := w.view.StatusAt(ctx, paths.Real(paths.Join(w.Trigger.Cwd, a.operands[1].Text)))
	if status == nil {
		return nil, cmp.Or(err, errUnforeseen)
	}
	var lost []string
	for path := range status.Dirty {
		lost = append(lost, a.operands[1].Text+"/"+path)
	}
	return lost, nil
}
