package mcp

import (
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func (r *reading) readFiles(verb string) {
	hasContent := len(r.given.find("content"))+len(r.given.find("edits"))+len(r.given.find("new")) > 0
	switch {
	case r.given.isSet("preview") && verb != "edit", verb == "read" && r.name.mean("about"):
	case verb == "read", r.given.isSet("preview"):
		for _, file := range r.files() {
			r.Reads = append(r.Reads, shell.File{Op: shell.OpRead, Path: file})
		}
	case verb == "mkdir", verb == "write" && r.name.mean("folder"):
		r.change(shell.File{Op: shell.OpMkdir}, r.files())
	case verb == "move", verb == "copy":
		r.transfer(verb)
	case verb == "trash":
		r.change(shell.File{Op: shell.OpTrash}, r.files())
	case verb == "delete" && !r.name.mean("part"):
		takesFolders := r.given.isSet("recursive") || len(r.given.find("recursive")) == 0
		for _, file := range r.files() {
			r.change(shell.File{Op: shell.OpDelete, Recursive: takesFolders && paths.IsDir(file)}, []string{file})
		}
	case verb != "" && verb != "run", hasContent:
		r.write(verb)
	}
	r.change(shell.File{Op: shell.OpWrite}, r.local(r.given, "output"))
}

// change notes an access to each of some files, whose content afterwards is not known.
func (r *reading) change(access shell.File, files []string) {
	for _, file := range files {
		access.Seq, access.Path = len(r.Writes), file
		r.Writes = append(r.Writes, access)
		r.Tool.Changes = append(r.Tool.Changes, event.Change{Path: file, Delete: access.Op != shell.OpWrite && access.Op != shell.OpMkdir})
	}
}

func (r *reading) transfer(verb string) {
	sources := append(r.local(r.given, "source"), r.files()...)
	destination := r.locate(r.given.text("destination"))
	for _, source := range sources {
		if verb == "move" {
			r.change(shell.File{Op: shell.OpMove, Recursive: true}, []string{source})
		} else {
			r.Reads = append(r.Reads, shell.File{Op: shell.OpRead, Path: source, Recursive: true})
		}
		target := destination
		if paths.IsDir(target) && !paths.IsDir(source) {
			target += source[strings.LastIndexByte(source, '/'):]
		}
		if target == "" {
			continue
		}
		r.change(shell.File{Op: shell.OpWrite, From: source, Recursive: paths.IsDir(source)}, []string{target})
		r.leave(onDisk(source))
	}
}

// leave sets what the last change leaves in its file, if that is known.
func (r *reading) leave(content string, isKnown bool) {
	if isKnown {
		r.Tool.Changes[len(r.Tool.Changes)-1].Content = &content
	}
}

// write takes one file, or a list of objects with a file each.
func (r *reading) write(verb string) {
	for _, given := range append(r.given.objects("file"), r.given) {
		for _, file := range r.filesOf(given) {
			if paths.IsDir(file) {
				continue
			}
			appends := verb == "append" || given.isSet("append") || given.text("mode") == "append"
			r.change(shell.File{Op: shell.OpWrite, Keeps: appends || verb != "write"}, []string{file})
			r.leave(r.written(given, file, verb, appends))
		}
	}
}

func (r *reading) written(given arguments, file, verb string, appends bool) (string, bool) {
	contents := given.texts("content")
	encoding := strings.ToLower(given.text("encoding"))
	switch {
	case given.isSet("unplain"), encoding != "" && !strings.HasPrefix(encoding, "utf"):
		return "", false
	case len(contents) == 1 && appends:
		old, isKnown := onDisk(file)
		return old + contents[0], isKnown || !paths.Exists(file)
	case len(contents) == 1:
		return contents[0], verb == "write" && (!r.name.mean("part") || r.name.mean("local"))
	}
	edits := given.objects("edits")
	if len(edits) == 0 {
		edits = []arguments{given}
	}
	text, isKnown := onDisk(file)
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, edit := range edits {
		// A server may match loosely what is not there as written.
		old := strings.ReplaceAll(edit.text("old"), "\r\n", "\n")
		if old == "" || !strings.Contains(text, old) || len(edit.texts("new")) != 1 || len(text) > maxFileBytes {
			return "", false
		}
		count := 1
		if edit.isSet("all") {
			count = -1
		}
		text = strings.Replace(text, old, edit.text("new"), count)
	}
	return text, isKnown
}

const maxFileBytes = 4 << 20

func onDisk(file string) (string, bool) {
	text, err := textfile.Read(file, maxFileBytes)
	return text, err == nil
}
