package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParserFrames is far above what MaxNesting levels need, and far below what overflows the stack.
const maxParserFrames = 20_000

var errTooDeep = errors.New("nested too deeply")

// shallowReader fails once the parser that reads from it has recursed too far: a stack overflow cannot be recovered.
type shallowReader struct{ io.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxParserFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(buffer)
}

func parse(source string) ([]*syntax.Stmt, error) {
	file, err := syntax.NewParser().Parse(shallowReader{strings.NewReader(source)}, "")
	if err != nil {
		return nil, err
	}
	return file.Stmts, nil
}

// bash walks shell text. A shell runs the lines before a syntax error, so those count; the rest is guessed at.
func (w *walker) bash(source string, at *scope) []*Call {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	at = at.copy()
	at.powerShell = false
	statements, err := parse(source)
	if err == nil {
		return (&bashWalker{w, source}).program(statements, at)
	}
	if errors.Is(err, errTooDeep) {
		w.refuse("it nests deeper than %d levels", MaxNesting)
		return nil
	}
	if marked, statements := markQualifiers(source, err); statements != nil {
		return (&bashWalker{w, marked}).program(statements, at)
	}
	sound := ""
	if failure, is := errors.AsType[syntax.ParseError](err); is {
		sound = source[:strings.LastIndexByte(source[:min(len(source), int(failure.Pos.Offset()))], '\n')+1]
	}
	if statements, soundErr := parse(sound); soundErr == nil {
		obstruct((&bashWalker{w, sound}).program(statements, at), "the text does not parse")
		source = source[len(sound):]
	}
	w.guess(source, err, at)
	return nil
}

// guess cuts text that does not parse at the shell's separators and takes each piece for a call.
func (w *walker) guess(source string, cause error, at *scope) {
	if w.result.Unparsed == "" {
		w.result.Unparsed = cause.Error()
	}
	at = at.subshell()
	at.guessed = true
	for piece := range strings.FieldsFuncSeq(source, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		var words []word
		for field := range strings.FieldsSeq(strings.NewReplacer(`"`, "", `'`, "").Replace(piece)) {
			if len(words) > 0 || !syntax.IsKeyword(field) {
				words = append(words, word{text: w.expandTilde(field, at), dynamic: strings.Contains(field, "$")})
			}
		}
		if len(words) > 0 && !strings.HasPrefix(words[0].text, "#") {
			obstruct(w.run(words, nil, at), "the text does not parse")
		}
	}
}
