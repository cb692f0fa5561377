package content

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
)

// View is a checkout as far as one check is bound to it.
type View struct {
	*Checkout
	Selection hashing.Selection
	// Unhashed is for questions that need no digest. A file that differs from the index then gets an id that starts with OnDisk.
	Unhashed bool
}

// OnDisk is followed by a file's path from the top.
const OnDisk = "disk:"

// View takes a selection whose paths start at the checkout's folder.
func (c *Checkout) View(selection hashing.Selection) View {
	return View{Checkout: c, Selection: selection.From(c.Folder)}
}

// Binds reports whether a file counts. A link or a submodule does if it may hold a file that would.
func (v View) Binds(path string, version git.Version) bool {
	switch version.Mode {
	case "":
		return false
	case git.ModeLink, git.ModeSubmodule:
		return v.Selection.Folder(path)
	case ModePending:
		return path == PendingPath || v.Selection.File(path)
	}
	return v.Selection.File(path)
}

const (
	// ModePending marks what an earlier part of a line will write. Its ID says which part.
	ModePending = "pending"
	// PendingPath stands for all files that a program may write without naming them.
	PendingPath = "\x00"
)

// Layers gives the states of HEAD, of the index and of the work tree.
func (v View) Layers(ctx context.Context) (head, index, work State, err error) {
	status, err := v.Status(ctx)
	if err != nil {
		return head, index, work, err
	}
	var toHash []git.Entry
	for path, file := range status.Dirty {
		if file.Work == git.Differs && v.bindsOnDisk(path) && v.hashes(file) {
			toHash = append(toHash, git.Entry{Path: path, Version: file.Index})
		}
	}
	if err := v.hash(ctx, toHash); err != nil {
		return head, index, work, err
	}
	var staged, unstaged []git.Change
	for path, file := range status.Dirty {
		now, err := v.workVersion(ctx, path, file)
		if err != nil {
			return head, index, work, err
		}
		staged = append(staged, git.Change{Path: path, Old: file.Head, New: file.Index})
		unstaged = append(unstaged, git.Change{Path: path, Old: file.Head, New: now})
	}
	head = State{Base: status.Head}
	return head, head.With(v.bound(staged)...), head.With(v.bound(unstaged)...), nil
}

// hashes is always true of a file that git was told not to look at.
func (v View) hashes(file *git.Dirty) bool { return !v.Unhashed || file.Frozen }

func unhashed(top, path string) git.Version {
	info, err := os.Lstat(top + "/" + path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return git.Version{Mode: "100644", ID: OnDisk + path}
	case err == nil && info.Mode().Type() == fs.ModeSymlink:
		return git.Version{Mode: git.ModeLink, ID: OnDisk + path}
	}
	return git.Version{}
}

func (v View) bindsOnDisk(path string) bool {
	if v.Selection.File(path) {
		return true
	}
	if !v.Selection.Folder(path) {
		return false
	}
	info, err := os.Lstat(v.Top + "/" + path)
	return err == nil && info.Mode().Type() == fs.ModeSymlink
}

func (v View) workVersion(ctx context.Context, path string, file *git.Dirty) (git.Version, error) {
	switch {
	case file.Work == git.AsInIndex:
		return file.Index, nil
	case file.Work == git.Differs && v.hashes(file):
		return v.hashed[path], nil
	case file.Work == git.Differs:
		return unhashed(v.Top, path), nil
	case file.Work == git.Gone || !v.Selection.Folder(path):
		return git.Version{}, nil
	}
	inner, err := v.nested(ctx, path)
	// Another worktree of this repository is a checkout of its own.
	if inner == nil || inner.Common == v.Common {
		return file.Index, err
	}
	return git.Version{Mode: git.ModeSubmodule, ID: inner.Commit(ctx, "HEAD")}, nil
}

// bound keeps the changes that matter, and takes a version that is not bound for none.
func (v View) bound(changes []git.Change) (kept []git.Change) {
	for _, change := range changes {
		if !v.Binds(change.Path, change.Old) {
			change.Old = git.Version{}
		}
		if !v.Binds(change.Path, change.New) {
			change.New = git.Version{}
		}
		if change.Old != change.New {
			kept = append(kept, change)
		}
	}
	return kept
}

// Entries gives the bound files of a state, in order.
func (v View) Entries(ctx context.Context, s State) (iter.Seq[git.Entry], error) {
	files, err := v.filesOf(ctx, s.Base)
	return func(yield func(git.Entry) bool) {
		for entry := range s.over(files) {
			if v.Binds(entry.Path, entry.Version) && !yield(entry) {
				return
			}
		}
	}, err
}

// Diff gives the bound files that differ between two states, sorted. A submodule differs when its commit does.
func (v View) Diff(ctx context.Context, from, to State) ([]git.Change, error) {
	ofBases, err := v.Between(ctx, from.Base, to.Base)
	byPath := map[string]git.Change{}
	for _, change := range ofBases {
		byPath[change.Path] = change
	}
	// Where the bases agree on a file, either state's edit says what both have.
	for _, edits := range []map[string]Edit{from.Changes, to.Changes} {
		for path, edit := range edits {
			if _, known := byPath[path]; !known {
				byPath[path] = git.Change{Path: path, Old: edit.Was, New: edit.Was}
			}
		}
	}
	changes := make([]git.Change, 0, len(byPath))
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		change := byPath[path]
		if edit, edited := from.Changes[path]; edited {
			change.Old = edit.Now
		}
		if edit, edited := to.Changes[path]; edited {
			change.New = edit.Now
		}
		changes = append(changes, change)
	}
	return v.bound(changes), err
}

// Compare is Diff for snapshots, in which a submodule differs when its bound files do.
func (v View) Compare(ctx context.Context, from, to State) ([]git.Change, error) {
	changes, err := v.Diff(ctx, from, to)
	changes = slices.DeleteFunc(changes, func(change git.Change) bool {
		return cmp.Or(change.Old.Mode, git.ModeSubmodule) == git.ModeSubmodule && cmp.Or(change.New.Mode, git.ModeSubmodule) == git.ModeSubmodule
	})
	inside := func(s State, path string) git.Version {
		if s.Inside[path] == "" {
			return git.Version{}
		}
		return git.Version{Mode: git.ModeSubmodule, ID: s.Inside[path]}
	}
	nested := slices.AppendSeq(slices.Collect(maps.Keys(from.Inside)), maps.Keys(to.Inside))
	slices.Sort(nested)
	for _, path := range slices.Compact(nested) {
		if from.Inside[path] != to.Inside[path] && v.Selection.Folder(path) {
			changes = append(changes, git.Change{Path: path, Old: inside(from, path), New: inside(to, path)})
		}
	}
	return changes, err
}

// WorkTree gives the snapshot of the work tree as it is.
func (v View) WorkTree(ctx context.Context) (Snapshot, error) {
	_, _, work, err := v.Layers(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	return v.Snapshot(ctx, work, true)
}

// WithInside fills in a state's Inside. onDisk makes its submodules count as their work trees are, and not as their commits.
func (v View) WithInside(ctx context.Context, s State, onDisk bool) (State, error) {
	files, err := v.filesOf(ctx, s.Base)
	if err != nil {
		return State{}, err
	}
	s.Inside = map[string]string{}
	for entry := range s.over(files) {
		if entry.Mode != git.ModeSubmodule || !v.Binds(entry.Path, entry.Version) {
			continue
		}
		digest, err := v.inside(ctx, entry, onDisk)
		if err != nil {
			return State{}, err
		}
		if digest != "" {
			s.Inside[entry.Path] = digest
		}
	}
	return s, nil
}

// Snapshot digests a state. onDisk is that of WithInside.
func (v View) Snapshot(ctx context.Context, s State, onDisk bool) (Snapshot, error) {
	s, err := v.WithInside(ctx, s, onDisk)
	if err != nil {
		return Snapshot{}, err
	}
	entries, err := v.Entries(ctx, s)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{State: s}
	hash := sha256.New()
	buffered := bufio.NewWriterSize(hash, 64<<10)
	for entry := range entries {
		if entry.Mode == git.ModeSubmodule {
			entry.ID = s.Inside[entry.Path]
		}
		if entry.ID == "" {
			continue
		}
		snapshot.Files++
		for _, part := range [...]string{entry.Path, "\x00", entry.Mode, " ", entry.ID, "\x00"} {
			_, _ = buffered.WriteString(part) // A hash takes every write.
		}
	}
	_ = buffered.Flush()
	snapshot.Digest = hex.EncodeToString(hash.Sum(nil))
	return snapshot, nil
}

// inside gives the digest of a submodule's bound files, "" if it has none, and its commit where they are not at hand.
func (v View) inside(ctx context.Context, submodule git.Entry, onDisk bool) (string, error) {
	checkout, err := v.nested(ctx, submodule.Path)
	if checkout == nil || (!onDisk && checkout.Commit(ctx, submodule.ID) == "") {
		return submodule.ID, err
	}
	inner := View{Checkout: checkout, Selection: v.Selection.Inside(submodule.Path)}
	state := State{Base: submodule.ID}
	if onDisk {
		_, _, state, err = inner.Layers(ctx)
	}
	if err != nil {
		return "", err
	}
	snapshot, err := inner.Snapshot(ctx, state, onDisk)
	if snapshot.Files == 0 {
		return "", err
	}
	return snapshot.Digest, err
}

// IsOnDisk reports whether a version is that of the work tree, as it has been hashed.
func (v View) IsOnDisk(path string, version git.Version) bool { return v.hashed[path] == version }
