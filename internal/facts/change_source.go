package facts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
	"github.com/skillgate-dev/skillgate/internal/base/git/checkout"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/change"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/facts/content/paper"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// trigger names a moment in a checkout.
type trigger struct {
	// Dir is the checkout. Without one, it is the repository in which the call runs.
	Dir string
	// Call is the Seq of a call of the line. Without one, it is the time before the event.
	Call int
}

// place is the folder whose repository is looked at. Without Dir, that may be anywhere on the disk.
func (t trigger) place() (string, error) { return cmp.Or(t.Dir, "/"), nil }

// changeSource names a change: that of a commit or a push, that since a state of the work tree, or else what is uncommitted.
type changeSource struct {
	trigger
	// Since is a state of the files that fit Globs, and Kept the value of the fact "lines.kept" from the same time.
	Since, Kept string
	Globs       []string
}

type foundChange struct {
	files  []change.File
	reader change.Reader
	// remaining lists the files that are there after the change.
	remaining func(context.Context) ([]string, error)
}

func foundIn(view content.View, scenes ...paper.Scene) *foundChange {
	return &foundChange{reader: change.Reader{Repository: view.Repository}, remaining: func(ctx context.Context) (names []string, err error) {
		for _, scene := range scenes {
			entries, err := view.Entries(ctx, scene.State)
			if err != nil {
				return nil, err
			}
			for entry := range entries {
				names = append(names, view.Selection.Relative(entry.Path))
			}
		}
		return names, nil
	}}
}

var allFiles = []string{"**"}

// open gives a trigger's line, and the repository that it acts on. That has no Checkout outside git.
func (s *Source) open(ctx context.Context, t trigger) (paper.Line, content.View, error) {
	line, found := s.lineOf(contentNeed{Call: t.Call})
	if !found {
		line.Trigger = &shell.Call{Cwd: s.resolve(t.Dir)}
	}
	if line.Trigger.Cwd == "" {
		return line, content.View{}, &paper.Unforeseen{IsTrigger: true}
	}
	cwd := line.Trigger.Cwd
	if t.Dir == "" {
		t.Dir, _ = paths.FindUp(paths.Real(cwd), ".git")
	}
	// A call that is not git's is about the project, also from inside a submodule.
	if line.Trigger.Git == nil {
		cwd = t.Dir
	}
	if t.Dir == "" {
		return line, content.View{}, nil
	}
	f, err := s.repositoryOf(ctx, boundFiles{Dir: t.Dir, Globs: allFiles}, cwd)
	if f == nil {
		return line, content.View{}, err
	}
	f.view.Unhashed = true
	return line, f.view, nil
}

func (s *Source) changeOf(ctx context.Context, source changeSource) (*foundChange, error) {
	key := fmt.Sprintf("%#v", source)
	if known := s.changes[key]; known != nil {
		return known, nil
	}
	find := s.changeOfCall
	if source.Since != "" {
		find = s.changeSince
	}
	found, err := find(ctx, source)
	if err != nil {
		return nil, err
	}
	if s.changes == nil {
		s.changes = map[string]*foundChange{}
	}
	s.changes[key] = found
	return found, nil
}

func (s *Source) changeOfCall(ctx context.Context, source changeSource) (*foundChange, error) {
	line, view, err := s.open(ctx, source.trigger)
	switch {
	case err != nil:
		return nil, err
	case view.Checkout == nil && source.Dir == "":
		return &foundChange{}, nil
	case view.Checkout == nil:
		// Without git, nothing is committed.
		return s.changeWithoutGit(ctx, changeSource{trigger: source.trigger, Globs: allFiles})
	}
	scenes, err := paper.Scenes(ctx, view, line)
	if err != nil {
		return nil, err
	}
	return s.filesOf(ctx, view, scenes)
}

func (s *Source) filesOf(ctx context.Context, view content.View, scenes []paper.Scene) (*foundChange, error) {
	found := foundIn(view, scenes...)
	seen := map[[4]string]bool{}
	for _, scene := range scenes {
		files, err := change.Of(ctx, view, scene, func(_ int, path string, version git.Version) (change.Version, bool) {
			if version.Mode == content.ModePending {
				return s.leftIn(view.Top + "/" + path), true
			}
			// A file that git was told not to look at has been hashed, but not stored.
			onDisk, isOnDisk := strings.CutPrefix(version.ID, content.OnDisk)
			if !isOnDisk && view.IsOnDisk(path, version) {
				onDisk, isOnDisk = path, true
			}
			return change.Version{Disk: view.Top + "/" + onDisk}, isOnDisk
		})
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			key := [4]string{file.Path, file.Branch, file.Now.Blob, file.Now.Disk}
			if !seen[key] {
				seen[key], found.files = true, append(found.files, file)
			}
		}
	}
	return found, nil
}

// leftIn gives what the line leaves in a file, or else the last text that it spells out for it.
func (s *Source) leftIn(path string) change.Version {
	line := s.lineAbout(path)
	text, known := line.Contents[path]
	if !known {
		text, known = line.Drafts[path]
	}
	return change.Version{Text: &text, Unknown: !known, HasRunTimeParts: line.HasRunTimeParts[path]}
}

// lineAbout keeps the text of files outside the project out of those inside. A project's layer could else read any file, by a script that copies it in.
func (s *Source) lineAbout(path string) *shell.Analysis {
	finder := checkout.NewFinder(s.Input.Root)
	isOutside := func(file string) bool { return finder.Of(paths.Dir(paths.Real(file))) == "" }
	if isOutside(path) {
		return s.Input.Shell
	}
	if s.confined[s.Input.Shell] == nil {
		s.confined = map[*shell.Analysis]*shell.Analysis{s.Input.Shell: s.Input.Shell.Hiding(isOutside)}
	}
	return s.confined[s.Input.Shell]
}

func (s *Source) changeSince(ctx context.Context, source changeSource) (*foundChange, error) {
	before, isGits, err := s.loadState(ctx, source.Since)
	if err != nil {
		return nil, err
	}
	view, err := s.view(ctx, s.treeQuery(boundFiles{Dir: source.Dir, Globs: source.Globs}))
	if !isGits || errors.Is(err, git.ErrNoRepository) {
		return s.changeWithoutGit(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	scene, err := sceneSince(ctx, view, before)
	if err != nil {
		return nil, err
	}
	kept, err := s.loadKept(ctx, source.Kept)
	if err != nil {
		return nil, err
	}
	found := foundIn(view, scene)
	found.files, err = change.Of(ctx, view, scene, func(base int, path string, _ git.Version) (change.Version, bool) {
		_, wasUncommitted := before.Changes[path]
		if base < 0 {
			return change.Version{Disk: view.Top + "/" + path}, true
		}
		return kept.of(view.Selection.Relative(path)), base == 0 && wasUncommitted
	})
	return found, err
}

// sceneSince is the work tree against an earlier state, and against what a remote has of the commits that came since.
func sceneSince(ctx context.Context, view content.View, before content.State) (paper.Scene, error) {
	_, _, work, err := view.Layers(ctx)
	scene := paper.Scene{State: work, Bases: []content.State{before}}
	if err != nil || work.Base == before.Base || work.Base == "" {
		return scene, err
	}
	refs, _, err := view.Refs(ctx)
	if err != nil {
		return scene, err
	}
	var known []string
	for name, ref := range refs {
		if strings.HasPrefix(name, "refs/remotes/") && ref.Commit != "" {
			known = append(known, ref.Commit)
		}
	}
	if before.Base != "" {
		known = append(known, before.Base)
	}
	others, err := paper.Known(ctx, view, []string{work.Base}, known)
	scene.Bases = append(scene.Bases, slices.DeleteFunc(others, func(other content.State) bool { return other.Base == before.Base })...)
	return scene, err
}

// changeWithoutGit compares the files with those of an earlier walk, or with none.
func (s *Source) changeWithoutGit(ctx context.Context, source changeSource) (*foundChange, error) {
	query := s.treeQuery(boundFiles{Dir: source.Dir, Globs: source.Globs})
	now, err := s.manifestOf(ctx, query)
	if err != nil {
		return nil, err
	}
	var before []byte
	if source.Since != "" {
		before, err = s.Hasher.Load(ctx, source.Since)
	}
	kept, keptErr := s.loadKept(ctx, source.Kept)
	if err != nil || keptErr != nil {
		return nil, fatal{errors.Join(err, keptErr)}
	}
	isThere, wasThere := pathsIn(now), pathsIn(before)
	found := &foundChange{remaining: func(context.Context) ([]string, error) { return slices.Collect(maps.Keys(isThere)), nil }}
	for _, path := range hashing.Changed(before, now) {
		file := change.File{Path: path, Absolute: query.Dir + "/" + path, Op: change.Create, Was: []change.Version{{}}}
		if wasThere[path] {
			file.Op, file.Was = change.Edit, []change.Version{kept.of(path)}
		}
		if !isThere[path] {
			file.Op = change.Delete
		} else if paths.Real(file.Absolute) == file.Absolute {
			file.Now.Disk = file.Absolute
		}
		found.files = append(found.files, file)
	}
	return found, nil
}

func (s *Source) manifestOf(ctx context.Context, query hashing.TreeQuery) ([]byte, error) {
	tree, err := s.Hasher.Tree(ctx, query)
	if err != nil || tree.Manifest != nil {
		return tree.Manifest, err
	}
	return s.Hasher.Load(ctx, tree.State)
}

func pathsIn(manifest []byte) map[string]bool {
	all := map[string]bool{}
	for _, path := range hashing.Changed(nil, manifest) {
		all[path] = true
	}
	return all
}
