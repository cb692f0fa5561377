package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/change"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

func init() {
	register(kind[changeNeed, changeFact]{
		name: "change", provide: describeChange, Traits: Traits{MustBeKnown: true, MayBeLate: true}, open: openWith(changeNeed.place),
		lookedFor: changeNeed.words, found: changeNeed.found,
	})
}

// maxListed keeps a ledger row small.
const maxListed = 200

// changeNeed puts some tests to each file of a trigger's change.
type changeNeed struct {
	changeSource
	policy.ChangeQuery
	// List names a test whose files are wanted one by one.
	List string
}

// place refuses the states of earlier work trees, which may be another project's.
func (n changeNeed) place() (string, error) {
	if n.Since != "" || n.Kept != "" || n.Globs != nil || n.Each != "" {
		return "", errors.New(`has "since", "kept", "globs" or "each", which only the built-in rules may set`)
	}
	return n.trigger.place()
}

type changeFact struct {
	// Files has one file for all that pass the same tests on the same branch, so that a large change makes no large fact.
	Files []likeFiles `json:"files"`
	// Places are those that fit the need's Each.
	Places []string `json:"places,omitempty"`
	// Paths are the first that pass the test which the need lists. It is only there for such a need.
	Paths []string `json:"paths,omitzero"`
	foreseen
}

// foreseen is the part of a fact that says why the rest is not known.
type foreseen struct {
	// Unforeseen is an earlier call of the line whose effect cannot be told. Unknown says that only a run would tell.
	Unforeseen string `json:"unforeseen,omitempty"`
	Unknown    bool   `json:"unknown,omitempty"`
}

// foreseenOf keeps any other error as it is.
func foreseenOf(err error) (foreseen, error) {
	step, is := errors.AsType[*paper.Unforeseen](err)
	switch {
	case !is:
		return foreseen{}, err
	case step.IsTrigger:
		return foreseen{Unknown: true}, nil
	}
	return foreseen{Unforeseen: step.What}, nil
}

type likeFiles struct {
	Path   string    `json:"path"`
	Op     change.Op `json:"op"`
	Branch string    `json:"branch,omitempty"`
	Count  int       `json:"count"`
	// Passes has the tests that they pass, with the lines of the first file that do.
	Passes map[string]linesFact `json:"passes"`
}

func describeChange(ctx context.Context, s *Source, need changeNeed) (fact changeFact, err error) {
	fact.Files = []likeFiles{}
	found, err := s.changeOf(ctx, need.changeSource)
	if err != nil {
		fact.foreseen, err = foreseenOf(err)
		return fact, err
	}
	passes := make([]map[string]change.Difference, len(found.files))
	for name, test := range need.Tests {
		passed, err := s.passing(ctx, found, test)
		if err != nil {
			return fact, err
		}
		for i, difference := range passed {
			if passes[i] == nil {
				passes[i] = map[string]change.Difference{}
			}
			passes[i][name] = difference
		}
	}
	var touched []change.File
	positions := map[string]int{}
	for i, file := range found.files {
		if _, isFinished := passes[i]["finish"]; isFinished || need.Since == "" {
			touched = append(touched, file)
		}
		key := fmt.Sprint(file.Branch, slices.Sorted(maps.Keys(passes[i])))
		if at, known := positions[key]; known {
			fact.Files[at].Count++
			continue
		}
		positions[key] = len(fact.Files)
		like := likeFiles{Path: file.Path, Op: file.Op, Branch: file.Branch, Count: 1, Passes: map[string]linesFact{}}
		for name, difference := range passes[i] {
			like.Passes[name] = s.cite(file.Path, difference)
		}
		fact.Files = append(fact.Files, like)
	}
	if need.List != "" {
		fact.Paths = pathsPassing(need.List, found.files, passes)
	}
	fact.Places, err = found.places(ctx, need.ChangeQuery, touched)
	return fact, err
}

func pathsPassing(test string, files []change.File, passes []map[string]change.Difference) []string {
	listed := []string{}
	for i, file := range files {
		if _, passed := passes[i][test]; passed {
			listed = append(listed, file.Path)
		}
	}
	slices.Sort(listed)
	listed = slices.Compact(listed)
	return listed[:min(len(listed), maxListed)]
}

func (f *foundChange) places(ctx context.Context, query policy.ChangeQuery, files []change.File) ([]string, error) {
	if query.Each == "" {
		return nil, nil
	}
	glob, err := policy.CompilePathGlob(query.Each, "")
	if err != nil {
		return nil, err
	}
	placesOf := func(names []string) []string {
		for i := range names {
			if query.Folders {
				names[i] = path.Dir(names[i])
			}
		}
		return policy.Places(regexp.MustCompile(glob.Regexp), names)
	}
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Path
	}
	places := placesOf(names)
	if query.Present && slices.ContainsFunc(files, func(file change.File) bool { return file.Op == change.Delete }) {
		remaining, err := f.remaining(ctx)
		if err != nil {
			return nil, err
		}
		present := placesOf(remaining)
		places = slices.DeleteFunc(places, func(place string) bool { _, isThere := slices.BinarySearch(present, place); return !isThere })
	}
	return places[:min(len(places), policy.MaxPlaces+1)], nil
}

// passing gives the files that pass a test, by their positions, each with the lines that the test is about.
func (s *Source) passing(ctx context.Context, found *foundChange, test policy.FileTest) (map[int]change.Difference, error) {
	for _, op := range test.Op {
		if !slices.Contains([]string{"create", "edit", "delete", "read"}, op) {
			return nil, fmt.Errorf("%q is no op: write create, edit or delete", op)
		}
	}
	fits, err := s.pathTest(test.Path)
	if err != nil {
		return nil, err
	}
	var files []change.File
	var positions []int
	for i, file := range found.files {
		if fits(file) {
			files, positions = append(files, file), append(positions, i)
		}
	}
	differences, err := matchingLines(ctx, &found.reader, files, linesQuery{test.Adds, test.Removes})
	if err != nil {
		return nil, err
	}
	passed := map[int]change.Difference{}
	for i, difference := range differences {
		hasLines := (test.Adds == "" || difference.Added != nil) && (test.Removes == "" || difference.Removed != nil)
		if hasLines && (test.Op == nil || slices.Contains(test.Op, string(files[i].Op))) {
			passed[positions[i]] = difference
		}
	}
	return passed, nil
}

// pathTest passes every file if there is no glob.
func (s *Source) pathTest(globs []string) (func(change.File) bool, error) {
	var relative, absolute []*regexp.Regexp
	for _, source := range globs {
		glob, err := policy.CompilePathGlob(source, s.Input.Home)
		switch {
		case err != nil:
			return nil, err
		case glob.Absolute:
			absolute = append(absolute, regexp.MustCompile(glob.Regexp))
		case glob.Up == 0:
			relative = append(relative, regexp.MustCompile(glob.Regexp))
		}
	}
	matches := func(all []*regexp.Regexp, path string) bool {
		return slices.ContainsFunc(all, func(glob *regexp.Regexp) bool { return glob.MatchString(path) })
	}
	return func(file change.File) bool {
		return globs == nil || matches(relative, file.Path) || matches(absolute, file.Absolute)
	}, nil
}

func (n changeNeed) words(func(string) string) string {
	switch {
	case n.Each != "":
		return "which of " + n.Each + " the change touches"
	case n.Since != "":
		return "what has changed in this turn"
	}
	return "the change"
}

func (n changeNeed) found(fact changeFact) string {
	if n.Each != "" && fact.foreseen == (foreseen{}) {
		return cmp.Or(strings.Join(fact.Places, ", "), "none")
	}
	var parts []string
	for _, like := range fact.Files {
		part := like.Path
		if like.Count > 1 {
			part += fmt.Sprintf(" and %d more", like.Count-1)
		}
		if len(like.Passes) > 0 {
			part += " fits " + strings.Join(slices.Sorted(maps.Keys(like.Passes)), ", ")
		}
		parts = append(parts, part)
	}
	return cmp.Or(fact.words(), strings.Join(parts, "; "), "no file")
}

func (f foreseen) words() string {
	switch {
	case f.Unforeseen != "":
		return "not known after " + f.Unforeseen
	case f.Unknown:
		return "only a run would tell"
	}
	return ""
}
