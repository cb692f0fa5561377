package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// namesPython matches a program such as $PY, ${PYTHON:-python3} or $(which python3).
var namesPython = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(\b|_)py(thon)?[\d.]*(\b|_)`) })

// guessWrapped walks what a program that is not known may be running.
// Its files are left out, since it may run on another machine or in a container.
func (w *walker) guessWrapped(c *invocation) {
	words := likelyCall(c)
	if len(words) == 0 {
		return
	}
	inner := c.child()
	inner.guessed, inner.stdout = true, &stream{}
	reads, writes := len(w.result.Reads), len(w.result.Writes)
	searches := len(w.result.Searches)
	w.run(words, nil, inner)
	w.result.Searches = w.result.Searches[:searches]
	w.result.Reads, w.result.Writes = w.result.Reads[:reads], w.result.Writes[:writes]
}

// likelyCall finds the call that a program's own word spells out, or a shell or an interpreter among its arguments.
func likelyCall(c *invocation) []word {
	switch first := c.words[0]; {
	case len(first.printed()) > 0:
		return append(first.printed(), c.words[1:]...)
	case c.Program == "" && namesPython().MatchString(first.text):
		return slices.Concat([]word{{text: "python"}}, c.words[1:])
	}
	for i := 1; i+1 < len(c.words); i++ {
		row := programs().find(programName(c.words[i].text))
		if row == nil || row.language == "" {
			continue
		}
		// In "lint --shell bash a.sh" the name is only a value.
		a, before := readArguments(row, c.words[i+1:]), c.words[i-1].text
		if a.has(traitInline) || len(a.byRole[roleCode]) > 0 || (len(a.byRole[roleScript]) > 0 && (before == "--" || !strings.HasPrefix(before, "-"))) {
			return c.words[i:]
		}
		break
	}
	return nil
}
