// Package shim holds what the hosts with a JavaScript plugin share: the plugin's file, and the reply that it reads.
package shim

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

//go:embed client.mjs
var client string

const (
	header       = "// Written by `skillgate init`, which replaces this file. `skillgate uninstall` removes it.\n"
	entry        = "plugin.mjs"
	maxFileBytes = 1 << 20
	commandsLine = `(?m)^const commands = (.*);\r?$`
)

// Verdict is the client's type of that name.
type Verdict struct {
	Effect   event.Effect `json:"effect"`
	Text     string       `json:"text,omitempty"`
	Notice   string       `json:"notice,omitempty"`
	Hold     bool         `json:"hold,omitempty"`
	Withhold bool         `json:"withhold,omitempty"`

	Shell *witness.ShellVariables `json:"shell,omitempty"`
}

// Witnessing is the part of a plugin's payload, and of its reply, that concerns the witness.
type Witnessing struct {
	// SetsShell says that the plugin gives a verdict's variables to the call's shell. That of an older version does not.
	SetsShell bool

	shell *witness.ShellVariables
}

// Attach lets the witness work in an exchange.
func (w *Witnessing) Attach(exchange *hosts.Exchange) {
	exchange.Witnessed = func(*witness.Witness, *event.Event) bool { return w.SetsShell }
	exchange.SetShell = func(shell *witness.ShellVariables) { w.shell = shell }
}

// Verdict words a decision, with the variables for the call's shell.
func (w *Witnessing) Verdict(decision event.Decision) Verdict {
	return Verdict{Effect: decision.Effect, Text: hosts.ForModel(decision), Notice: hosts.Objections(decision), Shell: w.shell}
}

// Reply prints the verdict, or nothing if it has nothing to say.
func (v Verdict) Reply() hosts.Reply {
	if v == (Verdict{Effect: event.Allow}) {
		return hosts.Reply{}
	}
	return hosts.JSONReply(v)
}

type commands struct {
	Hook []string `json:"hook"`
	CLI  []string `json:"cli"`
}

// Plugin is the source of a host's plugin.
type Plugin struct {
	// Modules are plugin.mjs and what it imports besides the client. They share one scope, and each import is one line.
	Modules embed.FS
}

// Bundle makes one file of the client and the modules. Only the entry's exports stay: OpenCode calls every export.
func (p Plugin) Bundle(hook []string) []byte {
	folder, program := path.Split(hook[0])
	encoded, _ := json.Marshal(commands{hook, []string{folder + strings.Replace(program, "skillgate-hook", "skillgate", 1)}}) // Strings always encode.
	parts := []string{regexp.MustCompile(commandsLine).ReplaceAllLiteralString(client, "const commands = "+string(encoded)+";")}
	files, _ := p.Modules.ReadDir(".") // Embedded files are always there.
	for _, file := range files {
		if source, _ := p.Modules.ReadFile(file.Name()); file.Name() != entry {
			parts = append(parts, string(source))
		}
	}
	source, _ := p.Modules.ReadFile(entry)
	joined := strings.ReplaceAll(strings.Join(parts, "\n"), "\nexport ", "\n") + "\n" + string(source)
	return []byte(header + regexp.MustCompile(`(?m)^import .* from "\..*\n`).ReplaceAllString(joined, ""))
}

// read gives nil if there is no file.
func read(file string) ([]byte, error) {
	content, err := textfile.ReadBytes(file, maxFileBytes)
	if textfile.IsAbsent(err) {
		return nil, nil
	}
	// Git may have changed the line ends.
	content = bytes.ReplaceAll(textfile.Decode(content), []byte("\r\n"), []byte("\n"))
	if err == nil && !bytes.HasPrefix(content, []byte(header)) {
		return nil, fmt.Errorf("%s was not written by skillgate, and was left as it is", file)
	}
	return content, err
}

// Install writes the plugin, and gives the file if that changed it.
func (p Plugin) Install(file string, hook []string) ([]string, error) {
	present, err := read(file)
	content := p.Bundle(hook)
	if err != nil || bytes.Equal(present, content) {
		return nil, err
	}
	if err := textfile.Replace(file, content, 0o644); err != nil {
		return nil, err
	}
	return []string{file}, nil
}

// Uninstall removes plugins, and gives those that were there.
func Uninstall(files ...string) (removed []string, err error) {
	for _, file := range files {
		present, err := read(file)
		if err == nil && present != nil {
			if err = os.Remove(file); err == nil {
				removed = append(removed, file)
			}
		}
		if err != nil {
			return removed, err
		}
	}
	return removed, nil
}

// Inspect adds a plugin's file to a setup, if it is there.
func (p Plugin) Inspect(setup *hosts.Setup, host, file string, user bool) {
	present, err := read(file)
	if err != nil {
		setup.Problems = append(setup.Problems, hosts.Problem{What: err.Error(), Cure: "Move it away. " + hosts.InitCure(host, user)})
	}
	if present == nil {
		return
	}
	var found commands
	if line := regexp.MustCompile(commandsLine).FindSubmatch(present); line != nil {
		_ = json.Unmarshal(line[1], &found) // An edited line is reported below.
	}
	installed := hosts.Installed{File: file}
	if len(found.Hook) == 0 || !bytes.Equal(present, p.Bundle(found.Hook)) {
		setup.Problems = append(setup.Problems, hosts.Problem{What: file + " was edited, or is from another version.", Cure: hosts.InitCure(host, user)})
	}
	if len(found.Hook) > 0 {
		installed.Command = slices.Concat(found.Hook, []string{host})
	}
	setup.Hooks = append(setup.Hooks, installed)
}
