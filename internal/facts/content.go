package facts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func init() {
	register(kind[contentNeed, contentFact]{
		name: "content", provide: findContent, Traits: Traits{OfCheckout: true, MayBeLate: true}, lookedFor: contentNeed.words, found: contentNeed.found,
	})
}

// contentNeed asks what a trigger is about. Outside git it is missing.
type contentNeed struct {
	boundFiles
	// Call is the Seq of a `git push` or a `git commit`. Without one, the content is the work tree.
	Call int
	// Checks and Guard are those of paper.Line.
	Checks []int
	Guard  int
	// AnyRef only asks whether the call sends anything. If it does, the fact is missing.
	AnyRef bool
}

type contentFact struct {
	// Repository is absent where only the repository of the call is one, and not the project.
	Repository string `json:"repository,omitempty"`
	// OfWorkTree says that the one target is the work tree, as it is before the line runs.
	OfWorkTree bool `json:"ofWorkTree,omitempty"`
	// Targets are the contents that change a bound file.
	Targets []contentTarget `json:"targets,omitzero"`
	// Unforeseen is an earlier call of the line whose effect on them cannot be told.
	Unforeseen string `json:"unforeseen,omitempty"`
	// Apart is how what a repository inside the project sends differs from its own work tree.
	Apart differences `json:"apart,omitempty"`
}

type contentTarget struct {
	Digest string `json:"digest"`
	// State is given for the work tree.
	State string `json:"state,omitempty"`
	// Ref names it, where it is not what is checked out.
	Ref string `json:"ref,omitempty"`
	// Pending words the earlier parts of the line that write some of it.
	Pending []string `json:"pending,omitempty"`
	// Tested is the digest of the work tree as the guard would see it, and WorkTree, for a commit, as it would be then.
	Tested   string `json:"tested,omitempty"`
	WorkTree string `json:"workTree,omitempty"`
}

// foresight is a trigger's line, played in the repository that the trigger acts on.
type foresight struct {
	paper.Foresight
	view content.View
	// isNested says that the repository lies inside the project.
	isNested bool
}

// foresee gives nil for a trigger whose content is the work tree.
func (s *Source) foresee(ctx context.Context, need contentNeed) (*foresight, error) {
	key := fmt.Sprintf("%#v", need)
	if known := s.foreseen[key]; known != nil {
		return known, nil
	}
	line, found := s.lineOf(need)
	if !found || line.Trigger.Git == nil {
		return nil, nil
	}
	f, err := s.repositoryOf(ctx, need.boundFiles, line.Trigger.Cwd)
	if f == nil || (f.view.Bare && line.Trigger.Git.Command != "push") {
		return nil, err
	}
	f.Foresight, err = paper.Foresee(ctx, f.view, line)
	if err != nil {
		return nil, err
	}
	if s.foreseen == nil {
		s.foreseen = map[string]*foresight{}
	}
	s.foreseen[key] = f
	return f, nil
}

// hookHost is that of the events which git's own pre-push hook sends.
const hookHost = "git"

func (s *Source) lineOf(need contentNeed) (paper.Line, bool) {
	if s.Input.Shell == nil {
		return paper.Line{}, false
	}
	calls, writes := s.Input.Around(need.Call)
	i := slices.IndexFunc(calls, func(call *shell.Call) bool { return call.Seq == need.Call })
	if i < 0 {
		return paper.Line{}, false
	}
	line := paper.Line{Trigger: calls[i], Calls: calls, Writes: writes, Checks: need.Checks, Guard: need.Guard}
	if s.Input.Host == hookHost {
		_ = json.Unmarshal(s.Event.Tool.Input, &line.Exact) // Without it the words are judged.
	}
	return line, true
}

// repositoryOf opens the one that a call in a folder acts on; nil if git cannot answer.
func (s *Source) repositoryOf(ctx context.Context, files boundFiles, cwd string) (*foresight, error) {
	query := s.treeQuery(files)
	selection, err := hashing.Select(query)
	if err != nil {
		return nil, err
	}
	top, _ := paths.FindUp(paths.Real(cwd), ".git")
	rel, isNested := paths.Rel(query.Dir, top)
	isNested = isNested && rel != "."
	dir := query.Dir
	if isNested {
		dir, selection = top, selection.Inside(rel)
	}
	checkout, err := s.checkouts().Open(ctx, dir)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &foresight{view: checkout.View(selection), isNested: isNested}, nil
}

func findContent(ctx context.Context, s *Source, need contentNeed) (contentFact, error) {
	f, err := s.foresee(ctx, need)
	switch {
	case err != nil:
		return contentFact{}, err
	case need.AnyRef && (f == nil || f.SetsRef || f.Unforeseen != ""):
		return contentFact{}, errMissing
	case f == nil:
		return s.workTreeContent(ctx, need.boundFiles)
	case f.isNested && len(f.Targets) > 0:
		return s.nestedContent(ctx, need, f)
	}
	fact := contentFact{Repository: f.view.Name(), Targets: []contentTarget{}, Unforeseen: f.Unforeseen}
	line, _ := s.lineOf(need)
	for _, target := range f.Targets {
		described, err := describeTarget(ctx, target, line.Trigger.Git.Command == "commit")
		if err != nil {
			return fact, err
		}
		fact.Targets = append(fact.Targets, described)
	}
	return fact, nil
}

func describeTarget(ctx context.Context, target paper.Target, isCommit bool) (contentTarget, error) {
	tested, pending, err := target.Tested(ctx)
	described := contentTarget{Digest: target.Digest, Tested: tested.Digest}
	described.Pending = slices.Compact(slices.Sorted(slices.Values(slices.Concat(target.Pending, pending))))
	if !target.IsHead {
		described.Ref = target.Name
	}
	if err != nil || !isCommit {
		return described, err
	}
	work, err := target.WorkTree(ctx)
	described.WorkTree = work.Digest
	return described, err
}

func (s *Source) workTreeContent(ctx context.Context, files boundFiles) (contentFact, error) {
	view, err := s.view(ctx, s.treeQuery(files))
	if errors.Is(err, git.ErrNoRepository) || (err == nil && view.Bare) {
		return contentFact{}, errMissing
	}
	if err != nil {
		return contentFact{}, err
	}
	now, err := view.WorkTree(ctx)
	if err != nil {
		return contentFact{}, err
	}
	return contentFact{Repository: view.Name(), OfWorkTree: true, Targets: []contentTarget{{Digest: now.Digest, State: s.keepState(now.State)}}}, nil
}

// nestedContent is the project's work tree, since that is what a check sees, and how the inner repository's commits differ from it.
func (s *Source) nestedContent(ctx context.Context, need contentNeed, f *foresight) (contentFact, error) {
	fact, err := s.workTreeContent(ctx, need.boundFiles)
	if err != nil && !errors.Is(err, errMissing) {
		return fact, err
	}
	fact.OfWorkTree, fact.Apart = true, differences{}
	if line, _ := s.lineOf(need); line.Trigger.Git.Command == "commit" {
		return fact, nil
	}
	for _, target := range f.Targets {
		sides, err := sidesOf(ctx, f.view, target)
		if err != nil {
			return fact, err
		}
		changes, err := f.view.Compare(ctx, sides.work, target.State)
		if err != nil {
			return fact, err
		}
		if err := sides.sort(ctx, sides.work, changes, fact.Apart); err != nil {
			return fact, err
		}
	}
	return fact, nil
}

func (n contentNeed) words(func(string) string) string {
	if n.Call != 0 {
		return "what git would send of " + strings.Join(n.Globs, ", ")
	}
	return "the work tree's " + strings.Join(n.Globs, ", ") + " in git"
}

func (contentNeed) found(fact contentFact) string {
	var parts []string
	for _, target := range fact.Targets {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s digest %.12s", target.Ref, target.Digest)))
	}
	if fact.Unforeseen != "" {
		return "not known after " + fact.Unforeseen
	}
	return cmp.Or(strings.Join(parts, "; "), "no change to them")
}
