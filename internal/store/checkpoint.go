package store

import (
	"database/sql"
	"sync"
	"sync/atomic"
)

// checkpointEvery is a count of commits. Left to itself, SQLite checkpoints in the commit that fills the log,
// which then waits for the disk. That remains as a backstop, at a size that only unbroken writing reaches.
const (
	checkpointEvery = 400
	backstopPragma  = `PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 33554432`
)

// checkpointer moves the write-ahead log into the database on a connection of its own, while commits go on.
type checkpointer struct {
	// address is empty for a database in memory.
	address string
	commits atomic.Int64
	running sync.Mutex
}

func (c *checkpointer) noteCommit() {
	if c.address == "" || c.commits.Add(1)%checkpointEvery != 0 || !c.running.TryLock() {
		return
	}
	go func() {
		defer c.running.Unlock()
		db, err := sql.Open("sqlite", c.address+"?mode=rw")
		if err != nil {
			return
		}
		defer db.Close()
		// The log only starts over once all of it is moved, so each pass takes what came in during the one before.
		// An error loses nothing, and the backstop meets it again.
		for range 3 {
			var busy, logged, moved int
			if err := db.QueryRow(`PRAGMA wal_checkpoint(PASSIVE)`).Scan(&busy, &logged, &moved); err != nil {
				return
			}
		}
	}()
}

// wait returns when no checkpoint runs.
func (c *checkpointer) wait() {
	c.running.Lock()
	defer c.running.Unlock()
}
