package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// Output is a file, a folder or a glob that an action writes.
type Output struct {
	Action *Action
	// Path is as the action has it.
	Path string
	// clean is Path in one spelling, and start is that up to its first wildcard.
	clean, start string
}

// outputs is sorted by start, so that those near a path are found without a look at the others.
type outputs []Output

func cleanPath(name string) string { return path.Clean(paths.Slashes(name)) }

func literalStart(name string) string {
	if i := strings.IndexAny(name, "*?[{"); i >= 0 {
		return name[:i]
	}
	return name
}

func (o *outputs) add(action *Action) {
	for _, file := range action.Files {
		if file.Role == RoleOutput {
			clean := cleanPath(file.Path)
			*o = append(*o, Output{action, file.Path, clean, literalStart(clean)})
		}
	}
}

func (o *outputs) sort() {
	slices.SortStableFunc(*o, func(a, b Output) int { return strings.Compare(a.start, b.start) })
}

// near gives the outputs whose start begins the text, or begins with it.
func (o *outputs) near(text string) (found []Output) {
	for length := range len(text) + 1 {
		part := text[:length]
		first, _ := slices.BinarySearchFunc(*o, part, func(output Output, part string) int { return strings.Compare(output.start, part) })
		for _, output := range (*o)[first:] {
			if output.start != part && (length < len(text) || !strings.HasPrefix(output.start, text)) {
				break
			}
			found = append(found, output)
		}
	}
	return found
}

// Makers gives the outputs of a step that may share a file with a path, a folder or a glob.
func (g *Register) Makers(step, name string) []Output {
	name = cleanPath(name)
	return slices.DeleteFunc(g.steps[step].near(literalStart(name)), func(output Output) bool { return !overlap(output.clean, name) })
}

// IsOutput reports whether some action writes a file.
func (g *Register) IsOutput(file string) bool {
	return slices.ContainsFunc(g.outputs.near(file), func(output Output) bool { return output.Holds(file) })
}

// Holds reports whether a file is the output, lies in it, or fits it.
func (o Output) Holds(file string) bool {
	file = cleanPath(file)
	return fits(o.clean, file) || strings.HasPrefix(file, o.clean+"/")
}

func fits(pattern, name string) bool {
	matched, _ := doublestar.Match(pattern, name) // What is no glob can only be equal.
	return matched || pattern == name
}

// overlap compares as far as the shorter path goes, since that may be a folder.
func overlap(a, b string) bool {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	for i := range min(len(first), len(second)) {
		switch {
		case first[i] == "**" || second[i] == "**":
			return true
		case !namesOverlap(first[i], second[i]):
			return false
		}
	}
	return true
}

// namesOverlap takes two globs, such as S01.* and *.bam, to overlap unless their starts or their ends rule that out.
func namesOverlap(a, b string) bool {
	startA, startB := literalStart(a), literalStart(b)
	if startA == a || startB == b {
		return fits(a, b) || fits(b, a)
	}
	endA, endB := a[strings.LastIndexAny(a, "*?]}")+1:], b[strings.LastIndexAny(b, "*?]}")+1:]
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}
