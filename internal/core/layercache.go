package core

import (
	"bytes"
	"maps"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const maxCachedLayers = 64

// layerCache keeps compiled layers, and the errors of broken ones, by their content.
type layerCache struct {
	mutex   sync.Mutex
	entries map[layerKey]*cachedLayer
}

type layerKey struct {
	content    uint64
	path, home string
}

type cachedLayer struct {
	source  policy.Source
	compile func() (*evaluator.Layer, error)
}

func (c *layerCache) compile(bundle *evaluator.Bundle, source policy.Source, location Location, home string) (*evaluator.Layer, error) {
	key := layerKey{source.Key(), location.Path, home}
	c.mutex.Lock()
	entry := c.entries[key]
	// The key only finds a candidate: xxhash binds nothing.
	if entry == nil || !maps.EqualFunc(entry.source, source, bytes.Equal) {
		if len(c.entries) >= maxCachedLayers || c.entries == nil {
			c.entries = map[layerKey]*cachedLayer{}
		}
		entry = &cachedLayer{source, sync.OnceValues(func() (*evaluator.Layer, error) { return bundle.Compile(source, location.Place, home) })}
		c.entries[key] = entry
	}
	c.mutex.Unlock()
	return entry.compile()
}
