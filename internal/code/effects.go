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

// Effect is a call whose command or path is a literal.
type Effect struct {
	Verb  Verb
	Words []string
}

var pythonVerbs = map[string]Verb{
	"os.system": RunLine, "os.popen": RunLine, "subprocess.run": RunLine, "subprocess.call": RunLine, "subprocess.Popen": RunLine,
	"subprocess.check_call": RunLine, "subprocess.check_output": RunLine, "subprocess.getoutput": RunLine,
	"open": Read, "io.open": Read, "os.remove": Delete, "os.unlink": Delete, "shutil.rmtree": DeleteTree,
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
	literal, next := s.literal(i)
	switch {
	case literal == "":
	case called == "pathlib.Path" && t.is(next+1, "."):
		s.usage.note(pathMethods[t.at(next+2).value], literal)
	case verb == Read && t.is(next, ","):
		if t.is(next+1, "mode") {
			next += 2
		}
		if mode := t.at(next + 1); mode.kind == text && strings.ContainsAny(mode.value, "wax+") {
			verb = Write
		}
		fallthrough
	default:
		s.usage.note(verb, literal)
	}
}

// literal gives an argument that is one string, also inside expanduser(), and the index after it.
func (s *pythonScanner) literal(i int) (string, int) {
	end := i + 1
	if s.tokens.at(i).kind == name {
		called, open := s.dotted(i)
		if !strings.HasSuffix(called, "expanduser") || !s.tokens.is(open, "(") {
			return "", i
		}
		i, end = open+1, open+3
	}
	if s.tokens.at(i).kind != text || (!s.tokens.is(end, ",") && !s.tokens.is(end, ")")) {
		return "", i
	}
	return unescaper.Replace(s.tokens[i].value), end
}

// texts reads strings with commas between them, up to the first thing that is none.
func (t tokens) texts(i int) (texts []string) {
	for ; t.at(i).kind == text; i += 2 {
		if texts = append(texts, unescaper.Replace(t[i].value)); !t.is(i+1, ",") {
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
