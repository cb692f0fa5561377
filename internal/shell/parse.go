package shell

import (
	"errors"
	"reflect"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxParserFrames is far above what MaxNesting levels need, and far below what overflows the stack.
	maxParserFrames = 20_000
	// The parser is given readBytes at a time, and its depth is looked at after each depthBytes.
	readBytes, depthBytes = 8, 1 << 10
	// blankCost is what a blank may add to the tree, and signCost any other character that is no part of a plain word.
	blankCost, signCost = 150, 600
)

var (
	errTooDeep  = errors.New("nested too deeply")
	errTooLarge = errors.New("too many words")
)

func isPastLimit(err error) bool { return errors.Is(err, errTooDeep) || errors.Is(err, errTooLarge) }

// meteredSource fails once the parser that reads from it has recursed too far, or built too large a tree. Neither could be recovered from later.
type meteredSource struct {
	parser *syntax.Parser
	// literal is the parser's buffer for the text that it is in. Nothing else tells that a sign is only text, as in a here-document.
	literal reflect.Value
	reader  *strings.Reader
	// last is what the parser was given last, and has now been through.
	last         []byte
	cost, budget int
}

func newMeteredSource(source string, budget int) *meteredSource {
	parser := syntax.NewParser()
	return &meteredSource{parser: parser, literal: reflect.ValueOf(parser).Elem().FieldByName("litBs"), reader: strings.NewReader(source), budget: budget}
}

func (s *meteredSource) Read(buffer []byte) (int, error) {
	for _, c := range s.last[:max(0, len(s.last)-s.literal.Len())] {
		switch {
		case c == ' ' || c == '\t':
			s.cost += blankCost
		case !isAlphanumeric(c) && c < 0x80 && c != '_' && c != '.':
			s.cost += signCost
		}
	}
	if s.cost > s.budget {
		return 0, errTooLarge
	}
	var frame [1]uintptr
	if read := int(s.reader.Size()) - s.reader.Len(); read > 0 && read%depthBytes == 0 && runtime.Callers(maxParserFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	count, err := s.reader.Read(buffer[:readBytes])
	s.last = append(s.last[:0], buffer[:count]...)
	return count, err
}

// parse is for text that is no part of a walk, such as a policy's.
func parse(source string) ([]*syntax.Stmt, error) { return new(walker).parse(source) }

func (w *walker) parse(source string) ([]*syntax.Stmt, error) {
	input := newMeteredSource(source, (maxCost-w.spent)/2)
	file, err := input.parser.Parse(input, "")
	switch {
	case errors.Is(err, errTooDeep):
		w.refuse("it nests deeper than %d levels", MaxNesting)
	case errors.Is(err, errTooLarge):
		w.spend(maxCost)
	case err == nil:
		w.spend(input.cost + len(source))
		return file.Stmts, nil
	}
	return nil, err
}

func failsAfter(err error, statement *syntax.Stmt) bool {
	failure, is := errors.AsType[syntax.ParseError](err)
	return is && failure.Pos.Line() > statement.End().Line()
}

// bash walks shell text. A shell runs the lines before a syntax error, so those count; the rest is guessed at.
func (w *walker) bash(source string, at *scope) []*Call {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	at = at.copy()
	at.powerShell = false
	statements, err := w.parse(source)
	if err == nil {
		return (&bashWalker{w, source}).program(statements, at)
	}
	if w.err != nil {
		return nil
	}
	if marked, statements := w.markQualifiers(source, err); statements != nil {
		return (&bashWalker{w, marked}).program(statements, at)
	}
	sound := ""
	if failure, is := errors.AsType[syntax.ParseError](err); is {
		sound = source[:strings.LastIndexByte(source[:min(len(source), int(failure.Pos.Offset()))], '\n')+1]
	}
	if statements, soundErr := w.parse(sound); soundErr == nil {
		obstruct((&bashWalker{w, sound}).program(statements, at), "the text does not parse")
		source = source[len(sound):]
	}
	w.guess(source, err, at)
	return nil
}

var unquoter = strings.NewReplacer(`"`, "", `'`, "")

// guess cuts text that does not parse at the shell's separators and takes each piece for a call.
func (w *walker) guess(source string, cause error, at *scope) {
	if w.result.Unparsed == "" {
		w.result.Unparsed = cause.Error()
	}
	at = at.subshell()
	at.guessed = true
	for piece := range strings.FieldsFuncSeq(source, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		var words []word
		for field := range strings.FieldsSeq(unquoter.Replace(piece)) {
			if !w.spend(wordCost) {
				return
			}
			if len(words) > 0 || !syntax.IsKeyword(field) {
				words = append(words, word{text: w.expandTilde(field, at), dynamic: strings.Contains(field, "$")})
			}
		}
		if len(words) > 0 && !strings.HasPrefix(words[0].text, "#") {
			obstruct(w.run(words, nil, at), "the text does not parse")
		}
	}
}
