package core

import (
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// asEvident gives the request with an MCP call as the shell, read or write tool that it evidently is.
// Its result stays as it came, and takes the kind of its call when the two are paired.
func asEvident(request *Request) *Request {
	e := &request.Event
	if e.Event != event.ToolBefore || e.Tool.Kind != event.KindOther {
		return request
	}
	call := mcp.Read(e.Tool, request.ToolAliases, paths.Real(paths.Clean(e.Cwd)), request.Environment.Variables.Home())
	if call == nil {
		return request
	}
	evident := *request
	evident.mcp = call
	evident.sent = e.Tool
	evident.Event.Tool = &call.Tool
	return &evident
}

// takeKind makes the result of an MCP call one of the kind that the call was judged as.
// The tool's success does not tell its command's status.
func takeKind(in *input.Input, kind event.Kind) {
	in.Tool.Kind = kind
	if kind == event.KindShell {
		in.Result.OK = nil
	}
}

// accesses gives the files that a call reads and writes. A search by name is followed into the folders below only if its kind is watched.
func accesses(in *input.Input, request *Request, watches watched) (reads, writes []shell.File) {
	var searches []shell.Search
	switch t := request.Event.Tool; {
	case t.Kind == event.KindShell:
		reads, writes, searches = in.Shell.Reads, in.Shell.Writes, in.Shell.Searches
	case request.mcp != nil:
		return request.mcp.Reads, request.mcp.Writes
	case t.Kind == event.KindRead:
		globs, showsOnlyNames := mcp.Search(t.Input)
		if showsOnlyNames {
			return nil, nil
		}
		path := paths.Expand(in.Cwd, in.Home, t.Path)
		reads = []shell.File{{Op: shell.OpRead, Path: path, Shown: true}}
		searches = shell.Searches(path, globs)
	case t.Kind == event.KindWrite:
		for i, change := range t.Changes {
			file := shell.File{Seq: i, Op: shell.OpWrite, Path: paths.Expand(in.Cwd, in.Home, change.Path)}
			if change.Delete {
				file.Op = shell.OpDelete
			}
			writes = append(writes, file)
		}
	}
	for _, search := range searches {
		reads = append(reads[:len(reads):len(reads)], search.Reads(watches.reads)...)
		if watches.writes {
			writes = append(writes[:len(writes):len(writes)], search.Deletes()...)
		}
	}
	return reads, writes
}

// watched says whether a rule or a sub-agent's profile may be about a file that is read, and a rule about one that is written.
type watched struct{ reads, writes bool }

func (d *decision) watched() watched {
	found := watched{reads: d.in.Agent != nil}
	for _, layer := range d.inForce {
		found.reads = found.reads || len(layer.Policy.Index.Reads) > 0
		found.writes = found.writes || len(layer.Policy.Index.Writes) > 0
	}
	return found
}
