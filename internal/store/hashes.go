package store

import (
	"context"
	"time"
)

// CachedHash is the digest that a file or a tree had while its metadata was Stamp. Losing one only costs time.
type CachedHash struct{ Stamp, Digest string }

// hashLifetime keeps the hashes of files and checkouts that are long gone from piling up.
const hashLifetime = 90 * 24 * time.Hour

// CachedHash is empty if nothing is kept under name.
func (s *Store) CachedHash(ctx context.Context, name string) (cached CachedHash, err error) {
	err = s.readOne(ctx, `SELECT stamp, digest FROM hashes WHERE name = $1`, []any{name}, &cached.Stamp, &cached.Digest)
	return cached, err
}

// CachedEntries gives what was kept about the single files of a tree.
func (s *Store) CachedEntries(ctx context.Context, name string) (entries []byte, err error) {
	err = s.readOne(ctx, `SELECT entries FROM hashes WHERE name = $1`, []any{name}, &entries)
	return entries, err
}

// CacheHash replaces what is kept under name.
func (s *Store) CacheHash(ctx context.Context, name string, hash CachedHash, entries []byte) error {
	if len(entries) == 0 {
		entries = []byte{0} // Drivers differ on whether an empty blob is NULL.
	}
	now := time.Now()
	return s.explain(s.backend.Write(ctx, false, func(q Querier) error {
		_, err := q.ExecContext(ctx, `INSERT INTO hashes (name, stamp, digest, time, entries) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name)
			DO UPDATE SET stamp = excluded.stamp, digest = excluded.digest, time = excluded.time, entries = excluded.entries`,
			name, hash.Stamp, hash.Digest, now.UnixMilli(), entries)
		if err == nil {
			_, err = q.ExecContext(ctx, `DELETE FROM hashes WHERE time < $1`, now.Add(-hashLifetime).UnixMilli())
		}
		return err
	}))
}

// RestampHash is CacheHash for a name that is there, whose entries stay.
func (s *Store) RestampHash(ctx context.Context, name string, hash CachedHash) error {
	return s.explain(s.backend.Write(ctx, false, func(q Querier) error {
		_, err := q.ExecContext(ctx, `UPDATE hashes SET stamp = $2, digest = $3 WHERE name = $1`, name, hash.Stamp, hash.Digest)
		return err
	}))
}

// HasBlob reports whether content is stored under a digest.
func (s *Store) HasBlob(ctx context.Context, digest string) (bool, error) {
	var count int
	err := s.readOne(ctx, `SELECT count(*) FROM blobs WHERE digest = $1`, []any{digest}, &count)
	return count > 0, err
}
