package shell

import (
	"slices"
	"strings"
)

// GitCall is a call of git, cut at its sub-command.
type GitCall struct {
	// Options are git's own, and Settings the values of its -c among them.
	Options, Settings []string
	// Command is "" if there is none, or if only a run would tell it.
	Command   string
	Arguments []Word
}

// Word is an argument. Dynamic says that part of Text is only known at run time.
type Word struct {
	Text    string
	Dynamic bool
}

// gitValued are git's own options that take the next word.
var gitValued = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"}

// gitCommandAt gives the position of the sub-command among git's arguments.
func gitCommandAt(words []word) (at int) {
	for at < len(words) && strings.HasPrefix(words[at].text, "-") {
		if slices.Contains(gitValued, words[at].text) {
			at++
		}
		at++
	}
	return min(at, len(words))
}

func (w *walker) gitCall(words []word, at *scope) *GitCall {
	command := gitCommandAt(words)
	call := &GitCall{Options: texts(words[:command])}
	for i, option := range call.Options {
		if i > 0 && call.Options[i-1] == "-c" {
			call.Settings = append(call.Settings, option)
		}
	}
	if command == len(words) || words[command].dynamic {
		return call
	}
	call.Command = words[command].text
	for _, argument := range w.expandGlobs(words[command+1:], at) {
		call.Arguments = append(call.Arguments, Word{argument.text, argument.dynamic})
	}
	return call
}
