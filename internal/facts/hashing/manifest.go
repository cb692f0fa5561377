package hashing

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/stamp"
)

// A manifest and a tree's cache are both runs of records: a path, a zero byte, and a value of fixed size.
// The value is the SHA-256 in a manifest, and the stamp and the SHA-256 in the cache.

func appendPath(out []byte, path string) []byte { return append(append(out, path...), 0) }

// cutRecord gives nothing at the end, or where the rest is cut short.
func cutRecord(encoded []byte, valueSize int) (record, rest []byte) {
	end := bytes.IndexByte(encoded, 0) + 1 + valueSize
	if end == valueSize || end > len(encoded) {
		return nil, nil
	}
	return encoded[:end], encoded[end:]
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
	out := make([]byte, 0, recordBytes(entries, stamp.Bytes+sha256.Size))
	for i := range entries {
		if e := &entries[i]; e.cacheable(began) {
			out = append(e.stamp.AppendTo(appendPath(out, e.path)), e.sum[:]...)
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
	current := make([]byte, 0, stamp.Bytes)
	const valueSize = stamp.Bytes + sha256.Size
	for record, rest := cutRecord(cached, valueSize); record != nil; record, rest = cutRecord(rest, valueSize) {
		path, value := record[:len(record)-valueSize-1], record[len(record)-valueSize:]
		if e := byPath[string(path)]; e != nil && bytes.Equal(e.stamp.AppendTo(current), value[:stamp.Bytes]) {
			e.sum, e.readable = [sha256.Size]byte(value[stamp.Bytes:]), true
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
	before, after = bytes.TrimPrefix(before, []byte(manifestHeader)), bytes.TrimPrefix(after, []byte(manifestHeader))
	// Both are in the walk's order, so a record soon meets its equal, and this stays small.
	differing := map[string][]byte{}
	toggle := func(record []byte) {
		path, sum := string(record[:len(record)-sha256.Size-1]), record[len(record)-sha256.Size:]
		if bytes.Equal(differing[path], sum) {
			delete(differing, path)
		} else {
			differing[path] = sum
		}
	}
	for len(before)+len(after) > 0 {
		var old, current []byte
		old, before = cutRecord(before, sha256.Size)
		current, after = cutRecord(after, sha256.Size)
		if bytes.Equal(old, current) {
			continue
		}
		for _, record := range [][]byte{old, current} {
			if record != nil {
				toggle(record)
			}
		}
	}
	return slices.Sorted(maps.Keys(differing))
}
