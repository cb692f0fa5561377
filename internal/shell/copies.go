package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// source is what a copy, a move or a link starts from. A link has no file.
type source struct {
	file File
	// name is what it is called in a destination folder; "." when its content goes there.
	name word
}

func sourcesOf(c *invocation, argument word, files []File) (sources []source) {
	for _, file := range files {
		name := word{text: path.Base(file.Path), dynamic: file.Dynamic}
		switch {
		case argument.origin != nil && argument.origin.found != nil && !argument.origin.isKnown():
			name, file.Dynamic = word{text: "{}", dynamic: true}, true
		case argument.glob != "" && !paths.Exists(file.Path):
			name.dynamic = true // What it matches may be there by then.
		case path.Base(argument.text) == "." || (c.has(traitSlash) && strings.HasSuffix(argument.text, "/")):
			name.text = "."
		}
		sources = append(sources, source{file, name})
	}
	return sources
}

func (w *walker) recordDestinations(c *invocation, sources []source) {
	for _, destination := range slices.Concat(c.byRole[roleDest], c.byRole[roleDestDir]) {
		if host, _, isRemote := strings.Cut(destination.text, ":"); isRemote && len(host) > 1 && !strings.Contains(host, "/") {
			continue
		}
		folder := w.folder(destination, c.in)
		isFolder := !c.has(traitExact) &&
			(len(c.byRole[roleDestDir]) > 0 || len(sources) > 1 || strings.HasSuffix(destination.text, "/") || w.folders[folder] || paths.IsDir(folder))
		if len(sources) == 0 {
			w.record(destination, File{Seq: c.Seq, Op: OpWrite}, c.in)
		}
		for _, from := range sources {
			target := destination
			if isFolder {
				target = word{text: destination.text + "/" + from.name.text, dynamic: destination.dynamic || from.name.dynamic}
			} else if c.has(traitRenames) && !paths.IsAbs(target.text) {
				target = word{text: paths.Dir(from.file.Path) + "/" + target.text, dynamic: target.dynamic || from.file.Dynamic}
			}
			isTree := from.file.Path != "" && !from.file.Dynamic && (from.name.text == "." || paths.IsDir(from.file.Path))
			if c.has(traitMirrors) && isTree {
				w.recordMirrored(c, target, from.file.Path)
			}
			files := w.record(target, File{Seq: c.Seq, Op: OpWrite, From: from.file.Path, Recursive: isTree}, c.in)
			if len(sources) == 1 && from.file.Path != "" {
				w.store(files, w.streamOf(word{text: from.file.Path, dynamic: from.file.Dynamic}, c.in), false)
			}
		}
	}
}
