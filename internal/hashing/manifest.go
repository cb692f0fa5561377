package hashing

import (
	"bytes"
	"crypto/sha256"
	"iter"
	"maps"
	"slices"
	"time"
)

// A manifest and a tree's cache are both runs of records: a path, a zero byte, and a value of fixed size.
// The value is the SHA-256 in a manifest, and the stamp and the SHA-256 in the cache.

func appendPath(out []byte, path string) []byte { return append(append(out, path...), 0) }

func records(encoded []byte, valueSize int) iter.Seq2[[]byte, []byte] {
	return func(yield func(path, value []byte) bool) {
		for {
			path, rest, _ := bytes.Cut(encoded, []byte{0})
			if len(rest) < valueSize || !yield(path, rest[:valueSize]) {
				return
			}
			encoded = rest[valueSize:]
		}
	}
}

// manifestHeader also keeps the manifest of no files from being empty.
const manifestHeader = "skillgate tree 1\n"

func encodeManifest(entries []entry) []byte {
	out := append(make([]byte, 0, len(manifestHeader)+recordBytes(entries, sha256.Size)), manifestHeader...)
	for i := range entries {
		out = append(appendPath(out, entries[i].path), entries[i].sum[:]...)
	}
	return out
}

func encodeCache(entries []entry, began time.Time) []byte {
	out := make([]byte, 0, recordBytes(entries, stampSize+sha256.Size))
	for i := range entries {
		if e := &entries[i]; e.cacheable(began) {
			out = append(e.stamp.appendTo(appendPath(out, e.path)), e.sum[:]...)
		}
	}
	return out
}

func recordBytes(entries []entry, valueSize int) (total int) {
	for i := range entries {
		total += len(entries[i].path) + 1 + valueSize
	}
	return total
}

// recall fills in the sums of the entries whose stamps are as cached, and gives the others.
func recall(entries []entry, cached []byte) (unknown []*entry) {
	byPath := make(map[string]*entry, len(entries))
	for i := range entries {
		byPath[entries[i].path] = &entries[i]
	}
	current := make([]byte, 0, stampSize)
	for path, value := range records(cached, stampSize+sha256.Size) {
		if e := byPath[string(path)]; e != nil && bytes.Equal(e.stamp.appendTo(current), value[:stampSize]) {
			e.sum, e.readable = [sha256.Size]byte(value[stampSize:]), true
		}
	}
	for i := range entries {
		if !entries[i].readable {
			unknown = append(unknown, &entries[i])
		}
	}
	return unknown
}

// Changed gives, sorted, the paths that were added, removed or changed between two manifests.
func Changed(before, after []byte) []string {
	differing := map[string][]byte{}
	for path, sum := range records(bytes.TrimPrefix(before, []byte(manifestHeader)), sha256.Size) {
		differing[string(path)] = sum
	}
	for path, sum := range records(bytes.TrimPrefix(after, []byte(manifestHeader)), sha256.Size) {
		if bytes.Equal(differing[string(path)], sum) {
			delete(differing, string(path))
		} else {
			differing[string(path)] = sum
		}
	}
	return slices.Sorted(maps.Keys(differing))
}
