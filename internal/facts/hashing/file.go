package hashing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/git/ignore"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// File is a regular file as it was when hashed.
type File struct {
	SHA256   string
	Bytes    int64
	Modified time.Time
}

const (
	// minCachedBytes is about where reading a file costs as much as keeping its hash.
	minCachedBytes = 128 << 10
	// LargeBytes is the size from which a file of a tree is hashed, and remembered, on its own.
	LargeBytes = 8 << 20
)

// ErrChanged follows the path of a file that was written, removed or perhaps ignored meanwhile.
var ErrChanged = errors.New("changed while it was being hashed")

// File hashes a regular file. One that changes meanwhile is an error. progress, if not nil, is told the bytes done.
func (h *Hasher) File(ctx context.Context, path string, progress func(done, total int64)) (File, error) {
	found, err := h.digest(ctx, reading{path: path, cache: h.cacheName(path), compute: hashWith(func(done, total int64) {
		if progress != nil && ctx.Err() == nil {
			progress(done, total)
		}
	})})
	return File{SHA256: found.digest, Bytes: found.Size, Modified: time.Unix(0, found.Modified)}, err
}

// Derivation is something that is made of a large file of a tree. Purpose keeps the results of different functions apart.
type Derivation struct {
	Path, Purpose string
	Compute       func(context.Context) (string, error)
}

// Derived is what came of a Derivation.
type Derived struct {
	Value string
	Err   error
}

// Remember computes some derivations in turn, and each again only once its file has changed. They are part of a backlog.
func (h *Hasher) Remember(ctx context.Context, backlog *Backlog, all []Derivation) ([]Derived, error) {
	own := &job{name: backlog.Dir, resumable: true}
	return outlasting(ctx, h, own, func(ctx context.Context) (results []Derived, _ error) {
		own.announce(backlog)
		for _, d := range all {
			found, err := h.digest(ctx, reading{
				path: d.Path, cache: h.cacheName(d.Path, d.Purpose), ignorable: true,
				compute: func(ctx context.Context, _ *os.File, _ int64) (string, error) { return d.Compute(ctx) },
			})
			if ctx.Err() != nil || own.overtaken(err) {
				return nil, errors.Join(err, ctx.Err())
			}
			results = append(results, Derived{found.digest, err})
		}
		return results, nil
	})
}

// Recall gives what Remember would, if that takes no reading.
func (h *Hasher) Recall(ctx context.Context, path, purpose string) (string, bool) {
	return h.cached(ctx, h.cacheName(path, purpose), stamp.At(path))
}

// reading is what to make of one file.
type reading struct {
	path, cache string
	// stamp is the file's, and ignoreStamps are those of its ignoreFiles, from when the reading was asked for.
	stamp        string
	ignoreStamps []string
	// ignorable says that the file counts no longer once git ignores it.
	ignorable bool
	compute   func(ctx context.Context, file *os.File, size int64) (string, error)
}

type stampedDigest struct {
	digest string
	stamp.Stamp
}

func (h *Hasher) digest(ctx context.Context, r reading) (stampedDigest, error) {
	// With the stamp in its name, a file never waits for the one that it has replaced.
	r.stamp, r.ignoreStamps = stamp.Text(r.path), stampsOf(r.ignoreFiles())
	own := &job{name: r.cache + r.stamp}
	return outlasting(ctx, h, own, func(ctx context.Context) (stampedDigest, error) {
		file, _, err := textfile.Open(r.path)
		if err != nil {
			return stampedDigest{}, err
		}
		defer file.Close()
		before, err := stamp.Of(file)
		if err != nil {
			return stampedDigest{}, err
		}
		if digest, known := h.cached(ctx, r.cache, before); known {
			return stampedDigest{digest, before}, nil
		}
		own.announce(&Backlog{Dir: paths.Dir(r.path), files: []unread{{path: path.Base(r.path), size: before.Size}}, pinned: !r.ignorable})
		digest, err := h.read(ctx, r, file, before)
		return stampedDigest{digest, before}, err
	})
}

// cached disregards the store's errors: the file can still be read, and the decision's commit will report them.
func (h *Hasher) cached(ctx context.Context, name string, current stamp.Stamp) (digest string, known bool) {
	if current.Size < minCachedBytes {
		return "", false
	}
	kept, _ := h.store.CachedHash(ctx, name)
	return kept.Digest, kept.Stamp == current.Key()
}

func (h *Hasher) read(ctx context.Context, r reading, file *os.File, before stamp.Stamp) (string, error) {
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if before.Size >= LargeBytes {
		go r.watch(watched, stop)
	}
	// For a large file that was just written, a short wait costs less than reading it a second time.
	const worthWaitingBytes = 32 << 20
	if wait := before.SettledAt().Sub(h.now()); before.Size >= worthWaitingBytes && wait <= stamp.CoarseStep {
		time.Sleep(wait + time.Millisecond)
	}
	began := h.now()
	digest, err := r.compute(watched, file, before.Size)
	after, statErr := stamp.Of(file)
	if statErr != nil || after != before || (err != nil && errors.Is(context.Cause(watched), ErrChanged)) {
		return "", fmt.Errorf("%s %w", r.path, ErrChanged)
	}
	if err == nil && before.Size >= minCachedBytes && before.VouchesFor(began) {
		_ = h.store.CacheHash(ctx, r.cache, store.CachedHash{Stamp: before.Key(), Digest: digest}, nil)
	}
	return digest, err
}

// ignoreFiles lists those that could leave the reading without a use.
func (r reading) ignoreFiles() (files []string) {
	for at := r.path; r.ignorable && at != paths.Dir(at); at = paths.Dir(at) {
		files = append(files, paths.Join(paths.Dir(at), ignore.FileName))
	}
	return files
}

func stampsOf(files []string) (stamps []string) {
	for _, file := range files {
		stamps = append(stamps, stamp.Text(file))
	}
	return stamps
}

// watch calls stop once the file, or one of its ignoreFiles, has changed. An open file can be read to its end though it is gone.
func (r reading) watch(ctx context.Context, stop context.CancelCauseFunc) {
	ticks := time.Tick(200 * time.Millisecond)
	for stamp.Text(r.path) == r.stamp && slices.Equal(stampsOf(r.ignoreFiles()), r.ignoreStamps) {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
	stop(ErrChanged)
}

func hashWith(progress func(done, total int64)) func(context.Context, *os.File, int64) (string, error) {
	return func(ctx context.Context, file *os.File, size int64) (string, error) {
		sum, err := sumOf(ctx, file, size, progress)
		return hex.EncodeToString(sum[:]), err
	}
}

func noProgress(_, _ int64) {}

type readBuffer [256 << 10]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// sumOf reads no more than size, so a file that keeps growing cannot hold it.
func sumOf(ctx context.Context, file *os.File, size int64, progress func(done, total int64)) (sum [sha256.Size]byte, err error) {
	const progressStep = 8 << 20
	buffer, _ := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(buffer)
	hash := sha256.New()
	for done := int64(0); done < size && err == nil; {
		step := min(progressStep, size-done)
		_, err = io.CopyBuffer(hash, io.LimitReader(file, step), buffer[:])
		done, err = done+step, errors.Join(err, ctx.Err())
		progress(done, size)
	}
	hash.Sum(sum[:0])
	return sum, err
}
