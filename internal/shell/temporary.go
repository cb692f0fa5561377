package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// temporaryStart is the start of a word that names the system's temporary folder, or a new folder in it.
var temporaryStart = sync.OnceValue(func() *regexp.Regexp {
	const mktemp = `mktemp( +(-[dq]+|--directory|-d?t +[\w.-]+|(-p +)?"?(/tmp|\$TMPDIR|\$\{TMPDIR(:-/tmp)?\})[\w./-]*"?))*`
	return regexp.MustCompile(`^(\$\(` + mktemp + `\)|\x60` + mktemp + `\x60|\$(TMPDIR|RUNNER_TEMP|(?i:env:te?mp))\b|\$\{TMPDIR(:-/tmp)?\})`)
})

func startsUnknown(name word) bool {
	return name.dynamic && name.text != "" && strings.ContainsAny(name.text[:1], "$`~{")
}

// isTemporary is about a path whose folder only a run would tell.
func (at *scope) isTemporary(name word) bool {
	switch {
	case strings.Contains(name.text, ".."), paths.IsAbs(name.text):
		return false
	case startsUnknown(name):
		return temporaryStart().MatchString(name.text)
	}
	return at.cwd == "" && at.inTemporary
}

// noteMove follows what is known of a cd beside its target, which is "" if only a run would tell it.
func (w *walker) noteMove(c *invocation, target string, isAbsolute bool) {
	at := c.at
	at.inTemporary = len(c.operands) == 1 && at.isTemporary(c.operands[0])
	isFresh := at.inTemporary && temporaryStart().FindString(c.operands[0].text) == c.operands[0].text
	switch {
	case !isFresh && !paths.IsDir(target) && !w.fills(target):
		at.doubtedMove = c.Call
	case isFresh, isAbsolute:
		at.doubtedMove = nil
	}
}

// fills reports whether the line has made a folder, or put something into it.
func (w *walker) fills(folder string) bool {
	recent := w.result.Writes[max(0, len(w.result.Writes)-maxFields):]
	return folder != "" && slices.ContainsFunc(recent, func(file File) bool {
		return (file.Op == OpMkdir || file.Op == OpWrite) && strings.HasPrefix(file.Path+"/", folder+"/")
	})
}

// mayHaveStayed reports whether the line gets here even if an earlier cd has failed.
func (at *scope) mayHaveStayed() bool {
	move := at.doubtedMove
	return move != nil && !at.errexit && !slices.Contains(at.after, move.Seq) && !slices.Contains(at.reached, move)
}
