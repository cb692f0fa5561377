package shell

import (
	"slices"
	"strings"
)

// search is the set of paths that a find expression picks below its starting points.
type search struct{ places []File }

var (
	findOptions = []string{"-H", "-L", "-P", "-E", "-x", "-X", "-d", "-s", "-O1", "-O2", "-O3", "--"}
	findExecs   = []string{"-exec", "-execdir", "-ok", "-okdir"}
	findWrites  = []string{"-fprint", "-fprint0", "-fprintf", "-fls"}
	findPrints  = []string{"-print", "-print0", "-printf"}
	findPaths   = []string{"-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex"}
)

// find reads find's starting points and expression, and walks its actions.
func (w *walker) find(c *invocation) {
	starts, expression := splitFind(c.words[1:])
	// Each action applies to what the tests before it let through. The limits on depth hold wherever they stand.
	var filter, depths []string
	for i := 1; i < len(expression); i++ {
		if name := expression[i-1].text; name == "-maxdepth" || name == "-mindepth" {
			depths = append(depths, name, expression[i].text)
		}
	}
	found := func(filter []string) word { return w.searched(starts, slices.Concat(depths, filter), c.in) }
	var printed []File
	for i := 0; i < len(expression) && w.err == nil; i++ {
		switch text := expression[i].text; {
		case text == "-maxdepth" || text == "-mindepth":
			i++
			if len(filter) > 0 {
				filter = append(filter, "-true")
			}
		case text == "-delete":
			access := File{Seq: c.Seq, Op: OpDelete}
			if picksOnlyFolders(filter) {
				access.Filter = []string{"-empty"} // -delete fails on a folder that holds anything.
			}
			w.record(found(filter), access, c.in)
		case slices.Contains(findWrites, text) && i+1 < len(expression):
			i++
			w.record(expression[i], File{Seq: c.Seq, Op: OpWrite}, c.in)
		case slices.Contains(findExecs, text):
			command := expression[i+1:]
			if end := slices.IndexFunc(command, func(w word) bool { return w.text == ";" || w.text == "+" }); end >= 0 {
				command = command[:end]
			}
			inner := c.child()
			if inner.stdout != nil {
				inner.stdout = &stream{}
			}
			if strings.HasSuffix(text, "dir") {
				inner.cwd = ""
			}
			w.run(replacePlaceholder(command, found(filter)), nil, inner)
			filter = append(filter, "-exec")
			i += len(command) + 1
		case slices.Contains(findPrints, text) && len(printed) < maxFields:
			printed = append(printed, found(filter).origin.found.places...)
			fallthrough
		default:
			filter = append(filter, text)
		}
	}
	if printed == nil && !slices.Contains(filter, "-exec") {
		printed = found(grouped(filter)).origin.found.places
	}
	output := stream{unknown: true}
	if printed != nil {
		output.found = &search{printed}
	}
	c.at.stdout.add(output)
}

func splitFind(words []word) (starts, expression []word) {
	for len(words) > 0 && slices.Contains(findOptions, words[0].text) {
		words = words[1:]
	}
	split := slices.IndexFunc(words, func(w word) bool { return strings.HasPrefix(w.text, "-") || w.text == "(" || w.text == "!" })
	if split < 0 {
		split = len(words)
	}
	if split == 0 {
		return []word{{text: "."}}, words
	}
	return words[:split], words[split:]
}

func picksOnlyFolders(filter []string) bool {
	return len(filter) > 1 && filter[0] == "-type" && filter[1] == "d" && !hasAlternatives(filter)
}

func hasAlternatives(filter []string) bool {
	return slices.Contains(filter, "-o") || slices.Contains(filter, "-or")
}

// grouped gives a filter to which more tests can be added.
func grouped(filter []string) []string {
	if !hasAlternatives(filter) {
		return slices.Clone(filter)
	}
	return slices.Concat([]string{"("}, filter, []string{")"})
}

// searched is the word that stands for the paths that a filter picks.
func (w *walker) searched(starts []word, filter []string, at *scope) word {
	picked := &search{}
	w.steps += len(filter) * len(starts)
	if w.steps > maxSteps {
		w.refuse("its find expression is too long")
		starts = starts[:1]
	}
	for _, start := range starts {
		own := fromDot(filter, start.text)
		for _, place := range w.locate(start, at) {
			place.Recursive, place.Filter = true, own
			picked.places = append(picked.places, place)
		}
	}
	return word{text: "{}", dynamic: true, origin: &stream{unknown: true, found: picked}}
}

// fromDot rewrites path patterns as if the starting point were ".", since a File does not keep how that was spelled.
func fromDot(filter []string, start string) []string {
	filter = slices.Clone(filter)
	for i := 1; i < len(filter); i++ {
		if rest, has := strings.CutPrefix(filter[i], strings.TrimSuffix(start, "/")+"/"); has && slices.Contains(findPaths, filter[i-1]) {
			filter[i] = "./" + rest
		}
	}
	return filter
}
