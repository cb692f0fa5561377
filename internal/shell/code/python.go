package code

import "strings"

// maxStarred bounds the "from m import *" that a bare call is put down to, and maxDotted the name of a module.
const maxStarred, maxDotted = 16, 256

type pythonScanner struct {
	usage   *Usage
	tokens  tokens
	aliases map[string]string
	defined map[string]bool
	starred []string
}

// readPythonNames finds what the code imports and defines.
func readPythonNames(usage *Usage, code tokens) *pythonScanner {
	s := &pythonScanner{usage: usage, tokens: code, aliases: map[string]string{}, defined: map[string]bool{}}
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
	return s
}

func scanPython(usage *Usage, source string, depth int) {
	s := readPythonNames(usage, tokenize(syntaxes[Python], source).withFields())
	for i := 0; i < len(s.tokens); i++ {
		if s.tokens[i].kind != name || s.tokens.is(i, "import") || s.tokens.is(i-1, "def") || s.tokens.is(i-1, "class") {
			continue
		}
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
	dotted := strings.Join(parts, ".")
	return dotted[:min(len(dotted), maxDotted)], i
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
	case head == dotted && len(s.usage.Calls) < MaxTokens:
		for _, module := range s.starred[:min(len(s.starred), maxStarred)] {
			s.usage.Calls = append(s.usage.Calls, module+"."+dotted)
		}
	}
	s.usage.Calls = append(s.usage.Calls, dotted)
	if argument.kind != text {
		return
	}
	switch {
	case dotted == "__import__" || strings.HasSuffix(dotted, ".import_module"):
		s.imported(argument.value)
	case (dotted == "exec" || dotted == "eval") && depth < maxNesting:
		scanPython(s.usage, argument.value, depth+1)
	}
}
