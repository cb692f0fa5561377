package facts

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/stamp"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(kind[treeNeed, treeFact]{
		name: "tree", provide: describeTree, Traits: Traits{OfCheckout: true, MayBeLate: true}, lookedFor: treeNeed.words, found: treeNeed.found,
	})
	register(kind[treeNeed, []string]{
		name: "tree.ready", provide: tryTree, Traits: Traits{OnlyWords: true, MayBeLate: true},
		lookedFor: func(need treeNeed, short func(string) string) string {
			return "an obstacle to hashing " + need.words(short)
		},
	})
}

// maxChangedShown is how many changed paths reach Rego.
const maxChangedShown = 5

// boundFiles are those of a checkout that fit one of Globs and none of Except, and that git does not ignore.
type boundFiles struct {
	Dir           string
	Globs, Except []string
}

// treeNeed asks about a work tree.
type treeNeed struct {
	boundFiles
	// Since is an earlier state to compare with.
	Since string
	Dated bool
}

type treeFact struct {
	// Digest is the same for the same files. State names what is stored of them, for a later Since.
	Digest string `json:"digest"`
	State  string `json:"state"`
	// Repository is set where git was asked. It is the same for all worktrees.
	Repository string `json:"repository,omitempty"`
	Files      int    `json:"files"`
	// Same says that no file differs from Since.
	Same         bool     `json:"same,omitempty"`
	Changed      []string `json:"changed"`
	ChangedCount int      `json:"changedCount"`
	// ChangedAt is when the last of them changed, in milliseconds, if the need is Dated and the system can tell.
	ChangedAt int64 `json:"changedAt,omitempty"`

	all []string
}

func (f *treeFact) setChanged(changed []string) {
	f.all = changed
	f.Same, f.ChangedCount = len(changed) == 0, len(changed)
	f.Changed = append(f.Changed, changed[:min(len(changed), maxChangedShown)]...)
}

func (s *Source) treeQuery(files boundFiles) hashing.TreeQuery {
	query := hashing.TreeQuery{Dir: paths.Real(s.resolve(files.Dir)), Globs: files.Globs, Except: files.Except}
	for _, dir := range []string{s.Variables.StateDir(), filepath.Dir(s.Store.Location())} {
		if paths.IsAbs(dir) {
			query.Without = append(query.Without, paths.Real(paths.Clean(dir)))
		}
	}
	query.Aside = s.hostsOwn(query.Dir)
	return query
}

// hostsOwn gives where the hosts and skillgate keep the user's files. They write there all the time, and none of it is the agent's work.
func (s *Source) hostsOwn(dir string) (starts []string) {
	all := []string{s.Variables.UserLayerDir()}
	for _, host := range places.Hosts {
		all = append(all, host.OwnPlaces(s.Variables)...)
	}
	_, holdsHome := paths.Rel(dir, s.Input.Home)
	for _, place := range all {
		// Links are followed only where that can matter, which in most projects is nowhere.
		if _, isInside := paths.Rel(dir, paths.Clean(place)); !paths.IsAbs(place) || (!isInside && !holdsHome) {
			continue
		}
		start, isOpen := strings.CutSuffix(paths.Real(paths.Clean(place)), "*")
		if !isOpen {
			start += "/"
		}
		starts = append(starts, start)
	}
	return starts
}

// view gives git.ErrNoRepository where git cannot answer.
func (s *Source) view(ctx context.Context, query hashing.TreeQuery) (content.View, error) {
	selection, err := hashing.Select(query)
	if err != nil {
		return content.View{}, err
	}
	checkout, err := s.checkouts().Open(ctx, query.Dir)
	if err != nil {
		return content.View{}, err
	}
	return checkout.View(selection), nil
}

func (s *Source) checkouts() *content.Checkouts {
	if s.repositories == nil {
		s.repositories = &content.Checkouts{Variables: s.Variables, Hasher: s.Hasher}
	}
	return s.repositories
}

func (s *Source) keepState(state content.State) (name string) {
	encoded := state.Encode()
	s.Blobs = append(s.Blobs, store.Blob{Kind: "tree", Content: encoded})
	return store.Digest(encoded)
}

// loadState reports false for one that is gone, or that was made without git.
func (s *Source) loadState(ctx context.Context, name string) (content.State, bool, error) {
	// One that this decision has made is not in the store yet.
	for _, blob := range s.Blobs {
		if store.Digest(blob.Content) == name {
			state, found := content.Decode(blob.Content)
			return state, found, nil
		}
	}
	encoded, err := s.Store.Blob(ctx, name)
	if err != nil {
		return content.State{}, false, fatal{err}
	}
	state, found := content.Decode(encoded)
	return state, found, nil
}

func describeTree(ctx context.Context, s *Source, need treeNeed) (treeFact, error) {
	fact, err := hashTree(ctx, s, need)
	if err == nil && need.Dated {
		fact.ChangedAt = stamp.LastChange(s.treeQuery(need.boundFiles).Dir, fact.all)
	}
	return fact, err
}

// tryTree is asked for its error alone.
func tryTree(ctx context.Context, s *Source, need treeNeed) ([]string, error) {
	_, err := hashTree(ctx, s, need)
	return []string{}, err
}

func hashTree(ctx context.Context, s *Source, need treeNeed) (treeFact, error) {
	query := s.treeQuery(need.boundFiles)
	view, err := s.view(ctx, query)
	query.Bare = err == nil && view.Bare
	if errors.Is(err, git.ErrNoRepository) || query.Bare {
		return s.walkTree(ctx, query, need.Since)
	}
	if err != nil {
		return treeFact{}, err
	}
	now, err := view.WorkTree(ctx)
	if err != nil {
		return treeFact{}, err
	}
	fact := treeFact{Digest: now.Digest, State: s.keepState(now.State), Repository: view.Name(), Files: now.Files, Changed: []string{}}
	if need.Since == "" {
		return fact, nil
	}
	before, isGits, err := s.loadState(ctx, need.Since)
	if err != nil {
		return fact, err
	}
	if !isGits {
		// It was recorded before there was a repository, or by a release that did not ask git.
		walked, err := s.walkTree(ctx, query, need.Since)
		fact.Same, fact.Changed, fact.ChangedCount, fact.all = walked.Same, walked.Changed, walked.ChangedCount, walked.all
		return fact, err
	}
	changes, err := view.Compare(ctx, before, now.State)
	// Where git has dropped the earlier commit, the digests must do.
	if err != nil {
		return fact, ctx.Err()
	}
	changed := make([]string, len(changes))
	for i, change := range changes {
		changed[i] = view.Selection.Relative(change.Path)
	}
	fact.setChanged(changed)
	return fact, nil
}

// walkTree reads the files itself.
func (s *Source) walkTree(ctx context.Context, query hashing.TreeQuery, since string) (treeFact, error) {
	tree, err := s.Hasher.Tree(ctx, query)
	if err != nil {
		return treeFact{}, err
	}
	if tree.Blob != nil {
		s.Blobs = append(s.Blobs, store.Blob{Kind: "tree", Content: tree.Blob})
	}
	fact := treeFact{Digest: tree.Digest, State: tree.State, Files: tree.Files, Changed: []string{}, Same: since == tree.State || since == tree.Digest}
	if since == "" || fact.Same {
		return fact, nil
	}
	before, err := s.Hasher.Load(ctx, since)
	if err == nil && tree.Manifest == nil {
		tree.Manifest, err = s.Hasher.Load(ctx, tree.State)
	}
	if err != nil {
		return fact, fatal{err}
	}
	if before != nil && tree.Manifest != nil {
		// The earlier state may have been of more files.
		selection, _ := hashing.Select(query) // The walk has read the globs.
		fact.setChanged(slices.DeleteFunc(hashing.Changed(before, tree.Manifest), func(path string) bool { return !selection.File(path) }))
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
	case tree.Same || n.Since == tree.Digest:
		return "none"
	case tree.ChangedCount > 0:
		return fmt.Sprintf("%d changed, first %s", tree.ChangedCount, strings.Join(tree.Changed, ", "))
	}
	return fmt.Sprintf("%d in all, digest %.12s", tree.Files, tree.Digest)
}
