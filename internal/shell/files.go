package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

const maxPathBytes = 4096

var opOfRole = []struct {
	role role
	op   Op
}{
	{roleRead, OpRead}, {rolePatternFile, OpRead}, {rolePatch, OpRead}, {roleCopy, OpRead}, {roleWrite, OpWrite}, {roleDelete, OpDelete},
	{roleMove, OpMove}, {roleMkdir, OpMkdir}, {roleTrash, OpTrash}, {roleAttribute, OpAttribute},
}

// touchFiles records the files that a call's arguments name.
func (w *walker) touchFiles(c *invocation) {
	if c.row.has(traitFoldCase) {
		w.bindParameters(c)
	}
	w.bindCompressed(c)
	w.bindFolders(c)
	w.recordCleaned(c)
	var sources []source
	for _, argument := range c.byRole[roleLink] {
		sources = append(sources, source{name: word{text: path.Base(argument.text), dynamic: argument.dynamic}})
	}
	w.recordArchive(c)
	for _, entry := range opOfRole {
		access := File{Seq: c.Seq, Op: entry.op, Recursive: c.has(traitRecursive), Keeps: entry.op == OpWrite && c.has(traitAppend)}
		if entry.op == OpDelete {
			access.Filter = deletable(c)
		}
		access.Shown = entry.role == roleRead && c.has(traitShows) && c.at.stdout == nil && !c.has(traitInPlace)
		arguments := c.byRole[entry.role]
		if entry.role == roleRead && c.has(traitSearch) {
			arguments = w.searchedFiles(c, arguments)
		}
		for _, argument := range arguments {
			files := w.record(argument, access, c.in)
			switch {
			case entry.role == roleCopy || entry.role == roleMove:
				sources = append(sources, sourcesOf(c, argument, files)...)
			case entry.role == roleWrite && len(c.byRole[roleContent]) > 0:
				w.store(files, echoed(c.byRole[roleContent]), c.has(traitAppend))
			case entry.role == roleWrite && c.has(traitPasses):
				w.store(files, c.at.stdin, c.has(traitAppend))
			}
		}
	}
	given := w.recordGiven(c)
	switch {
	case c.has(traitInPlace):
		w.editInPlace(c, slices.Concat(c.byRole[roleRead], given))
	case c.row.manifest != "":
		w.editInPlace(c, w.manifests(c))
	case c.has(traitPatches):
		w.applyPatches(c)
	case c.has(traitSearch) && !c.hidesContent():
		w.recordSearch(c)
	}
	w.recordDestinations(c, sources)
}

func (w *walker) recordArchive(c *invocation) {
	op, folders := OpRead, c.byRole[roleInto]
	if c.has(traitCreates) {
		op, folders = OpWrite, nil
	}
	for _, archive := range c.byRole[roleArchive] {
		w.record(archive, File{Seq: c.Seq, Op: op}, c.in)
	}
	for _, folder := range folders {
		w.record(folder, File{Seq: c.Seq, Op: OpWrite, Recursive: true}, c.in)
	}
}

// bindCompressed turns the operands of a compressor into the files that it reads, takes away and makes.
func (w *walker) bindCompressed(c *invocation) {
	roles := c.byRole
	for _, file := range w.expandGlobs(roles[roleCompress], c.in) {
		roles[roleRead] = append(roles[roleRead], file)
		if c.has(traitStreams) || file.text == "-" {
			continue
		}
		if !c.has(traitKeeps) {
			roles[roleMove] = append(roles[roleMove], file)
		}
		made := word{text: file.text + c.row.suffix, dynamic: file.dynamic}
		if c.has(traitExpands) {
			made.text = strings.TrimSuffix(file.text, c.row.suffix)
		}
		roles[roleWrite] = append(roles[roleWrite], made)
	}
}

// bindFolders makes a search of each folder in which the program takes only files of one kind.
func (w *walker) bindFolders(c *invocation) {
	for i, argument := range c.byRole[roleRead] {
		if c.row.only != "" && paths.IsDir(w.folder(argument, c.in)) {
			c.byRole[roleRead][i] = w.searched([]word{argument}, []string{"-name", c.row.only}, c.in)
		}
	}
}

// deletable is what a delete can take of the things that a search gives it, as a find expression.
func deletable(c *invocation) []string {
	switch {
	case c.has(traitEmptyOnly):
		return []string{"-empty"}
	case !c.has(traitRecursive):
		return []string{"!", "-type", "d"}
	}
	return nil
}

// recordGiven takes a program to read the existing files among its arguments, also in the forms key=file, @file and revision:file.
func (w *walker) recordGiven(c *invocation) (given []word) {
	for _, argument := range c.byRole[roleGiven] {
		start := strings.LastIndexAny(argument.text, "=@:")
		if start >= 0 && !w.namesFile(argument, c.in) {
			argument = word{text: w.expandTilde(argument.text[start+1:], c.in), dynamic: argument.dynamic}
		} else if c.hidesContent() {
			continue
		}
		if w.namesFile(argument, c.in) || (c.has(traitRecursive) && paths.IsDir(w.folder(argument, c.in))) {
			w.record(argument, File{Seq: c.Seq, Op: OpRead, Recursive: c.has(traitRecursive)}, c.in)
			given = append(given, argument)
		}
	}
	return given
}

func (w *walker) namesFile(argument word, at *scope) bool {
	return slices.ContainsFunc(w.locate(argument, at), func(file File) bool {
		_, written := w.result.Contents[file.Path]
		return !file.Dynamic && (written || (paths.Exists(file.Path) && !paths.IsDir(file.Path)))
	})
}

// record notes one kind of access to each file that a word names.
func (w *walker) record(argument word, access File, at *scope) (files []File) {
	if w.err != nil || argument.text == "" || argument.text == "-" || (argument.origin != nil && argument.origin.isPipe) {
		return nil
	}
	for _, place := range w.locate(argument, at) {
		if isStream(place.Path) || w.err != nil {
			continue
		}
		file := access
		file.Perhaps = at.perhaps
		file.Path, file.Dynamic, file.Filter, file.Recursive = place.Path, place.Dynamic, nil, access.Recursive || place.Recursive
		file.Among, file.Temporary, file.MayStray = place.Among, place.Temporary, place.MayStray
		if place.Recursive {
			file.Filter = slices.Concat(place.Filter, access.Filter)
		} else if file.Op == OpDelete && !file.Dynamic && entersLink(argument.text) {
			file.Path = paths.Real(file.Path)
		}
		w.spendOnFile(&file)
		switch {
		case file.Op == OpRead && place.Recursive:
			w.recordFound(file)
		case file.Op == OpRead:
			w.result.Reads = append(w.result.Reads, file)
		default:
			w.folders[file.Path] = file.Op == OpMkdir
			w.unsettle(file)
			w.result.Writes = append(w.result.Writes, file)
		}
		if file.Op == OpDelete && place.Recursive {
			w.recordFound(file)
		}
		files = append(files, file)
	}
	return files
}

// entersLink is true of "link/", which names the link's target.
func entersLink(text string) bool {
	return strings.HasSuffix(text, "/") || strings.HasSuffix(text, "/.")
}

// streamDevices start the names in /dev that keep nothing. Any other, such as a disk, is a file.
var streamDevices = strings.Fields("nul zero full random urandom std fd/ tty pts/ ptmx cu. console tcp/ udp/ kmsg log clipboard")

func isStream(file string) bool {
	device, isDevice := strings.CutPrefix(file, "/dev/")
	if isDevice {
		return slices.ContainsFunc(streamDevices, func(start string) bool { return strings.HasPrefix(device, start) })
	}
	base := strings.ToLower(path.Base(file))
	return base == "nul" || base == "$null"
}

// locate gives the paths that a word names: at least one.
func (w *walker) locate(argument word, at *scope) (files []File) {
	if argument.origin != nil && argument.origin.found != nil {
		return argument.origin.found.places
	}
	if printed := argument.printed(); len(printed) > 0 {
		for _, name := range printed {
			files = append(files, w.locate(name, at)...)
		}
		return files
	}
	if len(argument.text) > maxPathBytes {
		return []File{{Path: argument.text[:maxPathBytes], Dynamic: true}}
	}
	for _, match := range w.expandGlobs([]word{argument}, at) {
		text := match.text
		if at.powerShell && !strings.HasPrefix(text, `\\`) {
			text = paths.Slashes(text)
		}
		isRelative := !paths.IsAbs(text) && !startsUnknown(match)
		file := File{Path: text, Dynamic: true, Among: match.among, MayStray: isRelative && at.mayHaveStayed()}
		if paths.IsAbs(text) || isRelative && at.cwd != "" {
			file.Path, file.Dynamic = paths.Join(at.cwd, text), match.dynamic
		} else {
			file.Temporary = at.isTemporary(match)
		}
		files = append(files, file)
	}
	return files
}

// folder resolves a word that names one folder; "" if that is only known at run time.
func (w *walker) folder(argument word, at *scope) string {
	if files := w.locate(argument, at); len(files) == 1 && !files[0].Dynamic && !files[0].Recursive {
		return files[0].Path
	}
	return ""
}
