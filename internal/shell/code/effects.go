package code

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

func (r *reader) isScript() bool { return r.Script != "" }

// locate gives the absolute path that a value names; "" if that is not known.
func (r *reader) locate(file value) string {
	if !file.isKnownText() || (r.cwd == "" && !paths.IsAbs(file.text) && !strings.HasPrefix(file.text, "~/")) {
		return ""
	}
	return paths.Expand(r.cwd, r.Home, file.text)
}

// isWorthNoting leaves out scratch files, and of a script the files that only a run would tell.
func (r *reader) isWorthNoting(file value) bool {
	if r.isScript() {
		return r.locate(file) != ""
	}
	return file.isText() && !file.scratch && strings.Trim(strings.ReplaceAll(file.text, Untold, ""), "/") != ""
}

func (r *reader) onFile(verb Verb, file value, written *string) {
	if file.kind == eachItem {
		for _, item := range file.items {
			item.items = nil
			r.onFile(verb, item, written)
		}
	}
	if file.text != "" && r.isWorthNoting(file) {
		r.Do(Effect{Verb: verb, Words: []string{file.text}, Dir: r.cwd, Text: written, Perhaps: r.perhaps})
	}
}

func (v value) knownText() *string {
	if !v.isKnownText() {
		return nil
	}
	return &v.text
}

// run notes a command. Where its program or sub-command is unknown it ends there, since it could be anything.
func (r *reader) run(does action, given arguments) {
	parts := given.items
	switch {
	case does == "line":
		parts = []value{given.either(0, "args", "cmd", "command")}
	case does == "exec":
		parts = parts[min(1, len(parts)):]
	case given.at(1).kind == list:
		parts = parts[:2]
	default:
		if more, has := given.option("args", "cmd"); has {
			parts = append(slices.Clone(parts), more)
		}
	}
	effect := Effect{Verb: Run, Dir: r.cwd, Perhaps: r.perhaps}
	dir, isElsewhere := given.option("cwd", "chdir")
	if isElsewhere && dir.text != "None" {
		effect.Dir = r.locate(dir)
	}
	isScratch := dir.scratch
	for _, part := range flatten(parts) {
		isScratch = isScratch || part.scratch
		effect.Words = append(effect.Words, part.spelled())
	}
	if len(effect.Words) == 0 || (isScratch && r.isScript()) {
		return
	}
	if len(effect.Words) > 1 && strings.Contains(effect.Words[1], Untold) {
		effect.Words = effect.Words[:1]
	}
	if len(effect.Words) == 1 {
		effect.Verb = RunLine
		effect.Words[0] = toldPart(effect.Words[0])
	}
	if effect.Words[0] == "" || (effect.Verb == Run && strings.HasSuffix(effect.Words[0], Untold)) {
		return
	}
	input, _ := given.option("input", "stdin_data")
	effect.Text = input.knownText()
	effect.Perhaps = effect.Perhaps || (r.isScript() && effect.Dir == "")
	r.Do(effect)
}

// toldPart cuts a line whose first or second word is unknown.
func toldPart(line string) string {
	before, _, isUntold := strings.Cut(line, Untold)
	fields := strings.Fields(before + ".")
	if isUntold && len(fields) <= 2 {
		return strings.Join(fields[:len(fields)-1], " ")
	}
	return line
}

// flatten takes the items out of lists, and leaves options out.
func flatten(values []value) (flat []value) {
	for _, each := range values {
		switch each.kind {
		case list:
			flat = append(flat, each.items[:min(len(each.items), max(0, maxFlat-len(flat)))]...)
		case options:
		default:
			flat = append(flat, each)
		}
	}
	return flat
}

// read gives a file's text. Only inline code gets it, since a script may well load large data.
func (r *reader) read(file value) value {
	if file.kind == sinkFile {
		return value{}
	}
	if file.kind == sourceFile {
		file.kind = plainText
	} else {
		r.onFile(Read, file, nil)
	}
	path := r.locate(file)
	if path == "" || r.isScript() {
		return value{}
	}
	content, isKnown := r.Content(path)
	if !isKnown {
		return value{}
	}
	if r.indents {
		content = strings.ReplaceAll(content, "\r\n", "\n") // As Python does.
	}
	return textOf(content)
}

func (r *reader) write(does action, given arguments) {
	verb, written := Write, given.either(1, "data").knownText()
	mode, _ := given.option("mode", "flag")
	appends, _ := given.option("append")
	if does == "append" || strings.HasPrefix(mode.text, "a") || appends.isTrue() {
		verb = Append
	}
	encoding := given.either(2, "encoding")
	switch {
	case listed("base64 hex", encoding.text):
		written = nil
	case does == "touch":
		verb, written = Append, new("")
	case does == "truncate", verb == Append && r.repeats:
		written = nil
	}
	for _, file := range flatten([]value{given.path()}) {
		r.onFile(verb, file, written)
	}
}

func (r *reader) remove(does action, given arguments) {
	verb := Delete
	if recursive, _ := given.option("recursive"); does == "deletetree" || recursive.isTrue() {
		verb = DeleteTree
	}
	files := []value{given.path()}
	if does != "delete" {
		files = given.items
	}
	for _, file := range flatten(files) {
		r.onFile(verb, file, nil)
	}
}

// transfers gives the command that does the same with a source and a destination.
var transfers = map[action][]string{"copy": {"cp", "--"}, "copytree": {"cp", "-rT", "--"}, "move": {"mv", "--"}}

func (r *reader) transfer(does action, given arguments) {
	from, to := given.path(), given.either(1, "dst", "to")
	switch {
	case r.isWorthNoting(from) && r.isWorthNoting(to):
		r.Do(Effect{Verb: Run, Words: slices.Concat(transfers[does], []string{from.text, to.text}), Dir: r.cwd, Perhaps: r.perhaps})
	case does == "move":
		r.onFile(Delete, from, nil)
		r.onFile(Write, to, nil)
	default:
		r.onFile(Read, from, nil)
		r.onFile(Write, to, nil)
	}
}

func (r *reader) open(does action, given arguments) value {
	file, mode := given.path(), given.either(1, "mode", "flags")
	if !mode.isText() && does == "create" {
		mode = textOf("w")
	}
	if !file.isText() {
		return value{}
	}
	letters, _, _ := strings.Cut(mode.spelled(), ":")
	opened := value{kind: sinkFile, text: file.text, scratch: file.scratch}
	switch {
	case !mode.isKnownText() || !strings.ContainsAny(letters, "wax+"):
		r.onFile(Read, file, nil)
		opened.kind = sourceFile
	case strings.Contains(letters, "r"):
		r.onFile(Read, file, nil)
		r.onFile(Append, file, nil)
	case strings.Contains(letters, "a"):
		r.onFile(Append, file, new(""))
	default:
		r.onFile(Write, file, new(""))
	}
	return opened
}

// put adds to an open file, which is the first argument or Python's file=.
func (r *reader) put(does action, given arguments) {
	file, isNamed := given.option("file")
	written := given.items
	if !isNamed && len(written) > 0 {
		file, written = written[0], written[1:]
	}
	if file.kind != sinkFile || len(written) == 0 {
		return
	}
	added := written[0]
	if len(written) > 1 || len(given.named) > 1 || does == "printf" {
		added = value{}
	}
	if does == "say" || (does == "putline" && !strings.HasSuffix(added.text, "\n")) {
		added = concat(added, textOf("\n"))
	}
	r.extend(file, added)
}

func (r *reader) extend(file, added value) {
	if r.repeats {
		added = value{}
	}
	file.kind = plainText
	r.onFile(Extend, file, added.knownText())
}

// giveAway notes that an unknown call may write anything to the open files that it gets.
func (r *reader) giveAway(given arguments) {
	stream, _ := given.option("file", "fp", "stream", "stdout", "stderr")
	for _, each := range append(flatten(given.items), stream) {
		if each.kind == sinkFile {
			r.extend(each, value{})
		}
	}
}
