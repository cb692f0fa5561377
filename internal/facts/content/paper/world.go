package paper

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
)

// commit is a real one, or one that the line will make.
type commit struct {
	content.State
	// onPaper makes parent its parent, which may be nil.
	onPaper bool
	parent  *commit
}

func realCommit(id string) *commit {
	if id == "" {
		return nil
	}
	return &commit{State: content.State{Base: id}}
}

// state is empty for no commit.
func (c *commit) state() content.State {
	if c == nil {
		return content.State{}
	}
	return c.State
}

// real gives the id of the nearest commit that exists already; "" if there is none.
func (c *commit) real() string {
	for c != nil && c.onPaper {
		c = c.parent
	}
	return c.state().Base
}

func (c *commit) is(other *commit) bool {
	return c == other || (c != nil && other != nil && !c.onPaper && !other.onPaper && c.Base == other.Base)
}

type ref struct {
	*commit
	annotated bool
}

const (
	branches = "refs/heads/"
	tags     = "refs/tags/"
	remotes  = "refs/remotes/"
)

// world is the repository after some of the line's steps, in one of the ways in which they can go.
type world struct {
	*player
	refs   map[string]ref
	config git.Config
	// branch is a full name, or "" for a detached HEAD. previous is the one before the line's last switch.
	branch, previous string
	head             *commit
	// index and work are only read from the disk once a step needs them; loaded says so.
	index, work content.State
	loaded      bool
	// unread are the writes that wait for that.
	unread []write
	// tested is the work tree as the guarding check saw it.
	tested *content.State
	// doubt stands in every commit that is not made after it: a program of the line may have moved any ref.
	doubt git.Version
}

func (w *world) clone() *world {
	copied := *w
	copied.refs, copied.unread = maps.Clone(w.refs), slices.Clone(w.unread)
	return &copied
}

func (w *world) load(ctx context.Context) error {
	if w.loaded {
		return nil
	}
	var err error
	_, w.index, w.work, err = w.view.Layers(ctx)
	w.loaded = true
	for _, earlier := range w.unread {
		err = cmp.Or(err, w.write(ctx, earlier))
	}
	return err
}

// moveHead also moves the branch.
func (w *world) moveHead(to *commit) {
	w.head = to
	if w.branch != "" {
		w.refs[w.branch] = ref{commit: to}
	}
}

// fullName finds a ref by a short name, in the order of gitrevisions(7); "" if there is none.
func (w *world) fullName(name string) string {
	for _, full := range []string{name, "refs/" + name, tags + name, branches + name, remotes + name, remotes + name + "/HEAD"} {
		if _, exists := w.refs[full]; exists {
			return full
		}
	}
	return ""
}

// firstParents reads the start of what follows a name: ~, ~N, ^, ^0 or ^1.
var firstParents = regexp.MustCompile(`^(?:~(\d{1,4})?|\^([01])?)(?:$|([~^].*))`)

// resolve gives nil for a revision that names no commit.
func (w *world) resolve(ctx context.Context, revision string) *commit {
	name, suffix := revision, ""
	if at := strings.IndexAny(revision, "~^"); at >= 0 {
		name, suffix = revision[:at], revision[at:]
	}
	found := w.head
	if name != "HEAD" && name != "@" {
		full := w.fullName(name)
		if full == "" {
			return realCommit(w.view.Commit(ctx, revision))
		}
		found = w.refs[full].commit
	}
	suffix = strings.NewReplacer("^{}", "", "^{commit}", "").Replace(suffix)
	for found != nil && found.onPaper && suffix != "" {
		match := firstParents.FindStringSubmatch(suffix)
		if match == nil {
			return nil
		}
		steps, _ := strconv.Atoi(cmp.Or(match[1], match[2], "1"))
		suffix = match[3]
		if steps > 0 {
			found, suffix = found.parent, "~"+strconv.Itoa(steps-1)+suffix
		}
	}
	if found == nil || suffix == "" {
		return found
	}
	return realCommit(w.view.Commit(ctx, found.Base+suffix))
}

// write is a change that the line makes to the work tree, to content that only a run would tell.
type write struct {
	path string
	// now is the zero value for a file that is removed, with all that is below it.
	now git.Version
}

func (w *world) write(ctx context.Context, change write) error {
	if !w.loaded {
		w.unread = append(w.unread, change)
		return nil
	}
	present, err := w.picked(ctx, w.work, func(path string) bool {
		return path == change.path || (change.now.Mode == "" && strings.HasPrefix(path, change.path+"/"))
	})
	if len(present) == 0 {
		present = []git.Entry{{Path: change.path}}
	}
	w.work = replaced(w.work, present, change.now)
	return err
}

// picked lists some of a state's bound files.
func (w *world) picked(ctx context.Context, from content.State, picks func(path string) bool) (found []git.Entry, err error) {
	entries, err := w.view.Entries(ctx, from)
	for entry := range entries {
		if picks(entry.Path) {
			found = append(found, entry)
		}
	}
	return found, err
}

func replaced(s content.State, entries []git.Entry, by git.Version) content.State {
	changes := make([]git.Change, len(entries))
	for i, entry := range entries {
		changes[i] = git.Change{Path: entry.Path, Old: entry.Version, New: by}
	}
	return s.With(changes...)
}

// taking gives a state with another's versions of some files.
func (w *world) taking(ctx context.Context, into, from content.State, takes func(git.Change) bool) (content.State, error) {
	changes, err := w.view.Diff(ctx, into, from)
	return into.With(slices.DeleteFunc(changes, func(change git.Change) bool { return !takes(change) })...), err
}

// withPending gives a state in which the files that no call names are those that a step left.
func withPending(s content.State, left git.Version) content.State {
	return s.With(git.Change{Path: content.PendingPath, Old: s.Changes[content.PendingPath].Now, New: left})
}
