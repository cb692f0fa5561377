package hashing

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Selection chooses files by their paths.
type Selection struct {
	bound, except globs
	// above is cut from the start of a path, and below is then put there, to make it relative to the globs' folder.
	above, below string
	without      []string
}

// Select reads the globs of a query.
func Select(query TreeQuery) (Selection, error) {
	bound, err := parseGlobs(query.Dir, query.Globs)
	except, exceptErr := parseGlobs(query.Dir, query.Except)
	s := Selection{bound: bound, except: except}
	for _, dir := range query.Without {
		if rel, inside := paths.Rel(query.Dir, dir); inside && rel != "." {
			s.without = append(s.without, rel+"/")
		}
	}
	for _, place := range query.Aside {
		if start, inside := strings.CutPrefix(place, strings.TrimSuffix(query.Dir, "/")+"/"); inside && start != "" {
			bound.passOver(start)
		}
	}
	return s, errors.Join(err, exceptErr)
}

// From takes paths that start above the globs' folder, which is "" or ends in a slash.
func (s Selection) From(folder string) Selection {
	s.above = folder
	return s
}

// Inside takes paths that start at a folder.
func (s Selection) Inside(folder string) Selection {
	s.above, s.below = "", s.Relative(folder)+"/"
	return s
}

// Relative gives a path from the globs' folder.
func (s Selection) Relative(path string) string { return s.below + strings.TrimPrefix(path, s.above) }

// File reports whether a file is chosen.
func (s Selection) File(path string) bool {
	rel := s.Relative(path)
	return s.covers(path, rel) && s.bound.match(rel)
}

// Folder reports whether something that may stand for a folder, as a link does, is chosen or may hold what is.
func (s Selection) Folder(path string) bool {
	rel := s.Relative(path)
	return s.covers(path, rel) && !s.except.match(rel+"/\x00") && (s.bound.match(rel) || s.bound.reach(rel+"/"))
}

func (s Selection) covers(path, rel string) bool {
	return strings.HasPrefix(path, s.above) && !s.except.match(rel) &&
		!slices.ContainsFunc(s.without, func(folder string) bool { return strings.HasPrefix(rel, folder) })
}

type glob struct {
	pattern string
	// base is the folder that the pattern spells out before its first wildcard: "", or a path and a slash.
	base string
	// tail is the plain text that the pattern ends in. With anyDepth, base and tail are all that a path needs.
	tail     string
	anyDepth bool
	// A path needs one of starts and one of ends. They are the choices in a plain brace at either end of the pattern, or else base and tail.
	starts, ends []string
	// accented says that the pattern has several Unicode forms. It is kept in NFC, and paths are compared in that form.
	accented bool
	// passesOver are the starts of paths that it does not reach.
	passesOver []string
}

// sees gives a path in the form in which it is compared, and false if the glob passes it over.
func (g *glob) sees(path string) (string, bool) {
	for _, start := range g.passesOver {
		if strings.HasPrefix(path, start) {
			return "", false
		}
	}
	if g.accented {
		return norm.NFC.String(path), true
	}
	return path, true
}

// globs choose files by their paths relative to a tree.
type globs []glob

func parseGlobs(dir string, patterns []string) (parsed globs, err error) {
	for _, given := range patterns {
		pattern, inside := path.Clean(given), true
		if paths.IsAbs(pattern) {
			pattern, inside = paths.Rel(dir, pattern)
		}
		switch {
		case !inside || pattern == ".." || strings.HasPrefix(pattern, "../"):
			return nil, fmt.Errorf("the glob %q reaches outside %s", given, dir)
		case !doublestar.ValidatePattern(pattern):
			return nil, fmt.Errorf("%q is not a valid glob: a bracket or brace is not closed", given)
		case !strings.ContainsAny(pattern, `*?[{`):
			// A plain name may be a folder's, and then stands for all that is in it.
			parsed = append(parsed, newGlob(path.Join(pattern, "**")))
		}
		parsed = append(parsed, newGlob(pattern))
	}
	return parsed, nil
}

func newGlob(pattern string) glob {
	pattern = norm.NFC.String(pattern)
	base, rest := doublestar.SplitPattern(pattern)
	g := glob{pattern: pattern, accented: len(paths.Spellings(pattern)) > 1, tail: rest[strings.LastIndexAny(rest, `*?]}\/`)+1:]}
	if base != "." {
		g.base = base + "/"
	}
	g.anyDepth = rest == "**" || rest == "**/*"+g.tail
	g.starts, g.ends = choices(firstBrace, pattern, g.base), choices(lastBrace, pattern, g.tail)
	return g
}

var (
	firstBrace = regexp.MustCompile(`^\{([^/*?[{}\\]*)\}`)
	lastBrace  = regexp.MustCompile(`^[^[\\]*\{([^/*?[{}\\]*)\}$`)
)

// choices gives those of a brace without a wildcard or a slash, since a ** beside a slash makes it optional.
func choices(brace *regexp.Regexp, pattern, otherwise string) []string {
	found := brace.FindStringSubmatch(pattern)
	if found == nil {
		return []string{otherwise}
	}
	return strings.Split(found[1], ",")
}

func hasAny(text string, has func(text, part string) bool, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return has(text, part) })
}

// passOver keeps the paths that start with a text from all globs but those that start with it too.
func (gs globs) passOver(start string) {
	for i := range gs {
		if !strings.HasPrefix(gs[i].pattern, start) {
			gs[i].passesOver = append(gs[i].passesOver, start)
		}
	}
}

func (gs globs) match(file string) bool {
	for i := range gs {
		if gs[i].match(file) {
			return true
		}
	}
	return false
}

func (g *glob) match(file string) bool {
	file, isSeen := g.sees(file)
	if !isSeen || !hasAny(file, strings.HasPrefix, g.starts) || !hasAny(file, strings.HasSuffix, g.ends) {
		return false
	}
	return g.anyDepth || doublestar.MatchUnvalidated(g.pattern, file)
}

// spellOut reports whether a glob names a folder, given with its slash, without a wildcard.
func (gs globs) spellOut(folder string) bool {
	return slices.ContainsFunc(gs, func(g glob) bool {
		folder, isSeen := g.sees(folder)
		return isSeen && strings.HasPrefix(g.base, folder)
	})
}

// reach reports whether a file under a folder, given with its slash, may match.
func (gs globs) reach(folder string) bool {
	return gs.spellOut(folder) || slices.ContainsFunc(gs, func(g glob) bool {
		folder, isSeen := g.sees(folder)
		return isSeen && strings.HasPrefix(folder, g.base) && (strings.Contains(g.pattern, "**") || strings.Count(folder, "/") <= strings.Count(g.pattern, "/"))
	})
}
