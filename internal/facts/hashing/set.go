package hashing

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// Set is all the files in a folder, or that fit a glob. Unlike a Tree it has those that git ignores, as data usually is.
type Set struct {
	// Base is the folder at which the members' paths start.
	Base    string
	Members []Member
	Bytes   int64
	// Modified is that of the newest member.
	Modified time.Time
}

// Member is a file of a Set.
type Member struct{ Path, SHA256 string }

// IsGlob reports whether a path has a wildcard.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[{") }

// Listing is what sha256sum prints for the members. Its own SHA-256 is that of the set.
func (s Set) Listing() []byte {
	var out bytes.Buffer
	for _, member := range s.Members {
		name := nameEscaper.Replace(member.Path)
		if name != member.Path {
			out.WriteByte('\\')
		}
		out.WriteString(member.SHA256 + "  " + name + "\n")
	}
	return out.Bytes()
}

var (
	nameEscaper   = strings.NewReplacer(`\`, `\\`, "\n", `\n`)
	nameUnescaper = strings.NewReplacer(`\\`, `\`, `\n`, "\n")
)

// ReadListing undoes Listing.
func ReadListing(listing []byte) (members []Member) {
	for line := range strings.Lines(string(listing)) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		members = append(members, Member{nameUnescaper.Replace(name), strings.TrimPrefix(sum, `\`)})
	}
	return members
}

// splitSet gives the folder to walk and the glob below it. A wildcard in root or home is only part of a name.
func splitSet(root, home, name string) (base, pattern string) {
	whole := paths.AsOnDisk(paths.Expand(root, home, name))
	if !IsGlob(name) || paths.IsDir(whole) {
		return whole, "**"
	}
	base, pattern = doublestar.SplitPattern(path.Clean(paths.Slashes(name)))
	return paths.AsOnDisk(paths.Expand(root, home, base)), pattern
}

// listSet gives the members in the order of their paths. A set without any does not exist.
func listSet(ctx context.Context, base, pattern string) ([]entry, error) {
	entries, err := walk(ctx, TreeQuery{Dir: paths.Real(base), Globs: []string{pattern}, everything: true})
	if err == nil && len(entries) == 0 {
		err = fmt.Errorf("it contains no file: %w", fs.ErrNotExist)
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	return entries, err
}

func setOf(base string, entries []entry) Set {
	set := Set{Base: base}
	var newest int64
	for i := range entries {
		set.Members = append(set.Members, Member{entries[i].path, hex.EncodeToString(entries[i].sum[:])})
		set.Bytes += entries[i].stamp.Size
		newest = max(newest, entries[i].stamp.Modified)
	}
	set.Modified = time.Unix(0, newest)
	return set
}

// StatSet is Set without the hashes.
func StatSet(ctx context.Context, root, home, name string) (Set, error) {
	base, pattern := splitSet(root, home, name)
	entries, err := listSet(ctx, base, pattern)
	return setOf(base, entries), err
}

// Set hashes a folder or a glob, named as a policy would, on all cores. A member that cannot be read or that changes meanwhile is an error.
func (h *Hasher) Set(ctx context.Context, root, home, name string) (Set, error) {
	base, pattern := splitSet(root, home, name)
	cache := h.cacheName("set", base, pattern)
	own := &job{name: cache, resumable: true}
	return outlasting(ctx, h, own, func(ctx context.Context) (Set, error) {
		began := h.now()
		entries, err := listSet(ctx, base, pattern)
		if err != nil {
			return Set{}, err
		}
		cached, _ := h.store.CachedEntries(ctx, cache) // As for a single file, the cache may fail without harm.
		unknown, err := batch{Hasher: h, dir: base, job: own, pinned: true, entries: entries, began: began}.fill(ctx, cached, "")
		if err != nil {
			return Set{}, err
		}
		if i := slices.IndexFunc(unknown, func(e *entry) bool { return !e.readable }); i >= 0 {
			return Set{}, fmt.Errorf("%s/%s cannot be read, or changed while it was being hashed", base, unknown[i].path)
		}
		if !cheapToReread(unknown, max(len(cached), minCachedBytes)) {
			_ = h.store.CacheHash(ctx, cache, store.CachedHash{}, encodeCache(entries, began))
		}
		return setOf(base, entries), nil
	})
}

// Path hashes a file, or else the folder or glob of that name. Only for these two does it give a Set.
func (h *Hasher) Path(ctx context.Context, root, home, name string, progress func(done, total int64)) (sha256 string, set Set, err error) {
	whole := paths.Real(paths.AsOnDisk(paths.Expand(root, home, name)))
	if !paths.IsDir(whole) && (!IsGlob(name) || paths.Exists(whole)) {
		file, err := h.File(ctx, whole, progress)
		return file.SHA256, Set{}, err
	}
	set, err = h.Set(ctx, root, home, name)
	return store.Digest(set.Listing()), set, err
}
