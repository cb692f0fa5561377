package git

import (
	"context"
	"slices"
	"strings"
)

// The modes that are not those of a plain file.
const (
	ModeLink      = "120000"
	ModeSubmodule = "160000"
)

// Version is what git records of a file. The zero value is no file.
type Version struct {
	Mode string
	ID   string
}

func version(mode, id string) Version {
	if mode == "000000" {
		return Version{}
	}
	return Version{mode, id}
}

// Entry is a file of a tree. Its path is from the top.
type Entry struct {
	Path string
	Version
}

// Change is a file whose two versions differ.
type Change struct {
	Path     string
	Old, New Version
}

// Files lists those of a commit in a folder, sorted by path. The commit "" has none.
func (r *Repository) Files(ctx context.Context, commit, folder string) ([]Entry, error) {
	if commit == "" {
		return nil, nil
	}
	output, err := r.run(ctx, nil, limited(folder, "ls-tree", "-r", "-z", "--full-tree", commit)...)
	lines := records(output)
	entries := make([]Entry, len(lines))
	for i, line := range lines {
		// MODE TYPE ID, a tab, and the path.
		head, path, _ := strings.Cut(line, "\t")
		mode, _, _ := strings.Cut(head, " ")
		entries[i] = Entry{path, Version{mode, head[strings.LastIndexByte(head, ' ')+1:]}}
	}
	return entries, err
}

// Diff gives the files of a folder that differ between two commits, of which one may be "".
func (r *Repository) Diff(ctx context.Context, from, to, folder string) (changes []Change, err error) {
	if from == to {
		return nil, nil
	}
	if from == "" || to == "" {
		entries, err := r.Files(ctx, from+to, folder)
		for _, entry := range entries {
			change := Change{Path: entry.Path, Old: entry.Version}
			if from == "" {
				change = Change{Path: entry.Path, New: entry.Version}
			}
			changes = append(changes, change)
		}
		return changes, err
	}
	output, err := r.run(ctx, nil, limited(folder,
		"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", from, to)...)
	for pair := range slices.Chunk(records(output), 2) {
		// :MODE MODE ID ID STATUS, and then the path.
		fields := strings.Fields(pair[0][1:])
		changes = append(changes, Change{pair[1], version(fields[0], fields[2]), version(fields[1], fields[3])})
	}
	return changes, err
}
