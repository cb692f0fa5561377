// Package checkout finds which checkout of a project a path is in: the project root, or the same place in a git worktree.
package checkout

import (
	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Finder remembers its answers, so it is for one decision and one goroutine.
type Finder struct {
	root  string
	known map[string]string
}

// NewFinder makes a Finder for the project at root.
func NewFinder(root string) *Finder { return &Finder{root: root, known: map[string]string{root: root}} }

// Of gives the checkout that holds a folder; "" if none does.
func (f *Finder) Of(dir string) string {
	found, known := f.known[dir]
	if !known {
		found = f.find(dir)
		f.known[dir] = found
	}
	return found
}

func (f *Finder) find(dir string) string {
	ownTop, inRepository := paths.FindUp(f.root, ".git")
	// The project may be a folder inside its repository, a worktree may lie inside the project, and a submodule inside that.
	for top, found := paths.FindUp(dir, ".git"); inRepository && found && top != ownTop; top, found = paths.FindUp(paths.Dir(top), ".git") {
		if repository(top) == repository(ownTop) {
			within, _ := paths.Rel(ownTop, f.root)
			return holding(paths.Join(top, within), dir)
		}
		if top == paths.Dir(top) {
			break
		}
	}
	return holding(f.root, dir)
}

func holding(checkout, dir string) string {
	if _, inside := paths.Rel(checkout, dir); inside {
		return checkout
	}
	return ""
}

// repository gives the git folder that all worktrees of the one at top share.
func repository(top string) string {
	_, common := git.Dirs(top)
	return common
}
