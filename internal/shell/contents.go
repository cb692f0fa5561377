package shell

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// fate is what the line has done to a file since its text was last known.
type fate struct {
	// changes counts the writes whose result is not known. A write counts from when it is recorded until its text is stored.
	changes int
	// isGone says that the file was deleted or moved away, and wasGone that it was so before the last write.
	isGone, wasGone bool
	// isReplaced says that nothing is left of the text.
	isReplaced bool
}

// unsettle notes a change of a file, or of all in a folder.
func (w *walker) unsettle(file File) {
	if file.Dynamic || file.Op == OpMkdir || file.Op == OpAttribute {
		return
	}
	if len(file.Filter) == 0 {
		w.fates[file.Path] = w.fates[file.Path].after(file)
	}
	if !file.Recursive && !file.Keeps {
		return
	}
	w.steps += len(w.result.Contents) / 16
	for path := range w.result.Contents {
		if strings.HasPrefix(path, file.Path+"/") {
			w.fates[path] = w.fates[path].after(File{Op: OpWrite, Keeps: true})
		}
	}
}

func (f fate) after(change File) fate {
	if change.Op != OpWrite {
		f.isGone = true
		return f
	}
	return fate{changes: f.changes + 1, wasGone: f.isGone, isReplaced: f.isReplaced || !change.Keeps}
}

// settleContents ends the walk: a text that a later step has changed in an unknown way is only a draft.
func (w *walker) settleContents() {
	for path, content := range w.result.Contents {
		fate := w.fates[path]
		if fate.changes == 0 && !fate.isGone {
			continue
		}
		delete(w.result.Contents, path)
		if !fate.isReplaced {
			w.result.Drafts[path] = content
		}
	}
}

// maxHeldBytes bounds the text that is kept of files. Past it, none is read from the disk.
const maxHeldBytes = 32 << 20

// content gives the last known text of a file at this point of the line.
func (w *walker) content(file File) (string, bool) {
	if content, written := w.result.Contents[file.Path]; written || file.Dynamic || w.heldBytes > maxHeldBytes {
		return content, written
	}
	content, err := textfile.Read(file.Path, MaxScriptBytes)
	return content, err == nil
}

// copyOf is content for a text that goes on into another file.
func (w *walker) copyOf(file File) (string, bool) {
	if _, written := w.result.Contents[file.Path]; !written && !file.Dynamic {
		if hides := w.result.request.hides; hides != nil && hides(file.Path) {
			return "", false
		}
		w.result.copied = append(w.result.copied, file.Path)
	}
	return w.content(file)
}

// Hiding gives the analysis as it would be if the text of some files on disk were not known. Scripts and patches are still followed.
func (a *Analysis) Hiding(hides func(path string) bool) *Analysis {
	if !slices.ContainsFunc(a.copied, hides) {
		return a
	}
	request := a.request
	request.hides = hides
	again, err := Analyze(request)
	if err != nil {
		return &Analysis{}
	}
	return again
}

// These bound the text that one line's edits are worked out on.
const (
	maxEditedBytes = 16 << 20
	maxEditedLines = 500_000
)

// exactContent gives a file's text at this point of the line, if that is certain.
func (w *walker) exactContent(path string) (string, bool) {
	if fate := w.fates[path]; fate.changes > 0 || fate.isGone || w.editedBytes > maxEditedBytes {
		return "", false
	}
	content, found := w.copyOf(File{Path: path})
	w.editedBytes += len(content)
	return content, found && strings.Count(content, "\n") <= maxEditedLines
}

// keepText notes a text that a file may hold.
func (w *walker) keepText(path, content string) {
	const copies = 3
	growth := len(content) - len(w.result.Contents[path])
	w.heldBytes += growth
	if w.spend(copies * growth) {
		w.result.Contents[path] = content
	}
}

// leaveText notes a file's whole text after a write.
func (w *walker) leaveText(path, content string) {
	w.keepText(path, content)
	delete(w.fates, path)
}

// store notes what files hold after a write that has been recorded. Text with run-time parts is kept too, since it may be run later.
func (w *walker) store(files []File, written stream, appends bool) {
	for _, file := range files {
		if w.err != nil {
			return
		}
		content, fate := stream{stale: written.stale}, w.fates[file.Path]
		if appends && !fate.wasGone {
			content.text, _ = w.copyOf(file)
			content.stale = content.stale || fate.changes > 1
		}
		for _, source := range written.files {
			text, found := w.copyOf(File{Path: source})
			content.add(stream{text: text, unknown: !found})
		}
		content.add(stream{text: written.text})
		w.result.HasRunTimeParts[file.Path] = written.unknown || written.hasRunTimeParts || (appends && w.result.HasRunTimeParts[file.Path])
		isUnknown := written.text == "" && (written.unknown || content.unknown)
		switch {
		case file.Dynamic, isUnknown && appends:
		case isUnknown:
			delete(w.result.Contents, file.Path)
		case content.stale:
			w.keepText(file.Path, content.text)
		default:
			w.leaveText(file.Path, content.text)
		}
	}
}
