package hashing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// wantHash checks a file's hash, and whether it had to be read.
func wantHash(t *testing.T, h *Hasher, path, content string, wantRead bool) {
	t.Helper()
	read := false
	file, err := h.File(t.Context(), path, func(int64, int64) { read = true })
	if err != nil || file.SHA256 != store.Digest([]byte(content)) || file.Bytes != int64(len(content)) || read != wantRead {
		t.Errorf("%+v, %v; read %v, want %v", file, err, read, wantRead)
	}
}

var large = strings.Repeat("a", minCachedBytes)

func TestCacheSeesThroughRestoredTimes(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "f", large+"1")
	wantHash(t, h, dir+"/f", large+"1", true)
	wantHash(t, h, dir+"/f", large+"1", false)
	tree := hashTree(t, h, dir, "**")
	info, err := os.Stat(dir + "/f")
	must(t, err)
	time.Sleep(stamp.FineStep)
	write(t, dir, "f", large+"2")
	must(t, os.Chtimes(dir+"/f", info.ModTime(), info.ModTime()))
	wantHash(t, h, dir+"/f", large+"2", true)
	if hashTree(t, h, dir, "**").Digest == tree.Digest {
		t.Error("the tree's digest stayed")
	}
}

func TestRacilyCleanFileIsReadAgain(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "f", large)
	info, err := os.Stat(dir + "/f")
	must(t, err)
	h.now = info.ModTime
	wantHash(t, h, dir+"/f", large, true)
	wantHash(t, h, dir+"/f", large, true)
	hashTree(t, h, dir, "**")
	if cached, err := h.store.CachedHash(t.Context(), h.cacheName("", dir, "**")); err != nil || cached.Digest == "" || cached.Stamp != "" {
		t.Errorf("the tree is cached as %+v: %v", cached, err)
	}
}

func TestHashOutlastsItsCaller(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "f", large)
	ctx, cancel := context.WithCancel(t.Context())
	resume := make(chan struct{})
	_, err := h.File(ctx, dir+"/f", func(int64, int64) { cancel(); <-resume })
	if !errors.Is(err, context.Canceled) || !h.Busy() {
		t.Errorf("busy %v: %v", h.Busy(), err)
	}
	close(resume)
	wantHash(t, h, dir+"/f", large, false)
}

func TestFileThatChangesMeanwhile(t *testing.T) {
	h, dir := newHasher(t)
	write(t, dir, "f", large)
	if _, err := h.File(t.Context(), dir+"/f", func(int64, int64) { write(t, dir, "f", "short") }); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Error(err)
	}
}

// With the real clock, and edits of equal size in quick succession, the cache must give what a new hasher does.
func TestCachedTreeIsNeverWrong(t *testing.T) {
	h, dir := newHasher(t)
	h.now = time.Now
	for i := range 400 {
		write(t, dir, fmt.Sprintf("a long name makes the cache worth keeping %d", i), "")
	}
	time.Sleep(2 * stamp.FineStep)
	for i := range 30 {
		write(t, dir, "edited", fmt.Sprint(i%3))
		if i%10 == 0 {
			time.Sleep(2 * stamp.FineStep)
		}
		tree := hashTree(t, h, dir, "**")
		blobs := []store.Blob{{Kind: "tree", Content: tree.Manifest}}
		must(t, h.store.Commit(t.Context(), store.Commit{Row: &store.Row{ID: fmt.Sprint(i)}, Blobs: blobs}))
		fresh, _ := newHasher(t)
		if want := hashTree(t, fresh, dir, "**").Digest; tree.Digest != want || hashTree(t, h, dir, "**").Digest != want {
			t.Fatalf("edit %d: the cached digest is wrong", i)
		}
	}
}

func TestChangedIsTheDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after []entry
		var want []string
		for i, versions := range rapid.SliceOfN(rapid.SliceOfN(rapid.ByteMax(2), 2, 2), 0, 20).Draw(t, "versions") {
			path := fmt.Sprintf("%02d", i)
			if versions[0] > 0 {
				before = append(before, entry{path: path, sum: [32]byte{versions[0]}})
			}
			if versions[1] > 0 {
				after = append(after, entry{path: path, sum: [32]byte{versions[1]}})
			}
			if versions[0] != versions[1] {
				want = append(want, path)
			}
		}
		if got := Changed(encodeManifest(before), encodeManifest(after)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
