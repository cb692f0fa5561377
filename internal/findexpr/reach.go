package findexpr

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/paths"
)

// maxEntries bounds how much of one place is looked at, top levels first.
const maxEntries = 2000

// Reaches reports whether a search from start can pick the place, a folder above it, or something that is now in it.
// What is in it and has a name that ignored accepts does not count.
func (f *Filter) Reaches(start, place string, ignored func(name string) bool) bool {
	rel, isBelow := paths.Rel(start, place)
	if !isBelow {
		return false
	}
	if rel == "." || f.maxDepth == 0 {
		return true
	}
	segments := strings.Split(rel, "/")
	for i := range segments {
		entry := Entry{Rel: path.Join(segments[:i+1]...), Type: fs.ModeDir}
		if info, err := os.Lstat(paths.Join(start, entry.Rel)); err == nil {
			entry.Type = info.Mode().Type()
		}
		if picks, descends := f.Visit(entry); picks || !descends || !entry.Type.IsDir() {
			return picks
		}
	}
	return f.picksBelow(start, rel, ignored)
}

func (f *Filter) picksBelow(start, rel string, ignored func(name string) bool) bool {
	for queue, seen := []string{rel}, 0; len(queue) > 0 && seen < maxEntries; queue = queue[1:] {
		children, _ := os.ReadDir(paths.Join(start, queue[0])) // What cannot be listed, find cannot list either.
		seen += len(children)
		for _, child := range children {
			if ignored(child.Name()) {
				continue
			}
			entry := Entry{Rel: queue[0] + "/" + child.Name(), Type: child.Type()}
			picks, descends := f.Visit(entry)
			if picks {
				return true
			}
			if descends && child.IsDir() {
				queue = append(queue, entry.Rel)
			}
		}
	}
	return false
}
