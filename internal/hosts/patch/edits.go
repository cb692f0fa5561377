package patch

import (
	"cmp"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Edits lists what a patch does by its own lines, for when the files of its time are gone. Only a new file has an empty Old.
func Edits(text string) (changes []event.Change) {
	for _, part := range sections(text) {
		switch part.verb {
		case "Add":
			changes = append(changes, event.Change{Path: part.path, Old: new(""), New: new(added(part.lines))})
		case "Delete":
			changes = append(changes, event.Change{Path: part.path, Delete: true})
		default:
			changes = append(changes, edits(part)...)
		}
	}
	return changes
}

// DiffEdits is Edits for the hunks of a unified diff of one file.
func DiffEdits(path, movedTo, diff string) []event.Change {
	return edits(&section{path: path, movedTo: movedTo, lines: strings.Split(strings.TrimSuffix(diff, "\n"), "\n")})
}

func edits(part *section) []event.Change {
	var before, after []string
	for _, h := range hunks(part.lines) {
		before = append(before, h.before...)
		after = append(after, h.after...)
	}
	edit := event.Change{Path: cmp.Or(part.movedTo, part.path), Old: new(strings.Join(before, "\n") + "\n"), New: new(strings.Join(after, "\n") + "\n")}
	if edit.Path == part.path {
		return []event.Change{edit}
	}
	return []event.Change{{Path: part.path, Delete: true}, edit}
}
