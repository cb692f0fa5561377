package hashing

import (
	"fmt"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// BenchmarkUnchangedTree is for profiling. The figure against the target comes from internal/dev/benchmark.
func BenchmarkUnchangedTree(b *testing.B) {
	h, dir := newHasher(b)
	write(b, dir, ".gitignore", "*.log\n/build/\nnode_modules/\n")
	for i := range 10_000 {
		write(b, dir, fmt.Sprintf("area%d/package%d/file%d.go", i/1000, i/20, i), "")
	}
	manifest := store.Blob{Kind: "tree", Content: hashTree(b, h, dir, "**/*.go").Manifest}
	must(b, h.store.Commit(b.Context(), store.Commit{Row: &store.Row{}, Blobs: []store.Blob{manifest}}))
	b.ReportAllocs()
	for b.Loop() {
		hashTree(b, h, dir, "**/*.go")
	}
}
