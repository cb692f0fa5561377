// Package edits works out what a patch, or a plain script of sed or Perl, makes of a text. Where that is not certain, it says so.
package edits

import (
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// BaseName, as the number of folders to strip, leaves only a file's own name.
const BaseName = -1

// Change is one file's part in a patch.
type Change struct {
	// From is "" for a new file, and To for a deleted one.
	From, To string
	IsCopy   bool
	// FromTop says that the names are git's, which start at the top of the repository.
	FromTop bool

	hunks []hunk
	// isOpaque says that only its names are known.
	isOpaque bool
}

type hunk struct {
	// line counts from 0.
	line          int
	before, after []string
}

// ReadPatch lists the changes of a unified or git diff. Of one that does not parse it gives the files that the headers name.
func ReadPatch(patch string, strip int, isReversed bool) (changes []Change) {
	patch = "\n" + strings.ReplaceAll(patch, "\r\n", "\n")
	const gitHeader = "\ndiff --git "
	isGit := strings.Contains(patch, gitHeader)
	// The library always takes one folder off git's names.
	taken := 0
	if isGit && strip == 0 {
		patch = strings.ReplaceAll(patch, gitHeader, "\n")
	} else if isGit {
		taken = 1
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil || len(files) == 0 {
		return namedInHeaders(patch, strip, isGit)
	}
	for _, file := range files {
		change := Change{From: stripped(file.OldName, strip, taken), To: stripped(file.NewName, strip, taken), IsCopy: file.IsCopy, FromTop: isGit, isOpaque: file.IsBinary}
		for _, fragment := range file.TextFragments {
			change.hunks = append(change.hunks, hunkOf(fragment, isReversed))
		}
		if isReversed {
			change.From, change.To = change.To, change.From
		}
		changes = append(changes, change)
	}
	return changes
}

func namedInHeaders(patch string, strip int, isGit bool) (changes []Change) {
	previous := ""
	for line := range strings.Lines(patch) {
		isUnified := strings.HasPrefix(previous, "--- ") && strings.HasPrefix(line, "+++ ")
		isContext := strings.HasPrefix(previous, "*** ") && strings.HasPrefix(line, "--- ") && !strings.HasSuffix(line, " ----\n")
		if isUnified || isContext {
			name, _, _ := strings.Cut(strings.TrimSpace(line[4:]), "\t")
			if name == "/dev/null" {
				name, _, _ = strings.Cut(strings.TrimSpace(previous[4:]), "\t")
			}
			name = stripped(name, strip, 0)
			changes = append(changes, Change{From: name, To: name, FromTop: isGit, isOpaque: true})
		}
		previous = line
	}
	return changes
}

func stripped(name string, strip, taken int) string {
	if name != "" && strip == BaseName {
		return path.Base(name)
	}
	parts := strings.Split(name, "/")
	return strings.Join(parts[min(max(strip-taken, 0), len(parts)-1):], "/")
}

func hunkOf(fragment *gitdiff.TextFragment, isReversed bool) hunk {
	var h hunk
	for _, line := range fragment.Lines {
		if line.Old() {
			h.before = append(h.before, line.Line)
		}
		if line.New() {
			h.after = append(h.after, line.Line)
		}
	}
	h.line = int(fragment.OldPosition)
	if isReversed {
		h.before, h.after = h.after, h.before
		h.line = int(fragment.NewPosition)
	}
	// A hunk without old lines names the line after which it goes.
	if len(h.before) > 0 {
		h.line--
	}
	return h
}

// Apply gives the text that the change leaves. It reports false if a hunk fits nowhere.
func (c Change) Apply(text string) (string, bool) {
	if c.isOpaque {
		return "", false
	}
	hasReturns := strings.Contains(text, "\r\n")
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")))
	var out []string
	done := 0
	for _, h := range c.hunks {
		at, fits := h.place(lines, done)
		if !fits {
			return "", false
		}
		out = append(out, lines[done:at]...)
		out = append(out, h.after...)
		done = at + len(h.before)
	}
	text = strings.Join(append(out, lines[done:]...), "")
	if hasReturns {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text, true
}

// place finds the hunk's old lines nearest to where it says that they are, as git and patch do. The library's own Apply allows no offset.
func (h hunk) place(lines []string, from int) (int, bool) {
	last := len(lines) - len(h.before)
	expected := min(max(h.line, from), max(last, from))
	for distance := 0; expected+distance <= last || expected-distance >= from; distance++ {
		for _, at := range []int{expected + distance, expected - distance} {
			if at >= from && at <= last && slices.Equal(lines[at:at+len(h.before)], h.before) {
				return at, true
			}
		}
	}
	return 0, false
}
