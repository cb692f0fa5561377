package hashing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// TreeQuery chooses the files under Dir that match a glob and that git does not ignore.
type TreeQuery struct {
	// Dir and the folders in Without are real paths.
	Dir           string
	Globs, Except []string
	Without       []string
	// Bare says that the repository around Dir has no work tree there.
	Bare bool
	// everything also takes what git ignores, follows every link, and makes an error of a folder that cannot be listed.
	everything bool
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
	return outlasting(ctx, h, name, func(ctx context.Context) (Tree, error) {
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
		unknown := recall(entries, cached)
		if err := readAll(ctx, query.Dir, unknown); err != nil {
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
}

func exceptMark(globs []string) []string {
	if len(globs) == 0 {
		return nil
	}
	return append([]string{""}, globs...)
}

// cheapToReread reports whether reading some files again next time costs less than writing the tree's cache anew.
func cheapToReread(files []*entry, cacheBytes int) bool {
	const costOfOpening = 16 << 10
	var cost int64
	for _, file := range files {
		cost += costOfOpening + file.stamp.size
	}
	return cost < int64(cacheBytes)
}

func (e *entry) cacheable(began time.Time) bool { return e.readable && e.stamp.vouchesFor(began) }

// treeStamp stands for all paths and their stamps.
func treeStamp(entries []entry) string {
	hash := sha256.New()
	var record []byte
	for i := range entries {
		record = entries[i].stamp.appendTo(appendPath(record[:0], entries[i].path))
		hash.Write(record)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func readAll(ctx context.Context, dir string, unknown []*entry) error {
	workers, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(unknown)) {
		workers.Go(func() (err error) {
			defer recoverInto(&err)
			for i := next.Add(1) - 1; i < int64(len(unknown)) && err == nil; i = next.Add(1) - 1 {
				err = unknown[i].read(ctx, dir)
			}
			return err
		})
	}
	return workers.Wait()
}

// read takes the stamp for the content of a file that may not be read or is gone by now, so that a change still shows.
func (e *entry) read(ctx context.Context, dir string) error {
	file, info, err := textfile.Open(dir + "/" + e.path)
	if textfile.IsAbsent(err) || errors.Is(err, fs.ErrPermission) || errors.Is(err, textfile.ErrNotRegular) || errors.Is(err, textfile.ErrWithheld) {
		e.sum = sha256.Sum256(e.stamp.appendTo(nil))
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	e.sum, err = sumOf(ctx, file, info.Size(), func(int64) {})
	// The path may have led to another file meanwhile, whose content must not be kept under this stamp.
	after, statErr := stampOf(file)
	e.readable = statErr == nil && after == e.stamp
	return err
}
