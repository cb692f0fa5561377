package hashing

import (
	"bytes"
	"context"
	"crypto/sha256"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// A tree's state is the digest of its manifest, or that of an earlier manifest, a plus sign, and that of a delta.
// A delta has a manifest's records, for the files that differ. A file that is gone has a sum of zeros.

const (
	// minBaseBytes is the size from which a manifest is worth a delta.
	minBaseBytes = 4 << 10
	// maxDeltaBytes is about 250 files. Past it the whole manifest is stored, and is the next base.
	maxDeltaBytes = 12 << 10
)

var noSum = make([]byte, sha256.Size)

// stateAfter gives the smallest state of a tree, given its last one, and the blob that must be stored for it.
func (h *Hasher) stateAfter(ctx context.Context, last string, tree Tree) (state string, blob []byte) {
	baseName, _, _ := strings.Cut(last, "+")
	if len(tree.Manifest) < minBaseBytes || baseName == tree.Digest {
		return tree.Digest, tree.Manifest
	}
	base, _ := h.store.Blob(ctx, baseName) // Without it the manifest is stored whole.
	if base == nil {
		return tree.Digest, tree.Manifest
	}
	changed := map[string][]byte{}
	for _, path := range Changed(base, tree.Manifest) {
		changed[path] = noSum
	}
	for path, sum := range recordsOf(tree.Manifest) {
		if changed[string(path)] != nil {
			changed[string(path)] = sum
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		blob = append(appendPath(blob, path), changed[path]...)
	}
	if len(blob) > maxDeltaBytes {
		return tree.Digest, tree.Manifest
	}
	return baseName + "+" + store.Digest(blob), blob
}

func (h *Hasher) isStored(ctx context.Context, state string) bool {
	for name := range strings.SplitSeq(state, "+") {
		if stored, _ := h.store.HasBlob(ctx, name); !stored {
			return false
		}
	}
	return true
}

// Load gives the manifest of a tree's state; nil if the store has no such state.
func (h *Hasher) Load(ctx context.Context, state string) ([]byte, error) {
	baseName, deltaName, hasDelta := strings.Cut(state, "+")
	base, err := h.store.Blob(ctx, baseName)
	switch {
	case err != nil || !bytes.HasPrefix(base, []byte(manifestHeader)):
		return nil, err
	case !hasDelta:
		return base, nil
	}
	delta, err := h.store.Blob(ctx, deltaName)
	if delta == nil {
		return nil, err
	}
	manifest, replaced := []byte(manifestHeader), map[string]bool{}
	for path, sum := range recordsOf(delta) {
		replaced[string(path)] = true
		if !bytes.Equal(sum, noSum) {
			manifest = append(appendPath(manifest, string(path)), sum...)
		}
	}
	for path, sum := range recordsOf(base) {
		if !replaced[string(path)] {
			manifest = append(appendPath(manifest, string(path)), sum...)
		}
	}
	return manifest, nil
}

func recordsOf(manifest []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(path, sum []byte) bool) {
		record, rest := cutRecord(bytes.TrimPrefix(manifest, []byte(manifestHeader)), sha256.Size)
		for record != nil && yield(record[:len(record)-sha256.Size-1], record[len(record)-sha256.Size:]) {
			record, rest = cutRecord(rest, sha256.Size)
		}
	}
}
