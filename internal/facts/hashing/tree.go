package hashing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// TreeQuery chooses the files under Dir that match a glob and that git does not ignore.
type TreeQuery struct {
	// Dir and the folders in Without are real paths.
	Dir           string
	Globs, Except []string
	Without       []string
	// Aside are starts of real paths that only a glob which spells them out reaches. That of a folder ends in a slash.
	Aside []string
	// Bare says that the repository around Dir has no work tree there.
	Bare bool
	// everything also takes what git ignores, follows every link, and makes an error of a folder that cannot be listed.
	everything bool
	// census, if set, counts what the walk finds.
	census *census
}

// Tree is a set of files as it was when hashed.
type Tree struct {
	// Digest is that of the Manifest.
	Digest string
	Files  int
	// Manifest lists the paths and their hashes. It is nil if the store already has the State.
	Manifest []byte
	// State names the blobs from which Load makes the Manifest, and Blob is the one of them that is new.
	State string
	Blob  []byte
}

// Tree hashes a set of files on all cores.
func (h *Hasher) Tree(ctx context.Context, query TreeQuery) (Tree, error) {
	name := h.cacheName(slices.Concat([]string{"", query.Dir}, query.Globs, exceptMark(query.Except))...)
	own := &job{name: name, resumable: true}
	query.census = &census{}
	tree, err := outlasting(ctx, h, own, func(ctx context.Context) (Tree, error) {
		began := h.now()
		entries, err := walk(ctx, query)
		if err != nil {
			return Tree{}, err
		}
		// As for a single file, the cache may fail without harm.
		known, _ := h.store.CachedHash(ctx, name)
		current := treeStamp(entries)
		// The released version kept only the digest, which is then also the state.
		digest, state, _ := strings.Cut(known.Digest, " ")
		state = cmp.Or(state, digest)
		if known.Stamp == current && h.isStored(ctx, state) {
			return Tree{Digest: digest, State: state, Files: len(entries)}, nil
		}
		cached, _ := h.store.CachedEntries(ctx, name)
		unknown, err := batch{Hasher: h, dir: query.Dir, job: own, entries: entries, began: began}.fill(ctx, cached, known.Digest)
		if err != nil {
			return Tree{}, err
		}
		manifest := encodeManifest(entries)
		tree := Tree{Digest: store.Digest(manifest), Files: len(entries), Manifest: manifest}
		tree.State, tree.Blob = h.stateAfter(ctx, state, tree)
		fresh := store.CachedHash{Digest: tree.Digest + " " + tree.State}
		if !slices.ContainsFunc(entries, func(e entry) bool { return !e.cacheable(began) }) {
			fresh.Stamp = current
		}
		if cached != nil && cheapToReread(unknown, len(cached)) {
			_ = h.store.RestampHash(ctx, name, fresh)
		} else {
			_ = h.store.CacheHash(ctx, name, fresh, encodeCache(entries, began))
		}
		return tree, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = query.census.whyLate(query.Dir)
	}
	return tree, err
}

func exceptMark(globs []string) []string {
	if len(globs) == 0 {
		return nil
	}
	return append([]string{""}, globs...)
}

// treeStamp stands for all paths and their stamps.
func treeStamp(entries []entry) string {
	hash := sha256.New()
	var record []byte
	for i := range entries {
		record = entries[i].stamp.AppendTo(appendPath(record[:0], entries[i].path))
		hash.Write(record)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
