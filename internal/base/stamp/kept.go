package stamp

import (
	"slices"
	"sync"
	"time"
)

// Kept holds values that were made from files, for as long as the files' stamps vouch for them. It is safe for concurrent use.
type Kept[T any] struct {
	mutex sync.Mutex
	byKey map[string]keptValue[T]
	bytes int
}

// Made is a value, which nobody may change, and all files that have a part in it, whether they exist or not.
// Without files it is not kept.
type Made[T any] struct {
	Value T
	Files []string
	// Bytes is about what it takes in memory.
	Bytes int
}

type keptValue[T any] struct {
	Made[T]
	// stamps are from before it was made. The first time, when the files are not known yet, there are none.
	stamps []Stamp
	madeAt time.Time
}

// Past these limits, a Kept starts over with its newest value.
const (
	maxKeptBytes  = 32 << 20
	maxKeptValues = 256
)

// Get gives the value for a key. If that may be out of date, it is made again by create, which is shown the earlier one.
func (k *Kept[T]) Get(key string, create func(earlier T) (Made[T], error)) (T, error) {
	k.mutex.Lock()
	known := k.byKey[key]
	k.mutex.Unlock()
	fresh := keptValue[T]{madeAt: time.Now()}
	for _, file := range known.Files {
		fresh.stamps = append(fresh.stamps, At(file))
	}
	if known.holdsFor(fresh.stamps) {
		return known.Value, nil
	}
	var err error
	fresh.Made, err = create(known.Value)
	if !slices.Equal(fresh.Files, known.Files) {
		fresh.stamps = nil
	}
	if err == nil && fresh.Files != nil {
		k.keep(key, fresh)
	}
	return fresh.Value, err
}

func (v keptValue[T]) holdsFor(stamps []Stamp) bool {
	isDoubtful := func(s Stamp) bool { return s != absent && !s.VouchesFor(v.madeAt) }
	return stamps != nil && slices.Equal(stamps, v.stamps) && !slices.ContainsFunc(stamps, isDoubtful)
}

func (k *Kept[T]) keep(key string, value keptValue[T]) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.bytes += value.Bytes - k.byKey[key].Bytes
	if k.byKey == nil || k.bytes > maxKeptBytes || len(k.byKey) >= maxKeptValues {
		k.byKey, k.bytes = map[string]keptValue[T]{}, value.Bytes
	}
	k.byKey[key] = value
}
