// Package patch reads the apply_patch format of Codex and OpenCode as a write to several files.
package patch

import (
	"errors"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Past these limits the file is still named, but its new content is unknown.
const (
	maxFileBytes   = 4 << 20
	maxComparisons = 20_000_000
)

// section is one file's part of a patch.
type section struct {
	verb, path, movedTo string
	lines               []string
}

// Changes lists what a patch does. An updated file gets the content that it would be left with, if the patch fits it.
func Changes(text, cwd string) (changes []event.Change, err error) {
	s := searcher{budget: maxComparisons}
	for _, part := range sections(text) {
		change := event.Change{Path: part.path}
		switch part.verb {
		case "Add":
			change.Content = new(added(part.lines))
		case "Delete":
			change.Delete = true
		default:
			if content, err := textfile.Read(paths.Join(cwd, part.path), maxFileBytes); err == nil {
				change.Content = s.apply(content, hunks(part.lines))
			}
		}
		if part.movedTo != "" && part.movedTo != part.path {
			changes, change.Path = append(changes, event.Change{Path: part.path, Delete: true}), part.movedTo
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return nil, errors.New(`the patch has no "*** Add File:", "*** Update File:" or "*** Delete File:" line`)
	}
	return changes, nil
}

func sections(text string) (found []*section) {
	current := &section{}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		// The hosts trim a header, but within an update a leading space marks a line of context.
		marker := strings.TrimSpace(line)
		if current.verb == "Update" {
			marker = strings.TrimRight(line, " \t")
		}
		head, path, _ := strings.Cut(marker, ":")
		switch head {
		case "*** Add File", "*** Update File", "*** Delete File":
			current = &section{verb: strings.Fields(head)[1], path: strings.TrimSpace(path)}
			found = append(found, current)
		case "*** Move to":
			current.movedTo = strings.TrimSpace(path)
		case "*** End Patch":
			current = &section{}
		default:
			current.lines = append(current.lines, line)
		}
	}
	return found
}

func added(lines []string) string {
	var content strings.Builder
	for _, line := range lines {
		if text, is := strings.CutPrefix(line, "+"); is {
			content.WriteString(text + "\n")
		}
	}
	return content.String()
}

// hunk replaces the lines before with those after, somewhere past the line anchor.
type hunk struct {
	anchor        string
	before, after []string
	atEnd         bool
}

func hunks(lines []string) []*hunk {
	found := []*hunk{{}}
	for _, line := range lines {
		h := found[len(found)-1]
		switch {
		case strings.HasPrefix(line, "@@"):
			found = append(found, &hunk{anchor: strings.TrimSpace(line[2:])})
		case line == "*** End of File":
			h.atEnd = true
		case strings.HasPrefix(line, "+"):
			h.after = append(h.after, line[1:])
		case strings.HasPrefix(line, "-"):
			h.before = append(h.before, line[1:])
		default:
			line = strings.TrimPrefix(line, " ")
			h.before, h.after = append(h.before, line), append(h.after, line)
		}
	}
	return found
}

// searcher finds hunks in files, within a budget of compared lines.
type searcher struct{ budget int }

// apply gives nil if a hunk does not fit.
func (s *searcher) apply(content string, hunks []*hunk) *string {
	var rest, done, appended []string
	for line := range strings.Lines(content) {
		rest = append(rest, strings.TrimRight(line, "\r\n"))
	}
	s.budget -= len(rest)
	for _, h := range hunks {
		if h.anchor != "" {
			at := s.find(rest, []string{h.anchor}, 0)
			if at < 0 {
				return nil
			}
			done, rest = append(done, rest[:at+1]...), rest[at+1:]
		}
		if len(h.before) == 0 {
			appended = append(appended, h.after...)
			continue
		}
		from := 0
		if h.atEnd {
			from = max(0, len(rest)-len(h.before))
		}
		at := s.find(rest, h.before, from)
		if at < 0 {
			return nil
		}
		done, rest = append(append(done, rest[:at]...), h.after...), rest[at+len(h.before):]
	}
	return new(strings.Join(slices.Concat(done, rest, appended, []string{""}), "\n"))
}

// find looks for the very lines first, then for lines that differ only in the space around them.
func (s *searcher) find(lines, wanted []string, from int) int {
	for _, loose := range []bool{false, true} {
		same := func(a, b string) bool {
			s.budget--
			return a == b || (loose && strings.TrimSpace(a) == strings.TrimSpace(b))
		}
		for at := from; at+len(wanted) <= len(lines) && s.budget > 0; at++ {
			if slices.EqualFunc(lines[at:at+len(wanted)], wanted, same) {
				return at
			}
		}
	}
	return -1
}
