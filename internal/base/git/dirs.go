package git

import (
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const maxPointerBytes = 8 << 10

// Dirs gives the git folder of the work tree at top, and the one that it shares with the repository's other worktrees.
// They differ only for a linked worktree. Every decision may ask, so it starts no process.
func Dirs(top string) (own, common string) {
	own = paths.Join(top, ".git")
	if pointer, err := textfile.Read(own, maxPointerBytes); err == nil {
		own = paths.Join(top, strings.TrimSpace(strings.TrimPrefix(pointer, "gitdir:")))
	}
	if pointer, err := textfile.Read(paths.Join(own, "commondir"), maxPointerBytes); err == nil {
		return own, paths.Real(paths.Join(own, strings.TrimSpace(pointer)))
	}
	own = paths.Real(own)
	return own, own
}
