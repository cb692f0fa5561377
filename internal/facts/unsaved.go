package facts

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
)

func init() {
	register(kind[unsavedNeed, []unsavedFile]{
		name: "guardedUnsaved", provide: findUnsaved,
		about: "skillgate's own files that are not committed",
	})
}

// maxUnsaved keeps the fact small.
const maxUnsaved = 200

// unsavedNeed asks which guarded files, of those that some pathspecs pick, are not as the last commit has them.
type unsavedNeed struct {
	Folder    string
	Pathspecs []string
}

type unsavedFile struct {
	Kind  string       `json:"kind"`
	Place string       `json:"place"`
	Path  string       `json:"path"`
	Rel   string       `json:"rel"`
	State git.Standing `json:"state"`
	// InNewFolder says that git tracks nothing in the file's folder.
	InNewFolder bool `json:"inNewFolder,omitempty"`
	// SameHooks says that the file would hook skillgate in no differently once it is as the last commit has it, or gone.
	SameHooks bool `json:"sameHooks,omitempty"`
}

func findUnsaved(ctx context.Context, s *Source, need unsavedNeed) ([]unsavedFile, error) {
	found, folder := []unsavedFile{}, paths.Real(need.Folder)
	top, _ := paths.FindUp(folder, ".git")
	places, rels := placesIn(top, s.guardedPlaces())
	if len(places) == 0 {
		return found, nil
	}
	repository, err := git.Open(ctx, folder, s.Variables)
	if errors.Is(err, git.ErrNoRepository) {
		return found, nil
	}
	if err != nil {
		return nil, err
	}
	unsaved, err := repository.Unsaved(ctx, rels)
	if err != nil {
		return nil, err
	}
	picks := paper.Picker(top, folder, need.Pathspecs)
	for _, entry := range unsaved {
		file := paths.Join(top, entry.Path)
		i := slices.IndexFunc(places, func(p guardedPlace) bool { _, isHeld := p.holdsPath(file); return isHeld })
		if i < 0 || !picks(entry.Path) || len(found) == maxUnsaved {
			continue
		}
		place, _ := places[i].holdsPath(file)
		found = append(found, unsavedFile{
			Kind: places[i].kind, Place: place, Path: file, Rel: entry.Path, State: entry.Standing,
			InNewFolder: strings.Contains(entry.Path, "/") && !repository.TracksAny(ctx, path.Dir(entry.Path)),
			SameHooks:   place == file && keepsHooks(file, repository.Committed(ctx, entry.Path)),
		})
	}
	return found, ctx.Err()
}

// placesIn gives the places that exist below a folder, and their paths from there.
func placesIn(top string, all []guardedPlace) (places []guardedPlace, rels []string) {
	for _, place := range all {
		if rel, isBelow := paths.Rel(top, place.path); top != "" && isBelow && paths.Exists(place.path) {
			places, rels = append(places, place), append(rels, rel)
		}
	}
	return places, rels
}

func keepsHooks(file, committed string) bool {
	present, err := textfile.Read(file, maxConfigBytes)
	return err == nil && (!isOurs(present) || slices.Equal(hookParts(file, present), hookParts(file, committed)))
}
