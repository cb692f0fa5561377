package ignore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Folder knows what is ignored in one folder. Paths are absolute, in the form of package paths.
type Folder struct {
	patterns *patternList
	// ignored says that the folder itself is, so that only tracked files count in it.
	ignored bool
	// top is the repository's work tree, ending in a slash, and tracked its index, for which git is asked only if a pattern matches.
	top     string
	tracked func() ([]string, error)
}

// At gives the rules in dir, with those of the repository around it.
// A repository that ignores dir and tracks nothing in it has no say: dir is then a project of its own.
func At(dir string) (Folder, error) {
	alone := Folder{}.Enter(dir, false, true)
	top, found := paths.FindUp(dir, ".git")
	if !found {
		return alone, nil
	}
	folder, at := Repository(top), top
	within, _ := paths.Rel(top, dir)
	for name := range strings.SplitSeq(within, "/") {
		if name == "." {
			break
		}
		at = paths.Join(at, name)
		if skipped, err := folder.Skips(at, true); skipped || err != nil {
			return alone, err
		}
		folder = folder.Enter(at, false, true)
	}
	return folder, nil
}

// Repository gives the rules in the top folder of a work tree.
func Repository(top string) Folder {
	_, common := git.Dirs(top)
	var none *patternList
	return Folder{
		patterns: none.with(top, paths.Join(common, "info/exclude")).with(top, paths.Join(top, FileName)),
		top:      withSlash(top),
		tracked:  sync.OnceValues(func() ([]string, error) { return askTracked(top) }),
	}
}

// Enter gives the rules in dir, which is directly inside f. hasGit and hasList say whether it may hold a .git and a .gitignore.
func (f Folder) Enter(dir string, hasGit, hasList bool) Folder {
	if hasGit {
		return Repository(dir)
	}
	f.ignored = f.ignored || f.patterns.matches(dir, true)
	if hasList {
		f.patterns = f.patterns.with(dir, paths.Join(dir, FileName))
	}
	return f
}

// Skips reports whether an entry of the folder is ignored, and neither is nor holds a tracked file.
func (f Folder) Skips(path string, isDir bool) (bool, error) {
	if !f.ignored && !f.patterns.matches(path, isDir) {
		return false, nil
	}
	return f.Untracked(path)
}

// HasIndex reports whether the folder is in a repository that tracks anything.
func (f Folder) HasIndex() bool {
	if f.tracked == nil {
		return false
	}
	tracked, _ := f.tracked() // A damaged index lists nothing.
	return len(tracked) > 0
}

// Untracked reports whether an entry of the folder neither is nor holds a tracked file.
func (f Folder) Untracked(path string) (bool, error) {
	if f.tracked == nil {
		return true, nil
	}
	tracked, err := f.tracked()
	name := path[len(f.top):]
	if _, found := slices.BinarySearch(tracked, name); found || err != nil {
		return false, err
	}
	next, _ := slices.BinarySearch(tracked, name+"/")
	return next == len(tracked) || !strings.HasPrefix(tracked[next], name+"/"), nil
}

// askingTime is for a git that never answers, as on a repository whose index is a FIFO.
const askingTime = 10 * time.Second

// askTracked gives none where git cannot answer.
func askTracked(top string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), askingTime)
	defer cancel()
	repository, err := git.Open(ctx, top, nil)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return repository.Tracked(ctx)
}
