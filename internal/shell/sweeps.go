package shell

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/git/ignore"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// recordMirrored notes what a mirror may delete from a folder: all but its exclusions, and the hidden entries that its source has too.
func (w *walker) recordMirrored(c *invocation, target word, from string) {
	var filter []string
	if !slices.Contains(c.Flags, "--delete-excluded") {
		filter = sparing(c.byRole[roleExclude])
	}
	entries, _ := os.ReadDir(from) // A source that cannot be listed spares nothing.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			filter = append(filter, "-path", "./"+entry.Name(), "-prune", "-o")
		}
	}
	w.recordSweep(c, target, filter)
}

// recordCleaned notes what git clean may delete. At the top of a project, where most is tracked, that is only the entries that go whole.
func (w *walker) recordCleaned(c *invocation) {
	if c.row.rest != roleClean {
		return
	}
	targets := c.byRole[roleClean]
	if len(targets) == 0 {
		targets = []word{{text: "."}}
	}
	filter := sparing(append(c.byRole[roleExclude], word{text: ".git"}))
	for _, target := range targets {
		folder := w.folder(target, c.in)
		top, inRepository := paths.FindUp(cmp.Or(folder, "/"), ".git")
		if !inRepository {
			top = c.at.cwd
		}
		if folder == "" || folder != top || folder == w.expandTilde("~", c.in) {
			w.recordSweep(c, target, filter)
			continue
		}
		for _, entry := range c.cleanedAt(folder) {
			w.recordSweep(c, word{text: entry}, filter)
		}
	}
}

func (c *invocation) cleanedAt(top string) (cleaned []string) {
	rules := ignore.Repository(top)
	entries, _ := os.ReadDir(top) // What cannot be listed cannot be cleaned either.
	for _, entry := range entries {
		file := paths.Join(top, entry.Name())
		isSpared := slices.ContainsFunc(c.byRole[roleExclude], func(pattern word) bool {
			matches, _ := path.Match(excludedName(pattern), entry.Name()) // A bad pattern spares nothing.
			return matches
		})
		// With a damaged index git refuses.
		goes, _ := rules.Skips(file, entry.IsDir())
		if goes {
			goes = c.has(traitIgnored)
		} else if rules.HasIndex() && !slices.Contains(c.Flags, "-X") && (!entry.IsDir() || slices.Contains(c.Flags, "-d")) {
			goes, _ = rules.Untracked(file)
		}
		if goes && !isSpared && entry.Name() != ".git" {
			cleaned = append(cleaned, file)
		}
	}
	return cleaned
}

func (w *walker) recordSweep(c *invocation, target word, filter []string) {
	w.record(w.searched([]word{target}, filter, c.in), File{Seq: c.Seq, Op: OpDelete}, c.in)
}

// sparing is the start of a find expression that leaves some names, and all below them, out.
func sparing(patterns []word) (filter []string) {
	for _, pattern := range patterns {
		filter = append(filter, "-iname", excludedName(pattern), "-prune", "-o")
	}
	return filter
}

// excludedName reads /name, name/ and name/** as name.
func excludedName(pattern word) string {
	name, below, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(pattern.text, "**"), "/"), "/")
	if strings.Trim(below, "*") != "" {
		return pattern.text
	}
	return name
}
