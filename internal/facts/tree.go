package facts

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(kind[treeNeed, treeFact]{
		name: "tree", provide: hashTree, Traits: Traits{OfCheckout: true}, lookedFor: treeNeed.words, found: treeNeed.found,
	})
}

// maxChangedShown is how many changed paths reach Rego.
const maxChangedShown = 5

type treeNeed struct {
	Dir   string
	Globs []string
	// Since is an earlier digest to compare with.
	Since string
}

type treeFact struct {
	Digest       string   `json:"digest"`
	Files        int      `json:"files"`
	Changed      []string `json:"changed"`
	ChangedCount int      `json:"changedCount"`
}

func hashTree(ctx context.Context, s *Source, need treeNeed) (treeFact, error) {
	query := hashing.TreeQuery{Dir: paths.Real(s.resolve(need.Dir)), Globs: need.Globs}
	for _, dir := range []string{s.Variables.StateDir(), filepath.Dir(s.Store.Location())} {
		if paths.IsAbs(dir) {
			query.Without = append(query.Without, paths.Real(paths.Clean(dir)))
		}
	}
	tree, err := s.Hasher.Tree(ctx, query)
	if err != nil {
		return treeFact{}, err
	}
	if tree.Manifest != nil {
		s.Blobs = append(s.Blobs, store.Blob{Kind: "tree", Content: tree.Manifest})
	}
	fact := treeFact{Digest: tree.Digest, Files: tree.Files, Changed: []string{}}
	if need.Since == "" || need.Since == tree.Digest {
		return fact, nil
	}
	before, err := s.Store.Blob(ctx, need.Since)
	if err == nil && tree.Manifest == nil {
		tree.Manifest, err = s.Store.Blob(ctx, tree.Digest)
	}
	if err != nil {
		return fact, fatal{err}
	}
	if before != nil && tree.Manifest != nil {
		changed := hashing.Changed(before, tree.Manifest)
		fact.Changed, fact.ChangedCount = append(fact.Changed, changed[:min(len(changed), maxChangedShown)]...), len(changed)
	}
	return fact, nil
}

func (n treeNeed) words(func(string) string) string {
	if n.Since != "" {
		return "changes to " + strings.Join(n.Globs, ", ")
	}
	return "the files " + strings.Join(n.Globs, ", ")
}

func (n treeNeed) found(tree treeFact) string {
	switch {
	case n.Since == tree.Digest:
		return "none"
	case tree.ChangedCount > 0:
		return fmt.Sprintf("%d changed, first %s", tree.ChangedCount, strings.Join(tree.Changed, ", "))
	}
	return fmt.Sprintf("%d in all, digest %.12s", tree.Files, tree.Digest)
}
