// Package hashing gives the SHA-256 of files and of sets of files, and reads again only what may have changed.
package hashing

import (
	"context"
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

	// life ends with Stop.
	life context.Context
	end  context.CancelFunc

	mutex   sync.Mutex
	running map[string]*job
}

// New makes a Hasher that keeps its cache in a store.
func New(s *store.Store) *Hasher {
	h := &Hasher{store: s, now: time.Now, running: map[string]*job{}}
	h.life, h.end = context.WithCancel(context.Background())
	return h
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
