package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

const (
	// largeFolder is the number of skills past which checking every SKILL.md would be most of a decision's time.
	largeFolder     = 100
	recheckInterval = time.Second
)

// folder is a folder of skills, for as long as it has the same entries.
type folder struct {
	// dirs holds its own path, since it may be a skill itself, and those of its entries.
	dirs []string
	// last is a large folder's latest reading, and checked the time of that in Unix nanoseconds.
	last    atomic.Pointer[[]installed]
	checked atomic.Int64
}

type installed struct {
	Manual
	exists bool
}

var knownFolders = FileCache[*folder]{Make: func(path string) *folder {
	f := &folder{dirs: []string{path}}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		f.dirs = append(f.dirs, filepath.Join(path, entry.Name()))
	}
	return f
}}

func (f *folder) read() []installed {
	found := make([]installed, len(f.dirs))
	for i, dir := range f.dirs {
		found[i].Manual, found[i].exists = ReadManual(dir)
	}
	if len(f.dirs) > largeFolder {
		f.last.Store(&found)
	}
	return found
}

// recent gives a large folder's last reading, and checks it in the background: an edit there counts from the scan after next.
func (f *folder) recent() []installed {
	last := f.last.Load()
	if last == nil {
		return f.read()
	}
	if now, checked := time.Now().UnixNano(), f.checked.Load(); now-checked > int64(recheckInterval) && f.checked.CompareAndSwap(checked, now) {
		go f.read()
	}
	return *last
}

// ReadFolder reads a folder of skills for no host in particular.
func ReadFolder(path string) []Skill { return readFolder(path, "", false) }

// readFolder reads a folder of skills, or one that is a skill itself. What cannot be read is not installed.
func readFolder(path, prefix string, namedByFolder bool) []Skill {
	if !paths.IsDir(path) {
		return nil
	}
	f, exists := knownFolders.Get(path)
	if !exists {
		return nil
	}
	skills := make([]Skill, 0, len(f.dirs))
	for i, entry := range f.recent() {
		dir := f.dirs[i]
		if !entry.exists {
			// A new skill counts at once.
			entry.Manual, entry.exists = ReadManual(dir)
		}
		name := filepath.Base(dir)
		if !namedByFolder {
			name = cmp.Or(entry.Name, name)
		}
		if entry.exists && !entry.UserOnly {
			skills = append(skills, Skill{prefix + name, entry.Description, filepath.ToSlash(dir)})
		}
	}
	return skills
}
