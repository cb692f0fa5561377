// Package ignore reads .gitignore files, for the folders that git cannot answer for: those outside a repository, and all where it is not installed.
package ignore

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// FileName is the name of a folder's list of patterns.
const FileName = ".gitignore"

// maxListBytes limits a list of patterns. A larger one ignores nothing.
const maxListBytes = 1 << 20

type pattern struct {
	// glob is matched against a file's name, or, if anchored, against its path from the list's folder.
	glob                                string
	anchored, negated, dirOnly, literal bool
}

// patternList is one file's patterns, with the lists that it overrides.
type patternList struct {
	// dir ends in a slash.
	dir      string
	patterns []pattern
	outer    *patternList
}

func (l *patternList) with(dir, file string) *patternList {
	content, err := textfile.ReadBytes(file, maxListBytes)
	if err != nil {
		return l
	}
	return &patternList{withSlash(dir), parsePatterns(string(content)), l}
}

func withSlash(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

func parsePatterns(text string) (patterns []pattern) {
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		line = strings.TrimSuffix(line, "\r")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if strings.HasPrefix(line, "#") {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.dirOnly = strings.CutSuffix(line, "/")
		p.anchored, p.literal = strings.Contains(line, "/"), !strings.ContainsAny(line, `*?[\`)
		p.glob = strings.TrimPrefix(line, "/")
		if !p.literal {
			p.glob = toDoublestar.Replace(p.glob)
		}
		// To git, dir/** is what is inside dir, and not dir itself.
		if strings.HasSuffix(p.glob, "/**") {
			p.glob += "/*"
		}
		if p.glob != "" && (p.literal || doublestar.ValidatePattern(p.glob)) {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// Git has named classes and no braces.
var toDoublestar = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "0-9a-fA-F")

// matches lets the last matching pattern of the innermost list decide.
func (l *patternList) matches(path string, isDir bool) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for list := l; list != nil; list = list.outer {
		for i := len(list.patterns) - 1; i >= 0; i-- {
			p, subject := &list.patterns[i], name
			if p.anchored {
				subject = path[len(list.dir):]
			}
			if (isDir || !p.dirOnly) && p.matches(subject) {
				return !p.negated
			}
		}
	}
	return false
}

func (p *pattern) matches(subject string) bool {
	if p.literal {
		return subject == p.glob
	}
	// Most patterns end in plain text, which rules out most files at once.
	tail := p.glob[strings.LastIndexAny(p.glob, `*?]\/`)+1:]
	return strings.HasSuffix(subject, tail) && doublestar.MatchUnvalidated(p.glob, subject)
}
