// Package content says which bound files a work tree or a commit holds, in git's own terms, and how two such contents differ.
package content

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git"
)

// State is a set of files, kept as its difference from a commit. Paths are from the top of the repository.
type State struct {
	// Base is "" before the first commit.
	Base    string
	Changes map[string]Edit
	// Inside gives, for each submodule or nested repository, a digest of its bound files. Only a Snapshot has it.
	Inside map[string]string
}

// Edit is a file's version in the base, and in the state.
type Edit struct {
	Was git.Version
	Now git.Version
}

// With gives the state after some changes, whose old versions must be its own.
func (s State) With(changes ...git.Change) State {
	edits := make(map[string]Edit, len(s.Changes)+len(changes))
	maps.Copy(edits, s.Changes)
	for _, change := range changes {
		edit, known := edits[change.Path]
		if !known {
			edit.Was = change.Old
		}
		edit.Now = change.New
		edits[change.Path] = edit
		if edit.Was == edit.Now {
			delete(edits, change.Path)
		}
	}
	return State{Base: s.Base, Changes: edits}
}

// Snapshot is a state with its digest. Equal bound files give an equal digest, in any commit or worktree.
type Snapshot struct {
	State
	Digest string
	Files  int
}

const stateHeader = "skillgate git state 1\n"

// Encode gives the form in which a state is stored.
func (s State) Encode() []byte {
	var encoded bytes.Buffer
	encoded.WriteString(stateHeader)
	// Quoting keeps a name that is not UTF-8.
	fmt.Fprintf(&encoded, "%q\n", s.Base)
	for _, path := range slices.Sorted(maps.Keys(s.Changes)) {
		edit := s.Changes[path]
		fmt.Fprintf(&encoded, "file %q %q %q %q %q\n", path, edit.Was.Mode, edit.Was.ID, edit.Now.Mode, edit.Now.ID)
	}
	for _, path := range slices.Sorted(maps.Keys(s.Inside)) {
		fmt.Fprintf(&encoded, "inside %q %q\n", path, s.Inside[path])
	}
	return encoded.Bytes()
}

// Decode undoes Encode. It reports false for any other blob.
func Decode(encoded []byte) (State, bool) {
	s := State{Changes: map[string]Edit{}, Inside: map[string]string{}}
	text, isState := strings.CutPrefix(string(encoded), stateHeader)
	if _, err := fmt.Sscanf(text, "%q", &s.Base); !isState || err != nil {
		return State{}, false
	}
	for line := range strings.Lines(text) {
		var path, digest string
		var edit Edit
		if _, err := fmt.Sscanf(line, "file %q %q %q %q %q", &path, &edit.Was.Mode, &edit.Was.ID, &edit.Now.Mode, &edit.Now.ID); err == nil {
			s.Changes[path] = edit
		} else if _, err := fmt.Sscanf(line, "inside %q %q", &path, &digest); err == nil {
			s.Inside[path] = digest
		}
	}
	return s, true
}

// over gives the state's files, given those of its base.
func (s State) over(base []git.Entry) iter.Seq[git.Entry] {
	versions := make(map[string]git.Version, len(s.Changes))
	for path, edit := range s.Changes {
		versions[path] = edit.Now
	}
	return overlaid(base, versions)
}

// overlaid gives a sorted list of files with some versions replaced, in order.
func overlaid(entries []git.Entry, versions map[string]git.Version) iter.Seq[git.Entry] {
	return func(yield func(git.Entry) bool) {
		pending := slices.Sorted(maps.Keys(versions))
		next := func() bool {
			entry := git.Entry{Path: pending[0], Version: versions[pending[0]]}
			pending = pending[1:]
			return entry.Mode == "" || yield(entry)
		}
		for _, entry := range entries {
			for len(pending) > 0 && pending[0] < entry.Path {
				if !next() {
					return
				}
			}
			if (len(pending) == 0 || pending[0] != entry.Path) && !yield(entry) {
				return
			}
		}
		for len(pending) > 0 {
			if !next() {
				return
			}
		}
	}
}
