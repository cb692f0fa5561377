package hashing

import (
	"context"
	"fmt"
	"strings"
	"sync"
)

// census counts a walk's files by the folder at the top that they are in, so that a walk that takes too long can say where.
type census struct {
	mutex    sync.Mutex
	total    int
	byFolder map[string]int
}

// add takes a folder's path from the tree's top, with its slash.
func (c *census) add(folder string, files int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.byFolder == nil {
		c.byFolder = map[string]int{}
	}
	c.total += files
	c.byFolder[folder[:strings.IndexByte(folder, '/')+1]] += files
}

// whyLate gives an error that names a folder if there are many files, and most are in it.
func (c *census) whyLate(dir string) error {
	const many = 10_000
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for folder, files := range c.byFolder {
		if folder != "" && files >= many && 2*files > c.total {
			return crowded{dir, folder, files}
		}
	}
	return context.DeadlineExceeded
}

type crowded struct {
	dir, folder string
	files       int
}

func (c crowded) Error() string {
	return fmt.Sprintf("there is no time to list %s, which has at least %d files", c.folder, c.files)
}

func (c crowded) Cure() string {
	return (&Backlog{Dir: c.dir, files: []unread{{path: c.folder}}}).Cure()
}
