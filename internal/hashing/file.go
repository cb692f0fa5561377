// Package hashing gives the SHA-256 of files and of sets of files.
package hashing

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/textfile"
)

// Hasher is safe for concurrent use.
type Hasher struct{ store *store.Store }

// New makes a Hasher that keeps what it must in a store.
func New(s *store.Store) *Hasher { return &Hasher{store: s} }

// File is a regular file as it was when hashed.
type File struct {
	SHA256   string
	Bytes    int64
	Modified time.Time
}

// File hashes a regular file. One that changes meanwhile is an error. progress, if not nil, is told the bytes done.
func (h *Hasher) File(ctx context.Context, path string, progress func(done, total int64)) (File, error) {
	file, before, err := textfile.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	const chunk = 8 << 20
	sum := sha256.New()
	for done := int64(0); done < before.Size(); done += chunk {
		if err := ctx.Err(); err != nil {
			return File{}, fmt.Errorf("hashing %s: %w", path, err)
		}
		if _, err := io.Copy(sum, io.LimitReader(file, chunk)); err != nil {
			return File{}, err
		}
		if progress != nil {
			progress(min(done+chunk, before.Size()), before.Size())
		}
	}
	after, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	if after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
		return File{}, fmt.Errorf("%s changed while it was being hashed", path)
	}
	return File{SHA256: hex.EncodeToString(sum.Sum(nil)), Bytes: after.Size(), Modified: after.ModTime()}, nil
}
