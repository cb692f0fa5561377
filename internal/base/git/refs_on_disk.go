package git

import (
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const maxPackedRefsBytes = 64 << 20

// HasRef reports whether the repository around a folder has a branch or a tag of some name.
// Like Aliases it only reads files, so it knows no ref of a repository that keeps them in a reftable.
func HasRef(dir, name string) bool {
	top, found := paths.FindUp(dir, ".git")
	if !found {
		return false
	}
	_, common := Dirs(top)
	packed, _ := textfile.Read(common+"/packed-refs", maxPackedRefsBytes) // Most repositories pack none.
	for _, ref := range []string{"refs/heads/" + name, "refs/tags/" + name} {
		loose := common + "/" + ref
		if paths.Exists(loose) && !paths.IsDir(loose) || strings.Contains(packed, " "+ref+"\n") {
			return true
		}
	}
	return false
}
