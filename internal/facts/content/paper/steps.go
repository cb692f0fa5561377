package paper

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// errUnforeseen is that of a step whose effect cannot be told from its words.
var errUnforeseen = errors.New("unforeseen")

// step is a call of git that comes before the trigger.
type step struct {
	*shell.Call
	arguments
	// mayFail says that git may refuse it, and then change nothing.
	mayFail bool
}

// subcommand is a row of what can be played forward. See option for the syntax.
type subcommand struct {
	syntax string
	play   func(*world, context.Context, *step) error
}

const commitSyntax = `--all,-a --amend --include,-i --only,-o --message,-m= --file,-F= --reuse-message,-C= --reedit-message,-c= --author= --date=
	--fixup= --squash= --trailer= --template,-t= --cleanup= --signoff,-s --gpg-sign,-S? --edit,-e --no-verify,-n --verify --allow-empty --allow-empty-message
	--reset-author --status --untracked-files,-u? --post-rewrite --dry-run,--short,--porcelain,--long`

var subcommands = map[string]subcommand{
	"add":      {addSyntax, (*world).add},
	"stage":    {addSyntax, (*world).add},
	"rm":       {"--cached --force,-f -r --ignore-unmatch --dry-run,-n", (*world).remove},
	"mv":       {"--force,-f --dry-run,-n", (*world).move},
	"commit":   {commitSyntax, (*world).commit},
	"reset":    {"--soft --mixed", (*world).reset},
	"restore":  {"--staged,-S", (*world).unstage},
	"switch":   {"--create,-c= --force-create,-C= --detach,-d --track,-t? --guess", (*world).switchTo},
	"checkout": {"--create,-b= --force-create,-B= --detach --track,-t? --guess", (*world).switchTo},
	"tag": {
		"--annotate,-a,--sign,-s --local-user,-u= --message,-m= --file,-F= --force,-f --delete,-d --cleanup= --list,-l,--contains,--points-at,--merged -n? --sort= --format=",
		(*world).tag,
	},
	"branch": {
		"--move,-m,-M --delete,-d,-D --force,-f --track,-t? --set-upstream-to,-u= " +
			"--list,-l,--all,-a,--remotes,-r,--show-current,--contains,--merged,--points-at --sort= --format=",
		(*world).editBranch,
	},
	"fetch":  {"--all --prune,-p --tags,-t --force,-f --depth= --unshallow", (*world).fetch},
	"remote": {"--push --fetch,-f", (*world).editRemote},
	"config": {"--global --local --list,-l,--get,--get-all,--get-regexp --add --unset --bool", (*world).configure},
}

const addSyntax = "--all,-A --update,-u --force,-f --dry-run,-n --intent-to-add,-N"

// idleCommands change nothing that a commit or a push goes by. A second word is a sub-command's own.
var idleCommands = strings.Split("status,log,show,diff,blame,annotate,grep,shortlog,describe,reflog,whatchanged,range-diff,show-branch,cherry,push,help,version,"+
	"rev-parse,rev-list,ls-files,ls-tree,ls-remote,check-ignore,check-attr,merge-base,show-ref,for-each-ref,name-rev,cat-file,var,count-objects,fsck,gc,"+
	"diff-tree,diff-index,diff-files,verify-commit,verify-tag,stash list,stash show,worktree list,worktree prune,submodule status,"+
	"lfs status,lfs ls-files,lfs push,lfs fetch", ",")

// historyCommands bring HEAD, the index and the work tree the same changes, or stop the line.
var historyCommands = []string{"pull", "merge", "rebase", "cherry-pick", "revert"}

func isIdle(call *shell.GitCall) bool {
	return slices.Contains(idleCommands, call.Command) ||
		(len(call.Arguments) > 0 && slices.Contains(idleCommands, call.Command+" "+call.Arguments[0].Text))
}

// pathspec reads a step's paths, and makes sure that the index and the work tree are at hand.
func (w *world) pathspec(ctx context.Context, s *step, words []shell.Word) (func(string) bool, error) {
	spec, known := readPathspec(w.view.Top, paths.Real(s.Cwd), words)
	if !known {
		return nil, errUnforeseen
	}
	err := w.load(ctx)
	if err != nil {
		return nil, err
	}
	status, err := w.view.Status(ctx)
	for _, named := range spec.included {
		// git refuses the whole call for a name that it does not know, or that it ignores.
		isDirty := slices.ContainsFunc(slices.Collect(maps.Keys(status.Dirty)), named.picks)
		s.mayFail = s.mayFail || (!isDirty && !paths.Exists(w.view.Top+"/"+string(named)))
	}
	return func(path string) bool { return spec.picks(w.view.Folder, path) }, err
}

// stageable tells the changes of the work tree that git takes.
func (w *world) stageable(ctx context.Context, picks func(string) bool, onlyTracked bool) func(git.Change) bool {
	status, _ := w.view.Status(ctx) // It has been loaded.
	return func(change git.Change) bool {
		file := cmp.Or(status.Dirty[change.Path], &git.Dirty{})
		isIntended := file.Tracked && file.Head.Mode == "" && file.Index.Mode == ""
		isTracked := (change.Old.Mode != "" || isIntended) && change.Path != content.PendingPath
		return picks(change.Path) && !file.Frozen && (isTracked || !onlyTracked)
	}
}

func (w *world) add(ctx context.Context, s *step) error {
	switch {
	case s.has("--force", "--intent-to-add", "--no-all"):
		return errUnforeseen
	case len(s.operands) == 0 && !s.has("--all", "--update"):
		return nil
	}
	picks, err := w.pathspec(ctx, s, s.operands)
	if err != nil {
		return err
	}
	w.index, err = w.taking(ctx, w.index, w.work, w.stageable(ctx, picks, s.has("--update")))
	return err
}

func (w *world) remove(ctx context.Context, s *step) error {
	picks, err := w.pathspec(ctx, s, s.operands)
	if err != nil || len(s.operands) == 0 {
		return err
	}
	tracked, err := w.picked(ctx, w.index, picks)
	if err != nil {
		return err
	}
	isTracked := map[string]bool{}
	for _, entry := range tracked {
		isTracked[entry.Path] = true
		_, isEdited := w.work.Changes[entry.Path]
		isNamed := slices.ContainsFunc(s.operands, func(word shell.Word) bool { return path.Base(word.Text) == path.Base(entry.Path) })
		s.mayFail = s.mayFail || (isEdited && !s.has("--force")) || (!isNamed && !s.has("-r"))
	}
	w.index = replaced(w.index, tracked, git.Version{})
	if s.has("--cached") {
		return nil
	}
	present, err := w.picked(ctx, w.work, func(path string) bool { return isTracked[path] })
	w.work = replaced(w.work, present, git.Version{})
	return err
}

func (w *world) move(ctx context.Context, s *step) error {
	spec, known := readPathspec(w.view.Top, paths.Real(s.Cwd), s.operands)
	if !known || len(spec.included) < 2 {
		return errUnforeseen
	}
	if err := w.load(ctx); err != nil {
		return err
	}
	last := len(spec.included) - 1
	for _, source := range spec.included[:last] {
		from, to := string(source), string(spec.included[last])
		if last > 1 || w.isFolder(to) {
			to = path.Join(to, path.Base(from))
		}
		s.mayFail = s.mayFail || paths.Exists(w.view.Top+"/"+to) || !w.isFolder(path.Dir(to))
		if err := w.rename(ctx, s, from, to); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) isFolder(rel string) bool {
	return w.made[rel] || paths.IsDir(paths.Join(w.view.Top, rel))
}

// rename moves a file or a folder in the index and in the work tree.
func (w *world) rename(ctx context.Context, s *step, from, to string) error {
	below := func(folder string) func(string) bool {
		return func(path string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }
	}
	status, _ := w.view.Status(ctx) // It has been loaded.
	// What a file holds that was not bound is not known here.
	for _, entry := range status.Index {
		if below(from)(entry.Path) && !w.view.Binds(entry.Path, entry.Version) && w.view.Binds(to+entry.Path[len(from):], entry.Version) {
			return errUnforeseen
		}
	}
	for i, layer := range []*content.State{&w.index, &w.work} {
		moved, err := w.picked(ctx, *layer, below(from))
		if err != nil {
			return err
		}
		// git refuses a file that it does not track.
		if i == 0 && len(moved) == 0 && w.view.Selection.File(from) {
			s.mayFail = true
			return nil
		}
		overwritten, err := w.picked(ctx, *layer, below(to))
		if err != nil {
			return err
		}
		*layer = replaced(*layer, slices.Concat(moved, overwritten), git.Version{})
		var arrivals []git.Change
		for _, entry := range moved {
			arrivals = append(arrivals, git.Change{Path: to + entry.Path[len(from):], New: entry.Version})
		}
		*layer = layer.With(arrivals...)
	}
	return nil
}

func (w *world) commit(ctx context.Context, s *step) error {
	picks, err := w.pathspec(ctx, s, s.operands)
	if err != nil {
		return err
	}
	if s.has("--all") || len(s.operands) > 0 {
		w.index, err = w.taking(ctx, w.index, w.work, w.stageable(ctx, picks, true))
	}
	made := &commit{State: w.index, onPaper: true, parent: w.head}
	if err == nil && !s.has("--include") && (len(s.operands) > 0 || s.has("--only")) {
		made.State, err = w.taking(ctx, w.head.state(), w.index, func(change git.Change) bool { return len(s.operands) > 0 && picks(change.Path) })
	}
	if err != nil {
		return err
	}
	if s.has("--amend") {
		made.parent = w.resolve(ctx, "HEAD~1")
	}
	// git refuses to commit nothing, and only the bound files are known here.
	changes, err := w.view.Diff(ctx, w.head.state(), made.State)
	s.mayFail = s.mayFail || (len(changes) == 0 && !s.has("--amend", "--allow-empty"))
	s.mayFail = s.mayFail || (!s.has("--no-verify") && w.view.HasHook("pre-commit", "commit-msg"))
	w.moveHead(made)
	return err
}

func (w *world) reset(ctx context.Context, s *step) error {
	target, files := w.head, s.operands
	if len(files) > 0 && len(files) != s.paths && !files[0].Dynamic {
		if named := w.resolve(ctx, files[0].Text); named != nil {
			target, files = named, files[1:]
		}
	}
	picks, err := w.pathspec(ctx, s, files)
	switch {
	case err != nil:
		return err
	case len(files) > 0:
		w.index, err = w.taking(ctx, w.index, target.state(), func(change git.Change) bool { return picks(change.Path) })
		return err
	case !s.has("--soft"):
		w.index = target.state()
	}
	w.moveHead(target)
	return nil
}

func (w *world) unstage(ctx context.Context, s *step) error {
	if !s.has("--staged") || len(s.operands) == 0 {
		return errUnforeseen
	}
	s.paths = len(s.operands)
	return w.reset(ctx, s)
}
