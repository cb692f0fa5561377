package core

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/git/checkout"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

// sketch is the part of the input that needs neither the store nor the project.
func sketch(request *Request) *input.Input {
	e, variables := &request.Event, request.Environment.Variables
	in := &input.Input{
		Event: e.Event, Session: e.Session, Time: e.Time.UnixMilli(), Host: request.Environment.Host, Cwd: paths.Clean(e.Cwd),
		Agent: e.Agent, Control: request.Control, Settings: variables.Options(),
		Layers: []input.Layer{}, Facts: []input.Fact{},
		Evidence: input.Evidence{Session: input.Document{}, Agent: input.Document{}, Call: input.Document{}},
	}
	in.Settings.Witness = request.Environment.Witness
	if home := variables.Home(); home != "" {
		in.Home = paths.Clean(home)
	}
	switch {
	case e.Event == event.Prompt:
		in.Source, in.Loaded = e.Source, e.Loaded
		if in.Source == "" {
			in.Source = event.SourceUser
		}
	case e.Tool != nil && (e.Event == event.ToolBefore || e.Event == event.ToolAfter):
		describeTool(in, request)
	}
	return in
}

// describeTool takes the digest from the tool as it was sent, so that its result has the same.
func describeTool(in *input.Input, request *Request) {
	e := &request.Event
	t, sent := e.Tool, cmp.Or(request.sent, e.Tool)
	in.Tool = &input.Tool{
		Kind: t.Kind, Name: t.Name, Aliases: mcp.Aliases(t.Name, request.ToolAliases), Digest: toolDigest(sent), Command: t.Command, Dialect: t.Dialect,
		Background: t.Background, Partial: t.Partial, Skill: t.Skill, Type: t.Type,
	}
	in.Call = e.Call
	if in.Call == "" {
		in.Call = in.Tool.Digest
	}
	if e.Event == event.ToolAfter {
		in.Result = &input.Result{}
		if e.Result != nil {
			in.Result = &input.Result{OK: e.Result.OK, Truncated: e.Result.Truncated, Unseen: e.Result.Unseen, Runs: describeRuns(e.Result)}
		}
	}
}

// maxRuns keeps a row small. The last runs of a loop are those that count.
const maxRuns = 64

func describeRuns(result *event.Result) (described []input.Run) {
	if result.Runs == nil {
		return nil
	}
	runs := *result.Runs
	for _, run := range runs[max(0, len(runs)-maxRuns):] {
		own := input.Run{Argv: append([]string{}, run.Argv...), Cwd: paths.Real(paths.Clean(run.Cwd)), OK: run.OK}
		if !run.Started.IsZero() {
			own.Started = run.Started.UnixMilli()
		}
		described = append(described, own)
	}
	return described
}

// toolDigest is "" for a result that leaves out the tool's details.
func toolDigest(t *event.Tool) string {
	content := t.Command + t.Path + t.Skill + t.Type + string(t.Input)
	for _, change := range t.Changes {
		content += change.Path + "\n"
	}
	if content == "" {
		return ""
	}
	// A command may be very large, so it is not copied.
	sum := sha256.New()
	buffered := bufio.NewWriterSize(sum, 512)
	_, _ = buffered.WriteString(t.Name + "\n") // A hash takes all that it is given.
	_, _ = buffered.WriteString(content)
	_ = buffered.Flush()
	return hex.EncodeToString(sum.Sum(nil))
}

func analyse(in *input.Input, request *Request) (err error) {
	e := &request.Event
	in.Cwd = paths.Real(in.Cwd)
	if in.Home != "" {
		in.Home = paths.Real(in.Home)
	}
	if e.Event == event.ToolBefore && e.Tool.Kind == event.KindShell {
		in.Shell, err = shell.Analyze(shellRequest(in, request))
	}
	return err
}

func shellRequest(in *input.Input, request *Request) shell.Request {
	cwd := in.Cwd
	if request.mcp != nil {
		cwd = request.mcp.Dir
	}
	return shell.Request{Command: in.Tool.Command, Dialect: in.Tool.Dialect, Cwd: cwd, Home: in.Home, Variables: request.Environment.Variables}
}

// followTasks analyses a line again with its recipes, if a rule looks into them.
func (d *decision) followTasks() {
	isWanted := false
	for _, layer := range d.inForce {
		isWanted = isWanted || layer.Policy.Index.Follows
	}
	if !isWanted || d.in.Shell == nil || !d.in.Shell.HasTasks {
		return
	}
	request := shellRequest(d.in, d.request)
	request.Follow = true
	// Recipes that are past the limits, as those of a large build are, stay as unseen as a compiled program.
	if analysis, err := shell.Analyze(request); err == nil {
		d.in.Shell = analysis
	}
}

// locateFiles places a call's files and folders in the project's checkouts.
func locateFiles(in *input.Input, request *Request, watches watched) {
	finder := checkout.NewFinder(in.Root)
	in.Reads, in.Writes, in.Checkouts = nil, nil, map[string]string{}
	noteCheckout := func(dir string) {
		if dir != in.Root && dir != "" {
			if found := finder.Of(paths.Real(dir)); found != in.Root {
				in.Checkouts[dir] = found
			}
		}
	}
	noteCheckout(in.Cwd)
	if in.Event != event.ToolBefore {
		return
	}
	reads, writes := accesses(in, request, watches)
	locateAll := func(files []shell.File) (located []input.File) {
		for _, file := range files {
			located = append(located, locate(file, finder))
		}
		return located
	}
	in.Reads, in.Writes = locateAll(reads), locateAll(writes)
	if in.Shell == nil {
		return
	}
	followed := in.Shell.Followed
	if len(followed.Calls) > 0 {
		in.Followed = &input.Followed{Calls: followed.Calls, Reads: locateAll(followed.Reads), Writes: locateAll(followed.Writes)}
	}
	for _, call := range slices.Concat(in.Shell.Calls, in.Shell.Wrappers, followed.Calls) {
		noteCheckout(call.Cwd)
	}
}

func locate(access shell.File, finder *checkout.Finder) input.File {
	file := input.File{File: access, Real: access.Path}
	if !paths.IsAbs(file.Path) {
		return file
	}
	stat := os.Stat
	if takesAway := access.Op == shell.OpDelete || access.Op == shell.OpMove || access.Op == shell.OpTrash; takesAway {
		// Removing a link leaves its target alone.
		file.Real, stat = paths.RealEntry(file.Path), os.Lstat
	} else {
		file.Real = paths.Real(file.Path)
	}
	if info, err := stat(file.Real); err == nil {
		file.Exists, file.IsDir = true, info.IsDir()
	}
	relative := func(p string) (rel, found string) {
		dir := p
		if !file.IsDir {
			dir = paths.Dir(p)
		}
		found = finder.Of(dir)
		if found != "" {
			rel, _ = paths.Rel(found, p)
		}
		return rel, found
	}
	file.Rel, _ = relative(file.Path)
	file.RealRel, file.Checkout = relative(file.Real)
	return file
}

// mustEncode is for the package's own types, which always encode.
func mustEncode(value any) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
