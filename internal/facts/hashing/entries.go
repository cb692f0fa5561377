package hashing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// batch is the entries of a tree or a set, on their way to their sums.
type batch struct {
	*Hasher
	// job bears the name of the cache.
	job     *job
	dir     string
	pinned  bool
	entries []entry
	began   time.Time
}

// fill gives every entry its sum, from the cached records or from the disk. It returns those that the records lacked.
// If it is stopped, it keeps the sums so far for the next time, together with digest.
func (b batch) fill(ctx context.Context, cached []byte, digest string) ([]*entry, error) {
	unknown := recall(b.entries, cached)
	backlog := &Backlog{Dir: b.dir, pinned: b.pinned}
	for _, e := range unknown {
		if !b.remembers(ctx, e) {
			backlog.Add(e.path, e.stamp.Size, false)
		}
	}
	if len(backlog.files) > 0 {
		b.job.announce(backlog)
	}
	err := b.readAll(ctx, unknown)
	if err != nil {
		_ = b.store.CacheHash(context.WithoutCancel(ctx), b.job.name, store.CachedHash{Digest: digest}, encodeCache(b.entries, b.began))
	}
	return unknown, err
}

func (b batch) remembers(ctx context.Context, e *entry) bool {
	if e.stamp.Size < LargeBytes {
		return false
	}
	_, known := b.cached(ctx, b.cacheName(b.dir+"/"+e.path), e.stamp)
	return known
}

func (b batch) readAll(ctx context.Context, unknown []*entry) error {
	workers, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(unknown)) {
		workers.Go(func() (err error) {
			defer recoverInto(&err)
			for i := next.Add(1) - 1; i < int64(len(unknown)) && err == nil; i = next.Add(1) - 1 {
				err = errors.Join(b.readOne(ctx, unknown[i]), ctx.Err())
			}
			return err
		})
	}
	return workers.Wait()
}

// readOne takes the stamp for the content of a file that may not be read or is gone by now, so that a change still shows.
func (b batch) readOne(ctx context.Context, e *entry) error {
	read := readSmall
	if e.stamp.Size >= LargeBytes {
		read = b.readLarge
	}
	sum, at, err := read(ctx, b.dir+"/"+e.path)
	if textfile.IsAbsent(err) || (errors.Is(err, ErrChanged) && !b.job.overtaken(err)) ||
		errors.Is(err, fs.ErrPermission) || errors.Is(err, textfile.ErrNotRegular) || errors.Is(err, textfile.ErrWithheld) {
		e.sum = sha256.Sum256(e.stamp.AppendTo(nil))
		return nil
	}
	// The path may have led to another file meanwhile, whose content must not be kept under this stamp.
	e.sum, e.readable = sum, err == nil && at == e.stamp
	return err
}

func readSmall(ctx context.Context, path string) (sum [sha256.Size]byte, at stamp.Stamp, err error) {
	file, info, err := textfile.Open(path)
	if err != nil {
		return sum, at, err
	}
	defer file.Close()
	sum, err = sumOf(ctx, file, info.Size(), noProgress)
	at, _ = stamp.Of(file) // Without a stamp the sum is not kept.
	return sum, at, err
}

// readLarge is a job of its own, which goes on when the batch is stopped.
func (b batch) readLarge(ctx context.Context, path string) (sum [sha256.Size]byte, at stamp.Stamp, err error) {
	found, err := b.digest(ctx, reading{path: path, cache: b.cacheName(path), ignorable: !b.pinned, compute: hashWith(noProgress)})
	if err == nil {
		_, err = hex.Decode(sum[:], []byte(found.digest))
	}
	return sum, found.Stamp, err
}

// cheapToReread reports whether reading some files again next time costs less than writing the tree's cache anew.
func cheapToReread(files []*entry, cacheBytes int) bool {
	var cost int64
	for _, file := range files {
		cost += costOfOpening + file.stamp.Size
	}
	return cost < int64(cacheBytes)
}

func (e *entry) cacheable(began time.Time) bool { return e.readable && e.stamp.VouchesFor(began) }
