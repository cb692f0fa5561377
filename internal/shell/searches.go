package shell

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell/findexpr"
)

// Search reads, or deletes, the files below a folder that it picks by name.
type Search struct {
	seq int
	// deletes says that it takes the files away, and does not read them.
	deletes bool
	dir     string
	// filter is a find expression. A file must also fit the glob, if there is one, and none of those that are excluded.
	filter   []string
	glob     string
	excluded []string
}

const (
	// A search that picks more than maxPicked files is as broad as one without a filter, and names none.
	maxPicked = 64
	// maxSearched bounds the entries that are looked at, top levels first.
	maxSearched = 20_000
	// oddName is a name that only a filter which takes every name would pick.
	oddName = "\x01.\x01"
)

var (
	nameTests = slices.Concat([]string{"-name", "-iname"}, findPaths)
	// unsearched are folders whose size would use up maxSearched.
	unsearched = []string{".git", "node_modules"}
)

// Searches describes a search of a folder with globs as ripgrep takes them: one without a slash is for a name, and ! excludes.
func Searches(dir string, globs []string) []Search {
	return globSearches(Search{dir: dir}, globs)
}

func globSearches(all Search, globs []string) (searches []Search) {
	var included []string
	for _, glob := range globs {
		if excluded, isExclusion := strings.CutPrefix(glob, "!"); isExclusion {
			all.excluded = append(all.excluded, excluded)
			continue
		}
		// Each alternative is broad or narrow on its own.
		for _, variant := range braces(&syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: glob}}}) {
			included = append(included, variant.Lit())
		}
	}
	for _, glob := range included {
		if rel, isBelow := paths.Rel(all.dir, glob); isBelow && paths.IsAbs(glob) {
			glob = "/" + rel
		}
		if !fitsGlob(glob, oddName) {
			all.glob = glob
			searches = append(searches, all)
		}
	}
	return searches
}

// fitsGlob ignores letter case, as several of the programs do.
func fitsGlob(glob, rel string) bool {
	if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
		rel = path.Base(rel)
	}
	glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
	return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(rel))
}

// Reads gives a read of each file that the search picks. Unless isDeep, it looks only at the folder's own entries.
func (s Search) Reads(isDeep bool) []File {
	if s.deletes {
		return nil
	}
	files := s.picked(OpRead, isDeep)
	if len(files) > maxPicked {
		return nil
	}
	return files
}

// Deletes gives a delete of each file that the search picks, or of the first of very many.
func (s Search) Deletes() []File {
	if !s.deletes {
		return nil
	}
	files := s.picked(OpDelete, true)
	return files[:min(len(files), maxPicked)]
}

// picked stops once it has more than maxPicked.
func (s Search) picked(op Op, isDeep bool) (files []File) {
	filter := findexpr.New(s.filter)
	for queue, seen := []string{"."}, 0; len(queue) > 0 && seen < maxSearched && len(files) <= maxPicked; queue = queue[1:] {
		entries, _ := os.ReadDir(paths.Join(s.dir, queue[0])) // What cannot be listed cannot be searched either.
		seen += len(entries)
		for _, entry := range entries {
			rel := path.Join(queue[0], entry.Name())
			picks, descends := filter.Visit(findexpr.Entry{Rel: rel, Type: entry.Type()})
			switch {
			case slices.ContainsFunc(s.excluded, func(glob string) bool { return fitsGlob(glob, rel) }):
			case entry.IsDir() && isDeep && descends && !slices.Contains(unsearched, entry.Name()):
				queue = append(queue, rel)
			case !entry.IsDir() && picks && (s.glob == "" || fitsGlob(s.glob, rel)):
				files = append(files, File{Seq: s.seq, Op: op, Path: paths.Join(s.dir, rel)})
			}
		}
	}
	return files
}

// maxSearches bounds the walks of the disk that one line costs.
const maxSearches = 32

func (w *walker) addSearches(searches ...Search) {
	w.result.Searches = append(w.result.Searches, searches[:min(len(searches), maxSearches-len(w.result.Searches))]...)
}

// recordFound notes a read or a delete of what a find expression picks, if it picks by name.
func (w *walker) recordFound(found File) {
	if found.Dynamic || !slices.ContainsFunc(found.Filter, func(test string) bool { return slices.Contains(nameTests, test) }) {
		return
	}
	filter := findexpr.New(found.Filter)
	for _, rel := range []string{oddName, oddName + "/" + oddName} {
		if picksAny, _ := filter.Visit(findexpr.Entry{Rel: rel}); picksAny {
			return
		}
	}
	w.addSearches(Search{seq: found.Seq, deletes: found.Op == OpDelete, dir: found.Path, filter: found.Filter})
}

// recordSearch notes the files that a program such as grep picks by name below its folders.
func (w *walker) recordSearch(c *invocation) {
	if c.has(traitPathspecs) {
		w.recordPathspecs(c)
	}
	if len(c.byRole[roleInclude]) == 0 {
		return
	}
	globs := texts(c.byRole[roleInclude])
	for _, excluded := range c.byRole[roleExclude] {
		globs = append(globs, "!"+excluded.text)
	}
	starts := c.byRole[roleRead]
	if len(starts) == 0 {
		starts = []word{{text: "."}}
	}
	for _, start := range starts {
		for _, place := range w.locate(start, c.in) {
			if !place.Dynamic && paths.IsDir(place.Path) {
				w.addSearches(globSearches(Search{seq: c.Seq, dir: place.Path, filter: place.Filter}, globs)...)
			}
		}
	}
}

// recordPathspecs follows git's wildcards, which also match a slash.
func (w *walker) recordPathspecs(c *invocation) {
	var spared []string
	var picked []string
	for _, pathspec := range c.byRole[roleGiven] {
		pattern := strings.NewReplacer(":(glob)", "", ":(exclude)", ":!", ":^", ":!", "**/", "*").Replace(pathspec.text)
		if excluded, isExclusion := strings.CutPrefix(pattern, ":!"); isExclusion {
			spared = append(spared, "!", "-path", "./"+excluded)
		} else if strings.ContainsAny(pattern, "*?[") && !pathspec.dynamic {
			picked = append(picked, "./"+strings.TrimPrefix(pattern, "./"))
		}
	}
	for _, pattern := range picked {
		w.recordFound(File{Seq: c.Seq, Path: c.in.cwd, Dynamic: c.in.cwd == "", Filter: slices.Concat(spared, []string{"-path", pattern})})
	}
}

// hidesContent says that the call prints only names, counts or history.
func (a *arguments) hidesContent() bool { return a.has(traitCounts) && !a.has(traitPrints) }

// searchedFiles gives the operands of a search that stand for files, without those that its own globs leave out.
func (w *walker) searchedFiles(c *invocation, operands []word) (files []word) {
	if c.hidesContent() {
		return nil
	}
	for _, operand := range w.expandGlobs(operands, c.in) {
		fits := func(glob word) bool { return fitsGlob(glob.text, path.Base(paths.Slashes(operand.text))) }
		included := c.byRole[roleInclude]
		isLeftOut := slices.ContainsFunc(c.byRole[roleExclude], fits) || (len(included) > 0 && !slices.ContainsFunc(included, fits))
		isFound := operand.origin != nil && operand.origin.found != nil
		if isFound || (w.namesFile(operand, c.in) && (!isLeftOut || !c.has(traitSifts))) {
			files = append(files, operand)
		}
	}
	return files
}
