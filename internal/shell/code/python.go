package code

import "strings"

// maxPythonNesting bounds code inside code: exec strings and f-string fields.
const maxPythonNesting = 4

// maxStarred bounds the "from m import *" that a bare call is put down to.
const maxStarred = 16

type pythonScanner struct {
	usage   *Usage
	tokens  tokens
	aliases map[string]string
	defined map[string]bool
	starred []string
	// constants holds the names that were last set to one string, or to the Path of one.
	constants map[string]string
}

func scanPython(usage *Usage, source string, depth int) {
	s := pythonScanner{usage: usage, tokens: pythonTokens(source, depth), aliases: map[string]string{}, defined: map[string]bool{}, constants: map[string]string{}}
	for i := 0; i < len(s.tokens); i++ {
		switch {
		case s.tokens.is(i, "from") && s.startsStatement(i):
			i = s.fromImport(i + 1)
		case s.tokens.is(i, "import"):
			i = s.imports(i+1, "", true)
		case s.tokens.is(i, "def") || s.tokens.is(i, "class"):
			i++
			s.defined[s.tokens.at(i).value] = true
		}
	}
	for i := 0; i < len(s.tokens); i++ {
		if s.tokens[i].kind != name || s.tokens.is(i, "import") || s.tokens.is(i-1, "def") || s.tokens.is(i-1, "class") {
			continue
		}
		s.noteBinding(i)
		dotted, next := s.dotted(i)
		if s.tokens.is(next, "(") {
			s.call(dotted, s.tokens.is(i-1, "."), next+1, depth)
		}
		i = next - 1
	}
}

func (s *pythonScanner) startsStatement(i int) bool {
	return i == 0 || s.tokens.is(i-1, "\n") || s.tokens.is(i-1, ";") || s.tokens.is(i-1, ":")
}

func (s *pythonScanner) dotted(i int) (string, int) {
	parts := []string{s.tokens.at(i).value}
	for i++; s.tokens.is(i, ".") && s.tokens.at(i+1).kind == name; i += 2 {
		parts = append(parts, s.tokens[i+1].value)
	}
	return strings.Join(parts, "."), i
}

// fromImport reads what follows "from" and gives the index of its last token.
func (s *pythonScanner) fromImport(i int) int {
	relative := s.tokens.is(i, ".")
	for s.tokens.is(i, ".") {
		i++
	}
	module := ""
	if !s.tokens.is(i, "import") {
		module, i = s.dotted(i)
	}
	if !s.tokens.is(i, "import") {
		return i - 1
	}
	if !relative {
		s.imported(module)
	}
	if s.tokens.is(i+1, "*") {
		s.starred = append(s.starred, module)
	}
	return s.imports(i+1, module+".", false)
}

// imports reads "a as b, c" and gives the index of its last token.
func (s *pythonScanner) imports(i int, prefix string, areModules bool) int {
	if s.tokens.is(i, "(") {
		i++
	}
	for s.tokens.at(i).kind == name {
		var dotted string
		dotted, i = s.dotted(i)
		if areModules {
			s.imported(dotted)
		}
		alias := dotted
		if s.tokens.is(i, "as") {
			alias = s.tokens.at(i + 1).value
			i += 2
		}
		s.aliases[alias] = prefix + dotted
		if !s.tokens.is(i, ",") {
			break
		}
		i++
	}
	return i - 1
}

func (s *pythonScanner) imported(module string) {
	if top, _, _ := strings.Cut(module, "."); top != "" {
		s.usage.Imports = append(s.usage.Imports, top)
	}
}

func (s *pythonScanner) call(dotted string, isMethod bool, arguments, depth int) {
	argument := s.tokens.at(arguments)
	head, _, _ := strings.Cut(dotted, ".")
	switch target, aliased := s.aliases[head]; {
	case isMethod:
		dotted = "." + dotted
	case aliased:
		dotted = target + dotted[len(head):]
	case s.defined[strings.TrimPrefix(dotted, "self.")]:
		return
	case head == dotted:
		for _, module := range s.starred[:min(len(s.starred), maxStarred)] {
			s.usage.Calls = append(s.usage.Calls, module+"."+dotted)
		}
	}
	s.usage.Calls = append(s.usage.Calls, dotted)
	s.noteEffect(dotted, arguments)
	if argument.kind != text {
		return
	}
	switch {
	case dotted == "__import__" || strings.HasSuffix(dotted, ".import_module"):
		s.imported(argument.value)
	case (dotted == "exec" || dotted == "eval") && depth < maxPythonNesting:
		scanPython(s.usage, strings.ReplaceAll(argument.value, `\n`, "\n"), depth+1)
	}
}

func pythonTokens(source string, depth int) tokens {
	var out tokens
	brackets := 0
	for i := 0; i < len(source); {
		switch c := source[i]; {
		case c == '#':
			i = endOfLine(source, i)
		case c == '\\':
			i = len(source) - len(strings.TrimLeft(source[i+1:], "\r\n"))
		case c == '"' || c == '\'':
			out, i = pythonString(out, source, i, false, depth)
		case isNameByte(c):
			start := i
			for i < len(source) && isNameByte(source[i]) {
				i++
			}
			word := source[start:i]
			if prefix := strings.ToLower(word); i < len(source) && (source[i] == '"' || source[i] == '\'') && len(word) <= 2 && strings.Trim(prefix, "rbfut") == "" {
				out, i = pythonString(out, source, i, strings.ContainsAny(prefix, "ft"), depth)
			} else {
				out = append(out, token{name, word})
			}
		case c == '\n' || c == '\r':
			if brackets == 0 {
				out = append(out, token{symbol, "\n"})
			}
			i++
		case c <= ' ':
			i++
		default:
			if strings.IndexByte("([{", c) >= 0 {
				brackets++
			} else if strings.IndexByte(")]}", c) >= 0 {
				brackets = max(0, brackets-1)
			}
			out = append(out, token{symbol, source[i : i+1]})
			i++
		}
	}
	return out
}

// pythonString reads the string at i. The fields of a formatted string are code.
func pythonString(out tokens, source string, i int, formatted bool, depth int) (tokens, int) {
	quote := source[i : i+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(source[i:], triple) {
		quote = triple
	}
	content, end := quoted(source, i+len(quote), quote)
	out = append(out, token{text, content})
	if formatted && depth < maxPythonNesting {
		for _, piece := range strings.Split(strings.ReplaceAll(content, "{{", ""), "{")[1:] {
			field, _, _ := strings.Cut(piece, "}")
			out = append(append(out, pythonTokens(field, depth+1)...), token{symbol, ","})
		}
	}
	return out, end
}
