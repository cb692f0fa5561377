package shell

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// maxGlobMatches bounds the paths that one word names. The rest are recorded as known only at run time.
const maxGlobMatches = 2000

// expandGlobs replaces each pattern by the paths that match it. As in the shell, one that matches nothing stays.
func (w *walker) expandGlobs(words []word, at *scope) (out []word) {
	for _, argument := range words {
		if w.err != nil {
			return append(out, argument)
		}
		matches, among := matchQualified(argument, at), sweptFolder(argument, at)
		for _, match := range matches[:min(len(matches), maxGlobMatches)] {
			out = append(out, word{text: match, among: among})
			w.spend(entryCost + len(match))
		}
		if len(matches) == 0 || len(matches) > maxGlobMatches {
			out = append(out, word{text: argument.text, dynamic: argument.dynamic || len(matches) > 0, origin: argument.origin, among: cmp.Or(among, argument.among)})
		}
	}
	return out
}

// anyName is a pattern that singles no name out, such as *, .[!.]* or [a-z]*.
var anyName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.?(\?|\[[!^][^\]]+\]|\[[^\]]*-[^\]]+\])*\*[*?]*$`) })

// sweptFolder gives the folder that a word such as dir/* or dir/*/* takes the entries of; "" for any other word.
func sweptFolder(argument word, at *scope) string {
	if argument.glob == "" || argument.isNarrowed || (at.cwd == "" && !paths.IsAbs(argument.text)) {
		return ""
	}
	folder := strings.TrimRight(argument.text, "/")
	if at.powerShell {
		folder = paths.Slashes(folder)
	}
	whole := folder
	for folder != "" && anyName().MatchString(path.Base(folder)) {
		folder, _ = path.Split(strings.TrimRight(folder, "/"))
	}
	if folder == whole {
		return ""
	}
	return paths.Real(paths.Join(at.cwd, cmp.Or(folder, ".")))
}

func matchQualified(argument word, at *scope) []string {
	if argument.qualifier == "" {
		return matchGlob(argument.glob, at)
	}
	at = at.subshell()
	at.dotglob = at.dotglob || strings.Contains(argument.qualifier, "D")
	return slices.DeleteFunc(matchGlob(argument.glob, at), func(match string) bool {
		info, err := os.Lstat(paths.Join(at.cwd, match))
		return err == nil && !qualifies(argument.qualifier, info.Mode())
	})
}

// matchGlob goes one segment at a time, so that its cost is bounded by the folders that the pattern names.
func matchGlob(pattern string, at *scope) []string {
	cwd := at.cwd
	if pattern == "" || (cwd == "" && !paths.IsAbs(pattern)) {
		return nil
	}
	matches := []string{""}
	for i, segment := range strings.Split(pattern, "/") {
		var next []string
		for _, prefix := range matches[:min(len(matches), maxGlobMatches+1)] {
			if i > 0 {
				prefix += "/"
			}
			next = append(next, matchSegment(prefix, segment, at)...)
		}
		matches = next
	}
	return slices.DeleteFunc(matches, func(match string) bool { return !paths.Exists(paths.Join(cwd, match)) })
}

func matchSegment(prefix, segment string, at *scope) (matches []string) {
	if !strings.ContainsAny(segment, "*?[") {
		return []string{prefix + unescape(segment, `\*?[{`)}
	}
	folder := paths.Join(at.cwd, prefix)
	if !paths.IsDir(folder) {
		return nil
	}
	entries, _ := os.ReadDir(folder) // What cannot be listed matches nothing, as in the shell.
	for _, entry := range entries {
		if name := entry.Name(); (name[0] != '.' || segment[0] == '.' || at.powerShell || at.dotglob) && doublestar.MatchUnvalidated(segment, name) {
			matches = append(matches, prefix+name)
		}
	}
	return matches
}
