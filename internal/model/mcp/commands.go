package mcp

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func (r *reading) readCommand(verb string) bool {
	if verb != "run" && (verb != "" || !r.all.mean("run")) {
		return false
	}
	dialects := []string{"powershell", "python", "javascript", "bash"}
	dialect := cmp.Or(wordsOf(r.given.text("language")).first(dialects...), r.all.first(dialects...))
	command := r.commandLine()
	switch {
	case command == "" && dialect != "":
		command = r.given.text("code")
	case dialect != "powershell":
		dialect = ""
	}
	if command == "" {
		return false
	}
	r.Tool.Kind = event.KindShell
	r.Tool.Command = command
	r.Tool.Dialect = dialect
	r.Dir = cmp.Or(r.locate(r.given.text("cwd")), r.cwd)
	return true
}

// commandLine takes a line, a program with its words, or a list of lines.
func (r *reading) commandLine() string {
	parts := r.given.texts("command")
	if len(parts) == 0 {
		return ""
	}
	if len(parts) > 1 && strings.Contains(parts[0], " ") {
		return strings.Join(parts, "\n")
	}
	line := parts[0]
	for _, word := range slices.Concat(parts[1:], r.given.texts("arguments")) {
		// A server may well hand the list to a shell.
		if !slices.Contains([]string{"|", "&&", "||", ";", ">", ">>", "<"}, word) {
			word, _ = syntax.Quote(word, syntax.LangBash) // Only a zero byte fails, which no program can be given.
		}
		line += " " + word
	}
	return line
}
