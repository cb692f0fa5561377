package hashing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/git/ignore"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// MaxTreeFiles is the most files that one tree may bind.
const MaxTreeFiles = 1_000_000

// entry is a file of a tree.
type entry struct {
	// path is relative to the tree.
	path  string
	stamp stamp.Stamp
	sum   [sha256.Size]byte
	// readable says that sum is that of the file's content.
	readable bool
}

// listing is a folder's files and folders, each sorted by name.
type listing struct {
	files   []entry
	folders []*listing
}

func (l *listing) appendTo(all []entry) []entry {
	all = append(all, l.files...)
	for _, folder := range l.folders {
		all = folder.appendTo(all)
	}
	return all
}

// walker lists a tree on all cores.
type walker struct {
	// root ends in a slash.
	root          string
	globs, except globs
	// isOwnWorktree is true of a folder that is a checkout of its own.
	isOwnWorktree func(top string) bool
	without       []string
	everything    bool
	workers       *errgroup.Group
	count         atomic.Int64
	census        *census
}

func walk(ctx context.Context, query TreeQuery) ([]entry, error) {
	chosen, err := Select(query)
	if err != nil {
		return nil, err
	}
	var rules ignore.Folder
	if !query.everything {
		rules, err = ignore.At(query.Dir)
	}
	if err != nil {
		return nil, err
	}
	w := &walker{root: strings.TrimSuffix(query.Dir, "/") + "/", globs: chosen.bound, except: chosen.except, without: query.Without}
	w.isOwnWorktree, w.everything, w.census = query.isOwnWorktree, query.everything, cmp.Or(query.census, &census{})
	w.workers, ctx = errgroup.WithContext(ctx)
	// Each folder gets a goroutine while there is room. Several per core keep all cores busy to the end.
	w.workers.SetLimit(8 * runtime.GOMAXPROCS(0))
	var top listing
	w.workers.Go(func() error { return w.list(ctx, w.root, rules, &top) })
	err = w.workers.Wait()
	entries := top.appendTo(make([]entry, 0, w.count.Load()))
	if errors.Is(err, errTooMany) && !query.everything {
		backlog := &Backlog{Dir: query.Dir}
		for i := range entries {
			backlog.Add(entries[i].path, entries[i].stamp.Size, false)
		}
		return nil, TooMany{backlog}
	}
	if err != nil {
		return nil, err
	}
	return entries, nil
}

var errTooMany = fmt.Errorf("it contains more than %d files", MaxTreeFiles)

// list takes a folder's path with its slash, and the rules of the folder around it (for the root, its own).
func (w *walker) list(ctx context.Context, dir string, rules ignore.Folder, into *listing) (err error) {
	defer recoverInto(&err)
	inner, err := w.read(dir, &rules, into)
	if dir != w.root && (textfile.IsAbsent(err) || (errors.Is(err, fs.ErrPermission) && !w.everything)) {
		return nil
	}
	w.census.add(dir[len(w.root):], len(into.files))
	if w.count.Add(int64(len(into.files))) > MaxTreeFiles {
		return errTooMany
	}
	for _, path := range inner {
		if err = errors.Join(err, ctx.Err()); err != nil {
			break
		}
		child := &listing{}
		into.folders = append(into.folders, child)
		visit := func() error { return w.list(ctx, path, rules, child) }
		if !w.workers.TryGo(visit) {
			err = visit()
		}
	}
	return err
}

// read fills in a folder's files, moves rules into it, and gives the folders to go on with.
func (w *walker) read(dir string, rules *ignore.Folder, into *listing) (inner []string, err error) {
	folder, err := stamp.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	items, err := folder.ReadDir(-1)
	if err != nil {
		return nil, err
	}
	if dir != w.root && !w.everything {
		holds := func(name string) bool {
			return slices.ContainsFunc(items, func(item fs.DirEntry) bool { return item.Name() == name })
		}
		path, hasGit := strings.TrimSuffix(dir, "/"), holds(".git")
		if hasGit && w.isOwnWorktree(path) {
			return nil, nil
		}
		*rules = rules.Enter(path, hasGit, holds(ignore.FileName))
	}
	into.files = make([]entry, 0, len(items))
	for _, item := range items {
		path := dir + item.Name()
		relative, isLink := path[len(w.root):], item.Type() == fs.ModeSymlink
		isDir := item.IsDir() || (isLink && w.follows(dir, path) && paths.IsDir(path))
		wanted := (isDir && w.globs.reach(relative+"/")) || (!isDir && w.globs.match(relative) && !w.except.match(relative))
		if !wanted || item.Name() == ".git" || slices.Contains(w.without, path) {
			continue
		}
		switch skipped, err := rules.Skips(path, isDir); {
		case err != nil:
			return nil, fmt.Errorf("which files git tracks is not known: %s", err.Error())
		case skipped:
		case isDir:
			inner = append(inner, path+"/")
		default:
			if err := into.add(folder, item, relative); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	slices.SortFunc(into.files, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	slices.Sort(inner)
	return inner, nil
}

// follows says whether a link to a folder is entered. Neither way leads into a loop.
func (w *walker) follows(dir, link string) bool {
	if !w.everything {
		return w.globs.spellOut(link[len(w.root):] + "/")
	}
	target := paths.Real(link)
	for above := paths.Clean(dir); len(above) >= len(w.root)-1 && above != paths.Dir(above); above = paths.Dir(above) {
		if _, isInside := paths.Rel(target, paths.Real(above)); isInside {
			return false
		}
	}
	return true
}

// add leaves out what has no content: a FIFO, a device, a link to no regular file, a file that is gone by now.
func (l *listing) add(folder *os.File, item fs.DirEntry, relative string) error {
	found, regular, err := stamp.In(folder, item.Name())
	if err == nil && regular {
		l.files = append(l.files, entry{path: relative, stamp: found})
	}
	if item.Type() == fs.ModeSymlink || textfile.IsAbsent(err) {
		return nil
	}
	return err
}

// isOwnWorktree is true of another worktree of the repository whose work tree holds Dir. Any other is part of Dir.
func (q TreeQuery) isOwnWorktree(top string) bool {
	ownTop, inRepository := paths.FindUp(q.Dir, ".git")
	if !inRepository || q.Bare {
		return false
	}
	_, ours := git.Dirs(ownTop)
	_, theirs := git.Dirs(top)
	return ours == theirs
}
