package code

import (
	"strings"
)

// Verb is what an Effect does.
type Verb int

// The things that code does to the world outside it.
const (
	// RunLine has one word of shell text, and Run a program and its arguments. The others have a path.
	RunLine Verb = iota + 1
	Run
	Read
	Write
	Delete
	DeleteTree
)

// Effect is a call whose command or path is a literal, or a name that is set to one.
type Effect struct {
	Verb  Verb
	Words []string
}

var pythonVerbs = map[string]Verb{
	"os.system": RunLine, "os.popen": RunLine, "subprocess.run": RunLine, "subprocess.call": RunLine, "subprocess.Popen": RunLine,
	"subprocess.check_call": RunLine, "subprocess.check_output": RunLine, "subprocess.getoutput": RunLine,
	"open": Read, "io.open": Read, "os.remove": Delete, "os.unlink": Delete, "shutil.rmtree": DeleteTree,
}

// pythonCopies gives the program that does the same with a source and a destination.
var pythonCopies = map[string]string{
	"shutil.copy": "cp", "shutil.copy2": "cp", "shutil.copyfile": "cp", "shutil.move": "mv", "os.rename": "mv", "os.replace": "mv",
}

var pathMethods = map[string]Verb{
	"read_text": Read, "read_bytes": Read, "write_text": Write, "write_bytes": Write, "touch": Write, "unlink": Delete,
}

var unescaper = strings.NewReplacer(`\n`, "\n", `\\`, `\`, `\"`, `"`, `\'`, `'`)

// noteEffect looks at a call whose arguments start at index i.
func (s *pythonScanner) noteEffect(called string, i int) {
	t, verb := s.tokens, pythonVerbs[called]
	s.usage.ChangesFolder = s.usage.ChangesFolder || called == "os.chdir"
	if verb == RunLine && t.is(i, "[") {
		s.usage.note(Run, t.texts(i+1)...)
		return
	}
	if variable, method, _ := strings.Cut(called, "."); s.constants[variable] != "" {
		s.usage.note(s.methodVerb(method, i), s.constants[variable])
		return
	}
	literal, next := s.argument(i)
	switch program := pythonCopies[called]; {
	case literal == "":
	case program != "":
		if destination, _ := s.argument(next + 1); destination != "" {
			s.usage.note(Run, program, "--", literal, destination)
		}
	case called == "pathlib.Path" && t.is(next+1, "."):
		s.usage.note(s.methodVerb(t.at(next+2).value, next+4), literal)
	case verb == Read && t.is(next, ","):
		s.usage.note(t.modeVerb(next+1), literal)
	default:
		s.usage.note(verb, literal)
	}
}

// methodVerb is what a method of a Path does, whose arguments start at index i.
func (s *pythonScanner) methodVerb(method string, i int) Verb {
	if method == "open" {
		return s.tokens.modeVerb(i)
	}
	return pathMethods[method]
}

// modeVerb reads the mode of an open() at index i.
func (t tokens) modeVerb(i int) Verb {
	if t.is(i, "mode") {
		i += 2
	}
	if mode := t.at(i); mode.kind == text && strings.ContainsAny(mode.value, "wax+") {
		return Write
	}
	return Read
}

// noteBinding looks at the name at index i, in case it is being set.
func (s *pythonScanner) noteBinding(i int) {
	t, variable := s.tokens, s.tokens[i].value
	isAssigned := s.startsStatement(i) && t.is(i+1, "=")
	if isAssigned || t.is(i+2, "=") || t.is(i-1, "for") || t.is(i-1, "as") || t.is(i+1, "in") {
		delete(s.constants, variable)
	}
	if !isAssigned {
		return
	}
	if value, next := s.literal(i + 2); next == len(t) || t.is(next, "\n") || t.is(next, ";") {
		s.constants[variable] = value
	}
}

// argument gives an argument that is all one literal, and the index after it.
func (s *pythonScanner) argument(i int) (string, int) {
	if value, next := s.literal(i); s.tokens.is(next, ",") || s.tokens.is(next, ")") {
		return value, next
	}
	return "", i
}

// literal gives a string or a constant, also inside Path() or expanduser(), and the index after it.
func (s *pythonScanner) literal(i int) (string, int) {
	closers := 0
	for ; s.tokens.at(i).kind == name; closers++ {
		called, open := s.dotted(i)
		if !s.tokens.is(open, "(") || (!strings.HasSuffix(called, "expanduser") && strings.TrimPrefix(called, "pathlib.") != "Path") {
			break
		}
		i = open + 1
		if closers == maxPythonNesting {
			return "", i
		}
	}
	value := s.constants[s.tokens.at(i).value]
	if s.tokens.at(i).kind == text {
		value = unescaper.Replace(s.tokens[i].value)
	}
	for i++; closers > 0; i, closers = i+1, closers-1 {
		if !s.tokens.is(i, ")") {
			return "", i
		}
	}
	return value, i
}

// texts reads strings with commas between them, up to the first thing that is none.
func (t tokens) texts(i int) (texts []string) {
	for ; t.at(i).kind == text; i += 2 {
		texts = append(texts, unescaper.Replace(t[i].value))
		if !t.is(i+1, ",") {
			break
		}
	}
	return texts
}

var rVerbs = map[string]Verb{"system": RunLine, "file.remove": Delete, "unlink": Delete}

// noteREffect looks at the call whose name is at index i.
func noteREffect(usage *Usage, t tokens, i int) {
	usage.ChangesFolder = usage.ChangesFolder || t[i].value == "setwd"
	verb := rVerbs[t[i].value]
	if verb == Delete && t.is(i+4, "recursive") && strings.HasPrefix(t.at(i+6).value, "T") {
		verb = DeleteTree
	}
	if t.at(i+2).kind == text {
		usage.note(verb, unescaper.Replace(t[i+2].value))
	}
}

func (u *Usage) note(verb Verb, words ...string) {
	if verb != 0 && len(words) > 0 {
		u.Effects = append(u.Effects, Effect{verb, words})
	}
}
