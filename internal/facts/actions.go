package facts

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/version"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/facts/lineage"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	found := func(_ setNeed, set setFact) string {
		return fmt.Sprintf("%d files, SHA-256 %.12s", set.Files, set.SHA256)
	}
	register(kind[setNeed, setFact]{name: "files", provide: hashSet, Traits: Traits{MayBeLate: true, ForReceipt: true}, lookedFor: setNeed.words, found: found})
	register(kind[setNeed, setFact]{name: "files.stat", provide: statSet, lookedFor: setNeed.words})
	register(kind[lineageNeed, lineageFact]{
		name: "lineage", provide: findGaps, Traits: Traits{ReadsEvidence: true, MayBeLate: true, ForReceipt: true},
		lookedFor: func(lineageNeed, func(string) string) string { return "differences from the receipts of earlier steps" },
		found:     func(_ lineageNeed, found lineageFact) string { return strconv.Itoa(found.Total) },
	})
	register(kind[struct{}, originFact]{
		name: "origin", provide: findOrigin, Traits: Traits{OnlyRecorded: true, MayBeLate: true},
		lookedFor: func(struct{}, func(string) string) string {
			return "the commit and skillgate's version, for the receipt"
		},
	})
}

// setNeed asks about a folder or a glob. With Layer and Of, Path is that of a file which an action gathers from another step.
type setNeed struct{ Path, Layer, Of string }

func (n setNeed) words(short func(string) string) string { return "the files of " + short(n.Path) }

type setFact struct {
	// SHA256 names the blob that lists the files, by their paths from Base.
	SHA256     string `json:"sha256,omitempty"`
	Base       string `json:"base"`
	Files      int    `json:"files"`
	Bytes      int64  `json:"bytes,omitempty"`
	ModifiedAt string `json:"modifiedAt,omitempty"`
}

func (s *Source) describeSet(set hashing.Set) setFact {
	fact := setFact{Base: set.Base, Files: len(set.Members), Bytes: set.Bytes}
	if rel, inside := paths.Rel(s.Input.Root, set.Base); inside {
		fact.Base = rel
	}
	if !set.Modified.IsZero() {
		fact.ModifiedAt = set.Modified.UTC().Format(time.RFC3339Nano)
	}
	return fact
}

func hashSet(ctx context.Context, s *Source, need setNeed) (setFact, error) {
	set, err := s.readSet(ctx, need)
	if err != nil {
		return setFact{}, err
	}
	fact, listing := s.describeSet(set), set.Listing()
	fact.SHA256 = store.Digest(listing)
	// Only a result makes a receipt.
	if s.Input.Event == event.ToolAfter {
		s.Blobs = append(s.Blobs, store.Blob{Kind: "listing", Content: listing})
	}
	return fact, nil
}

func (s *Source) readSet(ctx context.Context, need setNeed) (hashing.Set, error) {
	if need.Of == "" {
		return s.Hasher.Set(ctx, s.Input.Root, s.Input.Home, need.Path)
	}
	walker, action, err := s.walkerOf(need.Layer, need.Of)
	if err != nil {
		return hashing.Set{}, err
	}
	position := slices.IndexFunc(action.Files, func(file policy.File) bool { return file.Path == need.Path })
	if position < 0 {
		return hashing.Set{}, errMissing
	}
	return walker.Gathered(ctx, action.Files[position])
}

func statSet(ctx context.Context, s *Source, need setNeed) (setFact, error) {
	set, err := hashing.StatSet(ctx, s.Input.Root, s.Input.Home, need.Path)
	return s.describeSet(set), err
}

// lineageNeed asks how the files that an action takes from other steps differ from their receipts. Action is its key.
type lineageNeed struct{ Layer, Action string }

type lineageFact struct {
	// Gaps are the first few.
	Gaps  []lineage.Gap `json:"gaps"`
	Total int           `json:"total"`
	// Makers are the actions that write its inputs. They are given before a call that has no gaps, unless they are many.
	Makers []maker `json:"makers,omitempty"`
}

type maker struct {
	Command string `json:"command"`
	Key     string `json:"key"`
}

func findGaps(ctx context.Context, s *Source, need lineageNeed) (lineageFact, error) {
	const shown = 3
	walker, action, err := s.walkerOf(need.Layer, need.Action)
	if err != nil {
		return lineageFact{}, err
	}
	gaps, err := walker.Sources(ctx, action)
	if walker.Late != nil {
		return lineageFact{}, walker.Late
	}
	if err != nil {
		return lineageFact{}, fatal{err}
	}
	fact := lineageFact{Gaps: append([]lineage.Gap{}, gaps[:min(shown, len(gaps))]...), Total: len(gaps)}
	if len(gaps) == 0 && s.Input.Event == event.ToolBefore {
		fact.Makers = makersOf(walker.Register, action)
	}
	return fact, nil
}

// maxMakers bounds the evidence that one decision fetches: two documents for each.
const maxMakers = 16

func makersOf(register *policy.Register, action *policy.Action) (makers []maker) {
	for _, file := range action.Files {
		if file.From == "" {
			continue
		}
		for _, name := range file.Names() {
			for _, output := range register.Makers(file.From, name) {
				if one := (maker{output.Action.Command, output.Action.Key}); !slices.Contains(makers, one) {
					makers = append(makers, one)
				}
				if len(makers) > maxMakers {
					return nil
				}
			}
		}
	}
	return makers
}

func (s *Source) walkerOf(layer, key string) (*lineage.Walker, *policy.Action, error) {
	register := s.Policy(layer).Register
	if register.Action(key) == nil {
		return nil, nil, fatal{fmt.Errorf("the %s layer has no action with the key %s", layer, key)}
	}
	return &lineage.Walker{Register: register, Root: s.Input.Root, Home: s.Input.Home, Hasher: s.Hasher, Store: s.Store}, register.Action(key), nil
}

type originFact struct {
	Commit  string `json:"commit,omitempty"`
	Version string `json:"skillgateVersion"`
}

// findOrigin gives no commit outside git.
func findOrigin(ctx context.Context, s *Source, _ struct{}) (originFact, error) {
	origin := originFact{Version: version.String()}
	if s.DryRun {
		return origin, nil
	}
	if repository, err := git.Open(ctx, s.Input.Root, s.Variables); err == nil {
		origin.Commit = repository.Commit(ctx, "HEAD")
	}
	return origin, nil
}
