package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/edits"
)

// applyPatches records what git apply or patch does with the diffs that it is given.
func (w *walker) applyPatches(c *invocation) {
	given := c.at.stdin
	if files := c.byRole[rolePatch]; len(files) > 0 {
		given = stream{}
		for _, file := range files {
			given.add(w.streamOf(file, c.in))
		}
	}
	patches := []string{given.text}
	for _, file := range given.files {
		patch, _ := w.content(File{Path: file}) // One that cannot be read changes nothing that is known.
		if !w.spend(len(patch)) {
			return
		}
		patches = append(patches, patch)
	}
	var changes []edits.Change
	for _, patch := range patches {
		if !w.spend(lineCost * strings.Count(patch, "\n")) {
			return
		}
		changes = append(changes, edits.ReadPatch(patch, stripOf(c), c.has(traitReverses))...)
	}
	named, output := c.byRole[rolePatched], c.byRole[roleOutput]
	if len(changes) == 0 && len(named)+len(output) > 0 {
		w.record(slices.Concat(output, named)[0], File{Seq: c.Seq, Op: OpWrite, Keeps: true}, c.in)
	}
	for _, change := range changes {
		if w.err != nil {
			return
		}
		from, to := patchedFile(c, change, change.From), patchedFile(c, change, change.To)
		if len(named) > 0 {
			from, to = named[0], named[0]
		}
		if len(output) > 0 {
			to = output[0]
			change.IsCopy = true
		}
		w.applyChange(c, change, from, to, !given.unknown && !given.stale)
	}
}

func stripOf(c *invocation) int {
	if given := c.byRole[roleStrip]; len(given) > 0 {
		strip, _ := strconv.Atoi(given[len(given)-1].text) // The program refuses what is no number.
		return strip
	}
	if c.Git != nil {
		return 1
	}
	return edits.BaseName
}

// patchedFile gives the file that a name in a diff stands for; no text if the call leaves it out.
func patchedFile(c *invocation, change edits.Change, name string) word {
	if name == "" {
		return word{}
	}
	for _, folder := range c.byRole[roleRoot] {
		name = path.Join(folder.text, name)
	}
	fits := func(pattern word) bool {
		return doublestar.MatchUnvalidated(pattern.text, name) || doublestar.MatchUnvalidated("**/"+pattern.text+"{,/**}", name)
	}
	included := c.byRole[roleInclude]
	if slices.ContainsFunc(c.byRole[roleExclude], fits) || (len(included) > 0 && !slices.ContainsFunc(included, fits)) {
		return word{}
	}
	if c.Git == nil || !change.FromTop || c.in.cwd == "" {
		return word{text: name}
	}
	top, _ := paths.FindUp(c.in.cwd, ".git")
	file := paths.Join(cmp.Or(top, c.in.cwd), name)
	// git passes over the files outside the folder that it runs in.
	if !isUnder(c.in.cwd, file) {
		return word{}
	}
	return word{text: file}
}

func (w *walker) applyChange(c *invocation, change edits.Change, from, to word, isExact bool) {
	text, source := "", ""
	if from.text != "" {
		source = w.folder(from, c.in)
		old, isKnown := w.exactContent(source)
		// A diff may also create a file that it names on both sides.
		text, isExact = old, isExact && (isKnown || !paths.Exists(source) && w.fates[source].changes == 0)
	}
	write := File{Seq: c.Seq, Op: OpWrite, Keeps: from.text != ""}
	switch {
	case to.text == "":
		w.record(from, File{Seq: c.Seq, Op: OpDelete}, c.in)
		return
	case from.text == "" || from.text == to.text:
	case change.IsCopy:
		write.From = source
		w.record(from, File{Seq: c.Seq, Op: OpRead}, c.in)
	default:
		write.From = source
		w.record(from, File{Seq: c.Seq, Op: OpMove}, c.in)
	}
	text, fits := change.Apply(text)
	for _, file := range w.record(to, write, c.in) {
		if isExact && fits && !file.Dynamic {
			w.leaveText(file.Path, text)
		}
	}
}
