package paper

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/facts/content"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// pathspec picks files as gitglossary(7) says. Without any item it picks all.
type pathspec struct {
	included, excluded []item
}

// item is a path from the top, which may have wildcards. "" is the top itself.
type item string

// readPathspec reports false for one that only a run would tell, or with magic other than top and exclude.
func readPathspec(top, cwd string, words []shell.Word) (pathspec, bool) {
	var spec pathspec
	for _, word := range words {
		text, magic := cutMagic(word.Text)
		from := cwd
		if slices.Contains(magic, "top") {
			from = top
		}
		rel, inside := paths.Rel(top, paths.Join(from, text))
		unknown := slices.ContainsFunc(magic, func(name string) bool { return name != "top" && name != "exclude" })
		if word.Dynamic || unknown || !inside {
			return spec, false
		}
		if rel == "." {
			rel = ""
		}
		if slices.Contains(magic, "exclude") {
			spec.excluded = append(spec.excluded, item(rel))
		} else {
			spec.included = append(spec.included, item(rel))
		}
	}
	return spec, true
}

func cutMagic(word string) (text string, magic []string) {
	if long, isLong := strings.CutPrefix(word, ":("); isLong {
		names, text, _ := strings.Cut(long, ")")
		return text, strings.Split(names, ",")
	}
	short, hasMagic := strings.CutPrefix(word, ":")
	if !hasMagic {
		return word, nil
	}
	text = strings.TrimLeft(short, "/!^")
	for _, sign := range short[:len(short)-len(text)] {
		magic = append(magic, map[rune]string{'/': "top", '!': "exclude", '^': "exclude"}[sign])
	}
	return strings.TrimPrefix(text, ":"), magic
}

// In a pathspec a wildcard crosses folders, so the matcher must not see their slashes. Braces mean nothing.
var flatten = strings.NewReplacer("/", "\x01", "{", "\x02", "}", "\x03")

func (i item) picks(path string) bool {
	if i == "" || path == string(i) || strings.HasPrefix(path, string(i)+"/") {
		return true
	}
	matches, _ := doublestar.Match(flatten.Replace(string(i)), flatten.Replace(path)) // A broken pattern is only literal.
	return matches
}

// picks takes the files that a program writes without naming them only if it takes the project's whole folder.
func (s pathspec) picks(folder, path string) bool {
	picks := func(i item) bool { return i.picks(path) }
	if path == content.PendingPath {
		return len(s.excluded) == 0 && (len(s.included) == 0 || slices.ContainsFunc(s.included, func(i item) bool {
			return i == "" || strings.HasPrefix(folder, string(i)+"/")
		}))
	}
	return (len(s.included) == 0 || slices.ContainsFunc(s.included, picks)) && !slices.ContainsFunc(s.excluded, picks)
}

// Picker tells which paths, from the top, some pathspecs pick. With magic that is not known they pick all.
func Picker(top, cwd string, pathspecs []string) func(path string) bool {
	var words []shell.Word
	for _, text := range pathspecs {
		words = append(words, shell.Word{Text: text})
	}
	spec, known := readPathspec(top, cwd, words)
	return func(path string) bool { return !known || spec.picks("", path) }
}
