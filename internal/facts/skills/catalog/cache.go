package catalog

import (
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

const (
	maxCachedFiles = 8192
	// settleTime is how old a file must be to be cached: within a coarse clock's tick, a second write leaves the same stamp.
	settleTime = 2 * time.Second
)

// FileCache keeps what was made of a file or a folder until it changes. It is safe for concurrent use.
type FileCache[T any] struct {
	Make func(path string) T

	mutex   sync.Mutex
	entries map[string]cached[T]
}

type cached[T any] struct {
	stamp fs.FileInfo
	value T
}

// FromText makes a FileCache's value of a file's text, which is "" if the file is unreadable or over MaxSkillBytes.
func FromText[T any](parse func(content string) T) func(path string) T {
	return func(path string) T {
		content, _ := textfile.Read(path, MaxSkillBytes)
		return parse(content)
	}
}

// Get reports false when there is no such file.
func (c *FileCache[T]) Get(path string) (value T, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return value, false
	}
	c.mutex.Lock()
	entry, known := c.entries[path]
	c.mutex.Unlock()
	if known && os.SameFile(entry.stamp, info) && entry.stamp.Size() == info.Size() && entry.stamp.ModTime().Equal(info.ModTime()) {
		return entry.value, true
	}
	value = c.Make(path)
	if time.Since(info.ModTime()).Abs() < settleTime {
		return value, true
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.entries == nil || len(c.entries) >= maxCachedFiles {
		c.entries = map[string]cached[T]{}
	}
	c.entries[path] = cached[T]{info, value}
	return value, true
}
