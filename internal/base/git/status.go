package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/base/stamp"
)

// Status is how the index and the work tree stand against HEAD, in one folder.
type Status struct {
	// Head is "" before the first commit.
	Head  string
	Dirty map[string]*Dirty
	// Index lists the index, sorted by path.
	Index []Entry
}

// Dirty is a file that may not be the same in all three.
type Dirty struct {
	Head, Index Version
	Work        WorkState
	// Tracked says that `git commit -a` takes it, and Frozen that `git add` passes it over, as the user has told it to.
	Tracked, Frozen bool
}

// WorkState is how a file of the work tree stands against the index.
type WorkState int

// The states.
const (
	AsInIndex WorkState = iota
	Gone
	// Differs leaves the file to be hashed.
	Differs
	// Nested is another repository.
	Nested
)

// Status does not look into submodules, since git would run their own filters there.
func (r *Repository) Status(ctx context.Context, folder string) (*Status, error) {
	var index string
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		index, err = r.listIndex(groupCtx, folder)
		return err
	})
	output, err := r.run(ctx, nil, limited(folder,
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")...)
	err = cmp.Or(err, group.Wait())
	s := &Status{Dirty: map[string]*Dirty{}}
	if slow, is := errors.AsType[*Slow](err); is {
		s.readIndex(r.Top, records(index))
		slow.Index = s.Index
	}
	if err != nil {
		return nil, err
	}
	for _, line := range records(output) {
		s.read(line)
	}
	s.readIndex(r.Top, records(index))
	return s, nil
}

// indexes spares a process for as long as an index does not change.
var indexes stamp.Kept[string]

func (r *Repository) listIndex(ctx context.Context, folder string) (string, error) {
	list := func(string) (stamp.Made[string], error) {
		output, err := r.run(ctx, nil, limited(folder, "ls-files", "-z", "--stage", "-v")...)
		return stamp.Made[string]{Value: output, Files: []string{r.GitDir + "/index"}, Bytes: len(output)}, err
	}
	// In a sparse checkout, the list also depends on which files are there.
	if r.Config.Bool("core.sparseCheckout") {
		made, err := list("")
		return made.Value, err
	}
	return indexes.Get(r.GitDir+"\x00"+folder, list)
}

// read takes a line of the format in git-status(1).
func (s *Status) read(line string) {
	switch kind, rest, _ := strings.Cut(line, " "); kind {
	case "#":
		if id, isHead := strings.CutPrefix(rest, "branch.oid "); isHead && id != "(initial)" {
			s.Head = id
		}
	case "1":
		f := strings.SplitN(rest, " ", 8)
		file := &Dirty{Head: version(f[2], f[5]), Index: version(f[3], f[6]), Work: workState(f[4])}
		file.Tracked = f[0][0] != 'D'
		if f[0][1] == '.' {
			file.Work = AsInIndex
		}
		s.Dirty[f[7]] = file
	case "u":
		// In a conflict, "ours" stands for HEAD, and the index holds nothing that could be committed.
		f := strings.SplitN(rest, " ", 10)
		ours := version(f[3], f[7])
		s.Dirty[f[9]] = &Dirty{Head: ours, Index: ours, Work: workState(f[5]), Tracked: true}
	case "?":
		path, isRepository := strings.CutSuffix(rest, "/")
		if s.Dirty[path] == nil {
			s.Dirty[path] = &Dirty{}
		}
		s.Dirty[path].Work = Differs
		if isRepository {
			s.Dirty[path].Work = Nested
		}
	}
}

func workState(mode string) WorkState {
	switch mode {
	case "000000":
		return Gone
	case ModeSubmodule:
		return Nested
	}
	return Differs
}

// readIndex also takes in the files that status was told not to look at: assume-unchanged, and skip-worktree.
func (s *Status) readIndex(top string, lines []string) {
	s.Index = make([]Entry, len(lines))
	for i, line := range lines {
		// A tag, MODE ID STAGE, a tab, and the path.
		head, path, _ := strings.Cut(line, "\t")
		mode, rest, _ := strings.Cut(head[2:], " ")
		id, _, _ := strings.Cut(rest, " ")
		s.Index[i] = Entry{path, Version{mode, id}}
		tag := head[0]
		if tag == 'H' || tag == 'M' || mode == ModeSubmodule {
			continue
		}
		work := Differs
		if _, err := os.Lstat(top + "/" + path); err != nil {
			// A sparse checkout leaves files out on purpose.
			if tag == 'S' || tag == 's' {
				continue
			}
			work = Gone
		}
		if s.Dirty[path] == nil {
			s.Dirty[path] = &Dirty{Head: Version{mode, id}, Index: Version{mode, id}, Tracked: true}
		}
		s.Dirty[path].Work, s.Dirty[path].Frozen = work, true
	}
}

// Tracked lists the paths of the index, sorted.
func (r *Repository) Tracked(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, nil, "ls-files", "-z")
	return records(output), err
}

// Ignores reports whether a folder is ignored, and holds nothing that is tracked.
func (r *Repository) Ignores(ctx context.Context, folder string) bool {
	// This command refuses the variable that makes paths literal.
	plain := *r
	plain.environment = append(slices.Clip(r.environment), "GIT_LITERAL_PATHSPECS=0")
	_, err := plain.run(ctx, nil, "check-ignore", "-q", "--", "./"+strings.TrimSuffix(folder, "/"))
	return err == nil
}
