package shell

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// switchedOn are the values with which a flag such as --dry-run=client is in effect.
var switchedOn = []string{"true", "1", "client", "server"}

// noteIdle follows the flags that make the call a dry run or a call for help. The last word on it counts.
func (a *arguments) noteIdle(name, value string, attached bool, rest []word) {
	found, known := a.option(name)
	isForInner := (a.has(traitWraps) || a.has(traitLeading)) && (a.pastDashes || len(a.operands) > a.subcommands)
	spelled, _ := a.syntax.Find(name)
	undone, _ := a.listedOption(spelled.Undoes...)
	switch {
	case found.trait == traitBusy, undone.trait == traitIdle, !known && a.abbreviatesBusy(name):
		a.idle = false
	case found.trait != traitIdle, isForInner:
	case attached:
		a.idle = !a.afterUnknown && slices.Contains(switchedOn, strings.ToLower(value))
	default:
		a.idle = !a.afterUnknown && (len(rest) == 0 || rest[0].text != "false")
	}
	a.afterUnknown = !known && !attached
}

func (a *arguments) abbreviatesBusy(name string) bool {
	for full, found := range a.row.options {
		if found.trait == traitBusy && strings.HasPrefix(full, name) {
			return true
		}
	}
	return false
}

// isInstalled is false for a program such as ./task, which need not be the one that its row describes.
func (c *invocation) isInstalled() bool {
	first := paths.Slashes(c.words[0].text)
	return !strings.Contains(first, "/") || paths.IsAbs(first) && !isUnder(c.at.cwd, first)
}
