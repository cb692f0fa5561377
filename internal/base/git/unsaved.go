package git

import (
	"context"
	"slices"
)

// Standing is how a file differs from the last commit.
type Standing string

// A file is Staged when the index has it as the work tree does, and Changed when it has it otherwise.
const (
	Untracked Standing = "untracked"
	Ignored   Standing = "ignored"
	Staged    Standing = "staged"
	Changed   Standing = "changed"
)

// Unsaved is a file that is not as the last commit has it.
type Unsaved struct {
	Path     string
	Standing Standing
}

// Unsaved lists those at or below some paths, ignored ones too.
func (r *Repository) Unsaved(ctx context.Context, paths []string) (files []Unsaved, err error) {
	status := []string{"status", "--porcelain", "-z", "--untracked-files=all", "--ignored", "--no-renames", "--ignore-submodules=all", "--"}
	output, err := r.run(ctx, nil, slices.Concat(status, paths)...)
	for _, line := range records(output) {
		// The index's letter, the work tree's, a space, and the path.
		standing := Changed
		switch line[1] {
		case '?':
			standing = Untracked
		case '!':
			standing = Ignored
		case ' ':
			standing = Staged
		}
		files = append(files, Unsaved{line[3:], standing})
	}
	return files, err
}

// TracksAny reports whether the index has a file in a folder.
func (r *Repository) TracksAny(ctx context.Context, folder string) bool {
	_, err := r.run(ctx, nil, "ls-files", "--error-unmatch", "--", folder)
	return err == nil
}

// Committed gives a file's text in the last commit; "" if that has none.
func (r *Repository) Committed(ctx context.Context, path string) string {
	text, _ := r.run(ctx, nil, "cat-file", "blob", "HEAD:"+path)
	return text
}
