// Package hashing gives the SHA-256 of files and of sets of files, and reads again only what may have changed.
package hashing

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// Hasher is safe for concurrent use.
type Hasher struct {
	store *store.Store
	now   func() time.Time

	mutex sync.Mutex
	// running holds, for each file or tree being hashed, a channel that closes at the end.
	running map[string]chan struct{}
}

// New makes a Hasher that keeps its cache in a store.
func New(s *store.Store) *Hasher {
	return &Hasher{store: s, now: time.Now, running: map[string]chan struct{}{}}
}

// Busy reports whether anything is being hashed, perhaps for a caller that has stopped waiting.
func (h *Hasher) Busy() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return len(h.running) > 0
}

// machine keeps apart the caches of machines that share a store.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	id, _ := os.ReadFile("/etc/machine-id") // Either is enough, and stamps differ between machines anyway.
	return host + "\x00" + string(id)
})

func (h *Hasher) cacheName(parts ...string) string {
	return store.Digest([]byte(machine() + h.store.Machine() + "\x00" + strings.Join(parts, "\x00")))
}

// maxOvertime bounds work that nobody waits for any more.
const maxOvertime = time.Hour

// outlasting runs work to its end even if the caller stops waiting, so that a retry finds the cache filled.
// Work under one name takes turns. It shares no result, since the files may have changed after the earlier work began.
func outlasting[T any](ctx context.Context, h *Hasher, name string, work func(context.Context) (T, error)) (none T, err error) {
	done := make(chan struct{})
	for earlier := h.claim(name, done); earlier != nil; earlier = h.claim(name, done) {
		select {
		case <-earlier:
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
	var value T
	var failure error
	go func() {
		defer h.release(name, done)
		defer recoverInto(&failure)
		overtime, cancel := context.WithTimeout(context.WithoutCancel(ctx), maxOvertime)
		defer cancel()
		value, failure = work(overtime)
	}()
	select {
	case <-done:
		return value, failure
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (h *Hasher) claim(name string, done chan struct{}) (earlier chan struct{}) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	earlier = h.running[name]
	if earlier == nil {
		h.running[name] = done
	}
	return earlier
}

func (h *Hasher) release(name string, done chan struct{}) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.running, name)
	close(done)
}

// recoverInto makes a panic an error: in a goroutine of its own it would end the process without a reply.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic while hashing: %v", cause)
	}
}
