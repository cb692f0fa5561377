// Package findexpr says whether a find expression can pick a path.
// Tests of name, path, type, size and depth are decided; any other, such as one of age, may go either way.
package findexpr

import (
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MaxWords is the longest expression that is read. A longer one can pick anything.
const MaxWords = 2000

// Entry is a file or folder below the starting point.
type Entry struct {
	// Rel is its path from the starting point.
	Rel  string
	Type fs.FileMode
	Size int64
}

// Filter is the part of an expression that stands before an action. Its path patterns take the starting point to be ".".
type Filter struct {
	words              []string
	minDepth, maxDepth int
	patterns           map[string]*regexp.Regexp
}

// action stands for the action that follows a filter.
const action = "-delete"

// New reads the words of a filter.
func New(words []string) *Filter {
	if len(words) > MaxWords {
		words = nil
	}
	f := &Filter{words: append(slices.Clone(words), action), maxDepth: math.MaxInt, patterns: map[string]*regexp.Regexp{}}
	for i, word := range words {
		if depth, err := strconv.Atoi(f.words[i+1]); err == nil && word == "-maxdepth" {
			f.maxDepth = depth
		} else if err == nil && word == "-mindepth" {
			f.minDepth = depth
		}
	}
	return f
}

// Visit says whether the action can reach an entry, and whether find can go on below it.
func (f *Filter) Visit(entry Entry) (picks, descends bool) {
	depth := strings.Count(entry.Rel, "/") + 1
	if depth < f.minDepth || depth > f.maxDepth {
		return false, depth < f.maxDepth
	}
	picks, pruned := f.evaluate(entry)
	return picks, depth < f.maxDepth && !pruned
}

func (f *Filter) evaluate(entry Entry) (picks, pruned bool) {
	e := evaluation{Filter: f, entry: entry, rest: f.words}
	for len(e.rest) > 0 {
		e.alternatives(yes)
		e.take() // A bracket that closes nothing.
	}
	return e.picked, e.pruned
}

// truth is ordered, so that "and" is min and "or" is max.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// evaluation reads the words once. Each method takes whether find gets as far as that part.
type evaluation struct {
	*Filter
	entry          Entry
	rest           []string
	picked, pruned bool
}

func (e *evaluation) take() (word string) {
	if len(e.rest) > 0 {
		word, e.rest = e.rest[0], e.rest[1:]
	}
	return word
}

func (e *evaluation) nextIs(words ...string) bool {
	return len(e.rest) > 0 && slices.Contains(words, e.rest[0])
}

func (e *evaluation) alternatives(reached truth) truth {
	result := e.conjunction(reached)
	for e.nextIs("-o", "-or", ",") {
		if e.take() == "," {
			result = no
		}
		result = max(result, e.conjunction(min(reached, yes-result)))
	}
	return result
}

func (e *evaluation) conjunction(reached truth) truth {
	result := yes
	for len(e.rest) > 0 && !e.nextIs("-o", "-or", ",", ")") {
		result = min(result, e.term(min(reached, result)))
	}
	return result
}

var (
	alwaysTrue = strings.Fields("-a -and -true -depth -d -xdev -mount -follow -noleaf -daystart -print -print0 -ls -ignore_readdir_race -nowarn")
	// These pick what is empty, one known file, or a link's target: never the bulk of a folder.
	alwaysFalse = strings.Fields("-false -empty -nouser -nogroup -inum -samefile -lname -ilname")
	valueless   = strings.Fields("-false -empty -nouser -nogroup -readable -writable -executable -exec -quit")
)

func (e *evaluation) term(reached truth) truth {
	switch word := e.take(); {
	case word == "!" || word == "-not":
		return yes - e.term(reached)
	case word == "(":
		defer e.take()
		return e.alternatives(reached)
	case word == action:
		e.picked = e.picked || reached != no
	case word == "-prune":
		e.pruned = e.pruned || reached == yes
	case slices.Contains(alwaysTrue, word):
	case slices.Contains(valueless, word) || !strings.HasPrefix(word, "-") || e.nextIs(action):
		return e.test(word, "")
	default:
		return e.test(word, e.take())
	}
	return yes
}

var typeLetters = map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l"}

func (e *evaluation) test(name, value string) truth {
	switch name {
	case "-name", "-iname":
		return e.matches(globExpression(value), name == "-iname", path.Base(e.entry.Rel))
	case "-path", "-wholename", "-ipath", "-iwholename":
		return e.matches(globExpression(value), name[1] == 'i', "./"+e.entry.Rel)
	case "-regex", "-iregex":
		return e.matches(emacsGroups.Replace(value), name == "-iregex", "./"+e.entry.Rel)
	case "-type", "-xtype":
		return truthOf(slices.Contains(strings.Split(value, ","), typeLetters[e.entry.Type.Type()]))
	case "-maxdepth", "-mindepth", "-regextype", "-printf":
		return yes
	case "-size":
		return hasSize(e.entry.Size, value)
	}
	if slices.Contains(alwaysFalse, name) {
		return no
	}
	return maybe
}

var sizeUnits = map[string]int64{"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}

// hasSize compares in whole units, rounded up, as find does. To lose an empty file is to lose nothing.
func hasSize(size int64, test string) truth {
	digits := strings.TrimRight(test, "bcwkMG")
	unit := sizeUnits[test[len(digits):]]
	limit, err := strconv.ParseInt(strings.TrimLeft(digits, "+-"), 10, 64)
	if err != nil || unit == 0 {
		return maybe
	}
	switch units := (max(size, 1) + unit - 1) / unit; test[0] {
	case '+':
		return truthOf(units > limit)
	case '-':
		return truthOf(units < limit)
	default:
		return truthOf(units == limit)
	}
}

var emacsGroups = strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|", `\{`, "{", `\}`, "}")

func (f *Filter) matches(expression string, ignoreCase bool, text string) truth {
	expression = "(?s)^(?:" + expression + ")$"
	if ignoreCase {
		expression = "(?i)" + expression
	}
	compiled, seen := f.patterns[expression]
	if !seen {
		compiled, _ = regexp.Compile(expression) // What Go cannot read stays nil, and undecided.
		f.patterns[expression] = compiled
	}
	if compiled == nil {
		return maybe
	}
	return truthOf(compiled.MatchString(text))
}

// globExpression translates a pattern as find reads it: a star also matches a slash and a leading dot.
func globExpression(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*':
			out.WriteString(".*")
		case c == '?':
			out.WriteByte('.')
		case c == '[' && strings.Contains(pattern[min(i+2, len(pattern)):], "]"):
			end := i + 2 + strings.IndexByte(pattern[i+2:], ']')
			if pattern[end-1] == ':' && strings.HasPrefix(pattern[end:], "]]") {
				end++
			}
			out.WriteString(strings.Replace(pattern[i:end+1], "[!", "[^", 1))
			i = end
		case c == '\\' && i+1 < len(pattern):
			i++
			fallthrough
		default:
			out.WriteString(regexp.QuoteMeta(pattern[i : i+1]))
		}
	}
	return out.String()
}
