package core

import (
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/redact"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// secretsOf learns the secrets of a call, so that they are also removed where they stand alone, as in its arguments.
// The analysis resolves variables, so a password that a script or a sourced file sets can turn up in any later word.
func secretsOf(in *input.Input) *redact.Redactor {
	redactor := &redact.Redactor{}
	if in.Tool != nil {
		redactor.Learn(in.Tool.Command)
	}
	if in.Shell == nil {
		return redactor
	}
	var scripts []string
	for _, call := range slices.Concat(in.Shell.Calls, in.Shell.Wrappers, in.Shell.Followed.Calls) {
		if call.Text != in.Tool.Command {
			redactor.Learn(call.Text)
		}
		for _, assignment := range call.Env {
			redactor.Learn(assignment)
		}
		if call.Script != "" {
			scripts = append(scripts, call.Script)
		}
		for _, file := range slices.Concat(in.Shell.Reads, in.Shell.Followed.Reads) {
			if file.Seq == call.Seq && takesVariablesFrom(call, in.Shell) {
				scripts = append(scripts, file.Path)
			}
		}
	}
	slices.Sort(scripts)
	for _, script := range slices.Compact(scripts) {
		text, _ := textfile.Read(script, shell.MaxScriptBytes) // What cannot be read was not analysed either.
		redactor.Learn(text)
	}
	return redactor
}

// takesVariablesFrom covers `source FILE`, and `export $(cat FILE)` and its like.
func takesVariablesFrom(call *shell.Call, line *shell.Analysis) bool {
	return call.Program == "source" || call.Program == "." || (call.Program == "cat" && len(line.Calls) > 1 && call.Obstacle != "")
}
