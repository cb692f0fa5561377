package change

import (
	"context"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
)

// Versions says where the text of a file is that git has no object for: one of the work tree, or one that the line writes.
// It reports false for a version that is an object after all. base is a position among a scene's Bases, or -1 for its State.
type Versions func(base int, path string, version git.Version) (Version, bool)

// Of gives the files of a scene that differ from every base.
func Of(ctx context.Context, view content.View, scene paper.Scene, versions Versions) (files []File, err error) {
	byBase := make([]map[string]git.Change, len(scene.Bases))
	var first []git.Change
	for i, base := range slices.Backward(scene.Bases) {
		first, err = view.Diff(ctx, base, scene.State)
		if err != nil {
			return nil, err
		}
		byBase[i] = make(map[string]git.Change, len(first))
		for _, change := range first {
			byBase[i][change.Path] = change
		}
	}
	versionOf := func(base int, path string, version git.Version) Version {
		if version.Mode == "" || version.Mode == git.ModeLink || version.Mode == git.ModeSubmodule {
			return Version{}
		}
		if own, has := versions(base, path, version); has {
			return own
		}
		return Version{Blob: version.ID}
	}
	for _, change := range first {
		isIgnored := change.Old.Mode == "" && change.New.Mode == content.ModePending && change.Path != content.PendingPath && view.Ignores(ctx, change.Path)
		if change.Path == content.PendingPath || isIgnored {
			continue
		}
		file := File{Path: view.Selection.Relative(change.Path), Absolute: view.Top + "/" + change.Path, Op: Create, Branch: scene.Branch}
		file.Now = versionOf(-1, change.Path, change.New)
		for i := range scene.Bases {
			against, differs := byBase[i][change.Path]
			if differs {
				file.Was = append(file.Was, versionOf(i, change.Path, against.Old))
			}
			if against.Old.Mode != "" {
				file.Op = Edit
			}
		}
		if change.New.Mode == "" {
			file.Op = Delete
		}
		if len(file.Was) == len(scene.Bases) {
			files = append(files, file)
		}
	}
	return files, nil
}
