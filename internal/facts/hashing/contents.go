package hashing

import (
	"bytes"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Contents keeps large files that are read at every decision, for as long as their stamps vouch for them.
// It is safe for concurrent use.
type Contents struct {
	mutex sync.Mutex
	kept  map[string]keptFile
}

type keptFile struct {
	content []byte
	stamp   stamp
	readAt  time.Time
}

const (
	// minKeptBytes is about where reading a file costs more than asking for its stamp.
	minKeptBytes = 64 << 10
	maxKeptFiles = 16
)

// Read is textfile.ReadBytes. While a large file's content stays the same, it gives the same slice, which nobody may change.
func (c *Contents) Read(path string, limit int64) ([]byte, error) {
	c.mutex.Lock()
	known, isKnown := c.kept[path]
	c.mutex.Unlock()
	fresh := keptFile{readAt: time.Now()}
	if isKnown {
		fresh.stamp = stampAt(path)
	}
	if isKnown && fresh.stamp == known.stamp && known.stamp.vouchesFor(known.readAt) {
		return known.content, nil
	}
	content, err := textfile.ReadBytes(path, limit)
	if err != nil || len(content) < minKeptBytes {
		return content, err
	}
	fresh.content = content
	if bytes.Equal(content, known.content) {
		fresh.content = known.content
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.kept == nil || len(c.kept) > maxKeptFiles {
		c.kept = map[string]keptFile{}
	}
	c.kept[path] = fresh
	return fresh.content, nil
}

// stampAt gives the zero stamp, which vouches for nothing, on any error.
func stampAt(path string) stamp {
	file, _, err := textfile.Open(path)
	if err != nil {
		return stamp{}
	}
	defer file.Close()
	found, err := stampOf(file)
	if err != nil {
		return stamp{}
	}
	return found
}
