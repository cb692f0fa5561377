package shell

import (
	"slices"
	"strings"
)

// search is the set of paths that a find expression picks below its starting points.
type search struct{ places []File }

var (
	findExecs  = []string{"-exec", "-execdir", "-ok", "-okdir"}
	findWrites = []string{"-fprint", "-fprint0", "-fprintf", "-fls"}
)

// find reads find's starting points and expression, and walks its actions.
func (w *walker) find(c *invocation) {
	words := c.words[1:]
	for len(words) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-X", "-d", "-s"}, words[0].text) {
		words = words[1:]
	}
	split := slices.IndexFunc(words, func(w word) bool { return strings.HasPrefix(w.text, "-") || w.text == "(" || w.text == "!" })
	if split < 0 {
		split = len(words)
	}
	starts, expression := words[:split], words[split:]
	if len(starts) == 0 {
		starts = []word{{text: "."}}
	}
	var filter []string
	// Each action applies to what the tests before it let through.
	found := func() word {
		picked := &search{}
		for _, start := range starts {
			for _, place := range w.locate(start, c.in) {
				place.Recursive, place.Filter = true, slices.Clone(filter)
				picked.places = append(picked.places, place)
			}
		}
		return word{text: "{}", dynamic: true, origin: &stream{unknown: true, found: picked}}
	}
	for i := 0; i < len(expression); i++ {
		switch text := expression[i].text; {
		case text == "-delete":
			w.record(found(), File{Seq: c.Seq, Op: OpDelete}, c.in)
		case slices.Contains(findWrites, text) && i+1 < len(expression):
			i++
			w.record(expression[i], File{Seq: c.Seq, Op: OpWrite}, c.in)
		case slices.Contains(findExecs, text):
			command := expression[i+1:]
			if end := slices.IndexFunc(command, func(w word) bool { return w.text == ";" || w.text == "+" }); end >= 0 {
				command = command[:end]
			}
			w.run(replacePlaceholder(command, found()), nil, c.child())
			filter = append(filter, "-exec")
			i += len(command) + 1
		default:
			filter = append(filter, text)
		}
	}
	c.at.stdout.add(*found().origin)
}
