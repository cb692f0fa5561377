package mcp

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// Call is what an MCP tool evidently does on this machine.
type Call struct {
	// Tool is the call as a shell, read or write tool.
	Tool event.Tool
	// Dir is where its command runs.
	Dir           string
	Reads, Writes []shell.File
}

// reading is the work on one call.
type reading struct {
	Call
	cwd, home string
	// name holds the words of the tool's own name, and all those of its server's too.
	name, all words
	given     arguments
}

// Read gives nil unless a tool of the kind other is an MCP server's, and names a local file or a command.
func Read(tool *event.Tool, aliases []string, cwd, home string) *Call {
	server, own, isMCP := parts(tool.Name, aliases)
	r := reading{Call: Call{Tool: *tool, Dir: cwd}, cwd: cwd, home: home}
	if !isMCP || tool.Kind != event.KindOther || json.Unmarshal(tool.Input, &r.given) != nil {
		return nil
	}
	r.name = wordsOf(own)
	r.all = slices.Concat(r.name, wordsOf(server))
	if r.all.mean("remote") || r.given.isSet("elsewhere") {
		return nil
	}
	verb := r.name.first(verbs...)
	// An editor tool takes its verb as an argument.
	if inner := wordsOf(r.given.text("command")).first(verbs...); verb != "run" && inner != "" && len(r.files()) > 0 {
		verb = inner
	}
	if r.readCommand(verb) {
		return &r.Call
	}
	r.readFiles(verb)
	switch {
	case len(r.Writes) > 0:
		r.Tool.Kind = event.KindWrite
	case len(r.Reads) > 0:
		// What part of a file came back is not known, so the read is no evidence.
		r.Tool.Kind, r.Tool.Path, r.Tool.Partial = event.KindRead, r.Reads[0].Path, true
	default:
		return nil
	}
	return &r.Call
}

var verbs = []string{"run", "read", "write", "append", "edit", "delete", "trash", "move", "copy", "mkdir"}

// locate gives an absolute path; "" for none, or for an address.
func (r *reading) locate(text string) string {
	if strings.HasPrefix(text, "file://") {
		address, err := url.Parse(text)
		if err != nil {
			return ""
		}
		text = address.Path
	}
	if text == "" || strings.Contains(text, "://") {
		return ""
	}
	return paths.Expand(r.cwd, r.home, text)
}

// local gives the paths with a meaning that are evidently those of files.
func (r *reading) local(given arguments, meaning string) (files []string) {
	for _, text := range given.texts(meaning) {
		file := r.locate(text)
		isEvident := meaning == "file" || meaning == "output" || r.all.mean("local") || (paths.Exists(file) && !paths.IsDir(file))
		if file != "" && isEvident {
			files = append(files, file)
		}
	}
	return files
}

func (r *reading) files() []string { return r.filesOf(r.given) }

func (r *reading) filesOf(given arguments) []string {
	return slices.Concat(r.local(given, "file"), r.local(given, "path"))
}
