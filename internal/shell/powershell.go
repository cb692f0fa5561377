package shell

import (
	"slices"
	"strings"
)

var powerShellKeywords = []string{
	"if", "elseif", "else", "foreach", "for", "while", "do", "until", "switch", "try", "catch", "finally", "param", "function", "filter",
	"begin", "process", "end", "throw", "class",
}

// powerShell walks PowerShell text. Beside the tests of a status, only a last statement that is one command, or an && chain, implies anything.
func (w *walker) powerShell(source string, at *scope) (implied []*Call) {
	if !w.enter() {
		return nil
	}
	defer w.leave()
	at = at.copy()
	at.powerShell = true
	reader := powerShellReader{walker: w, source: source, at: at}
	stdin, before := stream{}, ";"
	var reached []*Call
	for reader.position < len(source) && w.err == nil {
		startsStatement := before == ";" || before == "\n"
		if startsStatement {
			if passed, found := reader.statusTest(implied); found {
				obstruct(implied, "another statement follows it")
				reached, implied = append(reached, passed...), nil
				at = at.guardedBy(passed)
				reader.at = at
				w.mayFail(nil, at)
				continue
			}
		}
		first := len(w.calls)
		passedOn := reader.passedOn()
		if before == "|" {
			reader.bindItem(stdin)
		}
		tokens, after := reader.command()
		if len(tokens) == 0 {
			continue
		}
		inner := at.copy()
		switch before {
		case "&&":
			inner = at.guardedBy(implied)
		case "||":
			inner.branch = w.optional(at).branch
			inner.skippable = true
			obstruct(implied, "another statement follows it")
			implied = nil
		case "|":
			inner.stdin = stdin
		default:
			obstruct(implied, "another statement follows it")
			implied = nil
			if !at.nested && !w.mayExit {
				w.fallible = nil
			}
		}
		if after == "|" {
			inner.stdout = &stream{}
		}
		calls := w.powerShellCommand(tokens, inner)
		if startsStatement && passedOn != nil {
			return slices.Concat(reached, passedOn)
		}
		if startsStatement {
			reader.keepCode(tokens)
		}
		reader.noteNative(w.calls[first:], calls, startsStatement)
		if after == "|" {
			stdin = *inner.stdout
		}
		if before == "|" || after == "|" || before == "||" || after == "||" {
			obstruct(calls, "a pipe or || hides its status")
			w.mayFail(nil, at)
		} else {
			implied = append(implied, calls...)
		}
		before = after
	}
	return slices.Concat(reached, implied)
}

func (w *walker) powerShellCommand(tokens []powerShellToken, at *scope) []*Call {
	if target, value := splitAssignment(tokens); len(value) > 0 {
		w.powerShellAssign(target, value, at)
		return nil
	}
	if len(tokens) > 1 && strings.EqualFold(tokens[0].source, "return") {
		tokens = tokens[1:]
		defer at.alter("`return`")
	}
	var words []word
	finish := func() {}
	for i := 0; i < len(tokens); i++ {
		switch operator := strings.TrimLeft(tokens[i].source, "123456*"); {
		case tokens[i].continues && len(words) > 2 && cmdlets()[strings.ToLower(words[0].text)] != nil && strings.HasPrefix(words[len(words)-2].text, "-"):
			// Each item of a parameter's list counts as that parameter given again.
			words = append(words, words[len(words)-2], tokens[i].word)
		case !tokens[i].operator:
			words = append(words, tokens[i].word)
		case (operator == ">" || operator == ">>") && i+1 < len(tokens):
			i++
			write := w.redirectOutput(tokens[i].word, operator == ">>", at)
			at.stdout = &stream{}
			finish = func() { write(at.stdout) }
		}
	}
	defer func() { finish() }()
	first := tokens[0]
	switch {
	case len(words) == 0, slices.Contains(powerShellKeywords, strings.ToLower(first.source)) && at.stdin.isKnown() && at.stdin.text == "":
		return nil
	case first.source == ".":
		words = words[1:]
		defer func(venv string) {
			if at.venv == venv {
				at.alter("dot-sourcing")
			}
		}(at.venv)
	case !first.isOperator("&") && strings.ContainsAny(first.source[:1], `$'"@([{`):
		for _, value := range expressions(tokens[:min(len(words), len(tokens))]) {
			at.stdout.add(stream{text: value.text + "\n", unknown: value.dynamic})
		}
		return nil
	}
	start := len(w.calls)
	calls := w.run(words, nil, at)
	if slices.ContainsFunc(tokens[1:], func(t powerShellToken) bool { return t.isOperator("&") }) {
		obstruct(calls, "it runs in the background")
		w.background(start, at)
		return nil
	}
	return calls
}

// splitAssignment reads $a = …, [type]$a += …, $a, $b = …, a hash table's key = …, and the $a in … of a loop.
func splitAssignment(tokens []powerShellToken) (target string, value []powerShellToken) {
	end := 1
	for end < len(tokens) && tokens[end].continues {
		end++
	}
	if end == len(tokens) {
		return "", nil
	}
	_, name, isVariable := strings.Cut(tokens[0].source, "$")
	operator := strings.ToLower(tokens[end].source)
	if tokens[end].isOperator("=") || (isVariable && slices.Contains([]string{"=", "+=", "??=", "in"}, operator)) {
		return strings.ToLower(name), tokens[end+1:]
	}
	return "", nil
}

func (w *walker) powerShellAssign(name string, value []powerShellToken, at *scope) {
	for _, token := range value {
		if strings.ContainsAny(token.source[:1], `'"@`) || len(value) == 1 {
			w.noteValue(token.word, at)
		}
	}
	if variable, isEnvironment := strings.CutPrefix(name, "env:"); isEnvironment {
		at.export(strings.ToUpper(variable) + "=" + value[0].text)
		at.putInEnvironment(strings.ToUpper(variable), word{text: value[0].text, dynamic: value[0].dynamic || len(value) > 1})
		if strings.EqualFold(value[0].source, "$null") {
			at.takeFromEnvironment(strings.ToUpper(variable))
		}
	} else if name == "lastexitcode" || strings.Contains(name, ":") {
		at.alter("setting $" + name)
	}
	isValue := strings.ContainsAny(value[0].source[:1], `$'"@([`) && (len(value) == 1 || value[1].source == "+")
	if known := expression(value); isValue && len(known.text) <= maxVariableBytes {
		at.set(name, known)
		return
	}
	first := len(w.calls)
	if w.enter() {
		obstruct(w.powerShellCommand(value, at), "its result is assigned")
		w.leave()
	}
	switch path, isPath := pathFrom(w.calls[first:]); {
	case isPath && len(path.text) <= maxPathBytes:
		at.set(name, path)
	case strings.HasPrefix(name, "env:"):
		at.set(name, word{text: "$" + name, dynamic: true})
	default:
		at.forget(name)
	}
}
