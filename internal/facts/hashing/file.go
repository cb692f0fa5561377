package hashing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// File is a regular file as it was when hashed.
type File struct {
	SHA256   string
	Bytes    int64
	Modified time.Time
}

// minCachedBytes is about where reading a file costs as much as keeping its hash.
const minCachedBytes = 128 << 10

// File hashes a regular file. One that changes meanwhile is an error. progress, if not nil, is told the bytes done.
func (h *Hasher) File(ctx context.Context, path string, progress func(done, total int64)) (File, error) {
	name := h.cacheName(path)
	return outlasting(ctx, h, name, func(overtime context.Context) (File, error) {
		file, _, err := textfile.Open(path)
		if err != nil {
			return File{}, err
		}
		defer file.Close()
		before, err := stampOf(file)
		if err != nil {
			return File{}, err
		}
		read := func() (string, error) {
			sum, err := sumOf(overtime, file, before.size, func(done int64) {
				if progress != nil && ctx.Err() == nil {
					progress(done, before.size)
				}
			})
			if after, statErr := stampOf(file); err == nil && (statErr != nil || after != before) {
				err = fmt.Errorf("%s changed while it was being hashed", path)
			}
			return hex.EncodeToString(sum[:]), err
		}
		digest, err := h.cached(overtime, name, before, read)
		return File{SHA256: digest, Bytes: before.size, Modified: time.Unix(0, before.modified)}, err
	})
}

// Remember gives what compute makes of a large file, and calls it again only once the file has changed.
// Like all hashing, it goes on after the caller has stopped waiting. purpose keeps the results of different functions apart.
func (h *Hasher) Remember(ctx context.Context, path, purpose string, compute func(context.Context) (string, error)) (string, error) {
	name := h.cacheName(path, purpose)
	return outlasting(ctx, h, name, func(overtime context.Context) (string, error) {
		file, _, err := textfile.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		before, err := stampOf(file)
		if err != nil {
			return "", err
		}
		return h.cached(overtime, name, before, func() (string, error) { return compute(overtime) })
	})
}

// cached disregards the store's errors: the file can still be read, and the decision's commit will report them.
func (h *Hasher) cached(ctx context.Context, name string, current stamp, read func() (string, error)) (digest string, err error) {
	if current.size < minCachedBytes {
		return read()
	}
	key := hex.EncodeToString(current.appendTo(nil))
	if known, _ := h.store.CachedHash(ctx, name); known.Stamp == key {
		return known.Digest, nil
	}
	// For a large file that was just written, a short wait costs less than reading it a second time.
	const worthWaitingBytes = 32 << 20
	if wait := current.settledAt().Sub(h.now()); current.size >= worthWaitingBytes && wait <= coarseStep {
		time.Sleep(wait + time.Millisecond)
	}
	began := h.now()
	digest, err = read()
	if err == nil && current.vouchesFor(began) {
		_ = h.store.CacheHash(ctx, name, store.CachedHash{Stamp: key, Digest: digest}, nil)
	}
	return digest, err
}

type readBuffer [256 << 10]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// sumOf reads no more than size, so a file that keeps growing cannot hold it.
func sumOf(ctx context.Context, file *os.File, size int64, progress func(done int64)) (sum [sha256.Size]byte, err error) {
	const progressStep = 8 << 20
	buffer, _ := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(buffer)
	hash := sha256.New()
	for done := int64(0); done < size && err == nil; {
		step := min(progressStep, size-done)
		_, err = io.CopyBuffer(hash, io.LimitReader(file, step), buffer[:])
		done, err = done+step, errors.Join(err, ctx.Err())
		progress(done)
	}
	hash.Sum(sum[:0])
	return sum, err
}
