package findexpr

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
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
	if f.maxDepth == 0 {
		picks, _ := f.evaluate(describe(paths.Dir(start), path.Base(start)))
		return picks
	}
	if rel == "." {
		return len(f.words) == 1 || f.picksBelow(start, rel, ignored)
	}
	segments := strings.Split(rel, "/")
	for i := range segments {
		entry := describe(start, path.Join(segments[:i+1]...))
		if picks, descends := f.Visit(entry); picks || !descends || !entry.Type.IsDir() {
			return picks
		}
	}
	return f.picksBelow(start, rel, ignored)
}

// describe takes what is absent for a folder.
func describe(start, rel string) Entry {
	info, err := os.Lstat(paths.Join(start, rel))
	if err != nil {
		return Entry{Rel: rel, Type: fs.ModeDir}
	}
	return Entry{rel, info.Mode().Type(), info.Size()}
}

func (f *Filter) picksBelow(start, rel string, ignored func(name string) bool) bool {
	for queue, seen := []string{rel}, 0; len(queue) > 0 && seen < maxEntries; queue = queue[1:] {
		children, _ := os.ReadDir(paths.Join(start, queue[0])) // What cannot be listed, find cannot list either.
		seen += len(children)
		for _, child := range children {
			if ignored(child.Name()) {
				continue
			}
			entry := Entry{Rel: path.Join(queue[0], child.Name()), Type: child.Type()}
			if slices.Contains(f.words, "-size") {
				entry = describe(start, entry.Rel)
			}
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
