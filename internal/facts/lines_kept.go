package facts

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/change"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(kind[keptNeed, string]{
		name: "lines.kept", provide: keepLines, Traits: Traits{MayBeLate: true},
		lookedFor: func(keptNeed, func(string) string) string { return "the matching lines that are there already" },
		found:     func(keptNeed, string) string { return "noted" },
	})
}

// keptNeed stores which lines match some patterns in the files that git has no copy of, so that a finish can tell the agent's
// lines from the user's. Its value names what is stored.
type keptNeed struct {
	boundFiles
	Lines []string
}

// keptLines holds the keys and numbers of lines, by pattern and path. It has none of their text.
type keptLines map[string]map[string][]change.Line

func keepLines(ctx context.Context, s *Source, need keptNeed) (string, error) {
	query := s.treeQuery(need.boundFiles)
	files, err := s.uncopied(ctx, query)
	if err != nil {
		return "", err
	}
	kept := keptLines{}
	for _, source := range need.Lines {
		pattern, err := regexp.Compile(source)
		if err != nil {
			return "", err
		}
		kept[source] = map[string][]change.Line{}
		for _, path := range files {
			if absolute := query.Dir + "/" + path; paths.Real(absolute) == absolute {
				kept[source][path], err = new(change.Reader).Lines(ctx, change.Version{Disk: absolute}, pattern)
			}
			if err != nil {
				return "", err
			}
		}
		maps.DeleteFunc(kept[source], func(_ string, lines []change.Line) bool { return lines == nil })
	}
	encoded, err := json.Marshal(kept)
	s.Blobs = append(s.Blobs, store.Blob{Kind: "tree", Content: encoded})
	return store.Digest(encoded), err
}

// uncopied lists the files that are not as they were committed.
func (s *Source) uncopied(ctx context.Context, query hashing.TreeQuery) (files []string, err error) {
	view, err := s.view(ctx, query)
	if errors.Is(err, git.ErrNoRepository) || (err == nil && view.Bare) {
		manifest, err := s.manifestOf(ctx, query)
		return slices.Collect(maps.Keys(pathsIn(manifest))), err
	}
	if err != nil {
		return nil, err
	}
	_, _, work, err := view.Layers(ctx)
	for path := range work.Changes {
		files = append(files, view.Selection.Relative(path))
	}
	return files, err
}

// loadKept gives nil if nothing was kept.
func (s *Source) loadKept(ctx context.Context, name string) (kept keptLines, err error) {
	if name == "" {
		return nil, nil
	}
	encoded, err := s.Store.Blob(ctx, name)
	if encoded == nil {
		return nil, err
	}
	return kept, json.Unmarshal(encoded, &kept)
}

func (k keptLines) of(path string) change.Version {
	version := change.Version{Kept: map[string][]change.Line{}}
	for pattern, byPath := range k {
		version.Kept[pattern] = byPath[path]
	}
	return version
}
