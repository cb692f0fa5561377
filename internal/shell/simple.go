package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// simple walks assignments followed by words.
func (b *bashWalker) simple(c *syntax.CallExpr, at *scope) []*Call {
	first := len(b.calls)
	words := b.words(c.Args, at)
	if len(words) == 0 {
		for _, assign := range c.Assigns {
			b.assign(assign, at)
		}
		// Its status is that of its last substitution.
		if len(b.calls) > first {
			b.mayFail(nil, at)
			return b.captured(c.Assigns)
		}
		return nil
	}
	var env []assignment
	for _, assign := range c.Assigns {
		env = append(env, assignment{assign.Name.Value, b.joined(assign.Value, at)})
		b.noteValue(env[len(env)-1].value, at)
	}
	f := at.functions[words[0].text]
	if f == nil {
		return b.run(words, env, at)
	}
	b.mayFail(nil, at)
	if f.entered || !b.callFunction(f, words[1:], env, at) {
		at.alter("the function " + words[0].text)
		return b.run(words, env, at)
	}
	return nil
}

// callFunction reports whether it has walked the body.
func (w *walker) callFunction(f *function, arguments []word, env []assignment, at *scope) bool {
	defer at.lend(env)()
	defer at.lendArguments(arguments)()
	return w.callRepeatedly(f, at)
}

// lendArguments sets $1 and so on. It gives the function that takes them back.
func (s *state) lendArguments(arguments []word) func() {
	outer, known := s.variables[positional]
	s.set(positional, arguments...)
	return func() {
		if s.set(positional, outer...); !known {
			s.forget(positional)
		}
	}
}

// captured gives the calls that "out=$(check)" implies. One that only prints keeps its obstacle, which tells that its output is put to use.
func (b *bashWalker) captured(assigns []*syntax.Assign) []*Call {
	if len(assigns) == 0 {
		return nil
	}
	if _, is := onlyPart(assigns[len(assigns)-1].Value).(*syntax.CmdSubst); !is {
		return nil
	}
	return slices.DeleteFunc(b.substituted, func(call *Call) bool { return !call.MayWrite && (call.run == nil || call.run.Kinds == nil) })
}

// onlyPart gives nil unless a word has one part, in double quotes or not.
func onlyPart(w *syntax.Word) syntax.WordPart {
	if w == nil || len(w.Parts) != 1 {
		return nil
	}
	if quoted, is := w.Parts[0].(*syntax.DblQuoted); is {
		return onlyPart(&syntax.Word{Parts: quoted.Parts})
	}
	return w.Parts[0]
}

func (b *bashWalker) assign(assign *syntax.Assign, at *scope) {
	name := assign.Name.Value
	at.assigned(name)
	var value []word
	if assign.Array != nil {
		for _, element := range assign.Array.Elems {
			value = append(value, b.words([]*syntax.Word{element.Value}, at)...)
		}
	} else {
		value = []word{b.joined(assign.Value, at)}
		value[0].status = b.statusOf(assign.Value, at)
	}
	for _, each := range value {
		b.noteValue(each, at)
	}
	old, known := at.variables[name]
	switch {
	case assign.Index != nil, assign.Append && !known:
		at.forget(name)
	case !assign.Append:
		at.set(name, value...)
	case assign.Array == nil && len(old) == 1:
		at.set(name, word{text: old[0].text + value[0].text, dynamic: old[0].dynamic || value[0].dynamic})
	default:
		at.set(name, slices.Concat(old, value)...)
	}
	if value := at.variables[name]; len(value) > maxFields || (len(value) > 0 && len(value[0].text) > maxVariableBytes) {
		at.forget(name)
	}
	if at.exportsAll || at.isInEnvironment(name) {
		at.share(name)
	}
}

// maxVariableBytes keeps a few doubling assignments from filling the memory.
const maxVariableBytes = 64 << 10

func (b *bashWalker) declare(c *syntax.DeclClause, at *scope) {
	isPlainExport := c.Variant.Value == "export" && !slices.ContainsFunc(c.Args, func(a *syntax.Assign) bool { return a.Name == nil })
	if c.Variant.Value != "local" && !isPlainExport {
		at.alterEnvironment(c.Variant.Value)
	}
	isExport, isUndone := c.Variant.Value == "export", false
	for _, assign := range c.Args {
		switch {
		case assign.Name != nil && !assign.Naked:
			b.assign(assign, at)
		case assign.Value != nil:
			given := b.joined(assign.Value, at)
			name, value, isAssignment := strings.Cut(given.text, "=")
			at.forget(name)
			b.noteValue(word{text: value, dynamic: given.dynamic}, at)
			isExport = isExport || strings.HasPrefix(name, "-") && strings.Contains(name, "x")
			isUndone = isUndone || name == "-n" || name == "+x"
			if isExport && isAssignment {
				at.putInEnvironment(name, word{text: value, dynamic: given.dynamic})
			}
		}
		if assign.Name != nil && isUndone {
			at.takeFromEnvironment(assign.Name.Value)
		} else if assign.Name != nil && isExport {
			at.share(assign.Name.Value)
		}
		if isPlainExport {
			at.exportAsItIs(assign.Name.Value)
		}
	}
}

func (s *state) exportAsItIs(name string) {
	if value := s.variables[name]; len(value) == 1 {
		s.export(name + "=" + value[0].text)
		return
	}
	s.export(name)
}

// redirect records the files of a statement's redirects. It gives the statement's scope, and a function to call after it.
func (b *bashWalker) redirect(redirects []*syntax.Redirect, at *scope) (*scope, func()) {
	if len(redirects) == 0 {
		return at, func() {}
	}
	inner := at.copy()
	finish := func() {}
	for _, r := range redirects {
		descriptor := ""
		if r.N != nil {
			descriptor = r.N.Value
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			inner.stdin = b.hereDocument(r, at)
		case syntax.WordHdoc:
			given := b.joined(r.Word, at)
			inner.stdin = stream{text: given.text + "\n", hasRunTimeParts: given.dynamic}
		case syntax.DplIn:
		case syntax.RdrIn:
			for _, source := range b.words([]*syntax.Word{r.Word}, at) {
				inner.stdin = b.readInto(source, File{Seq: b.nextSeq()}, at)
			}
		default:
			target := b.joined(r.Word, at)
			if r.Op == syntax.DplOut && strings.Trim(target.text, "0123456789-") == "" {
				continue
			}
			if write := b.redirectOutput(target, r.Op == syntax.AppOut || r.Op == syntax.AppAll, at); descriptor == "" || descriptor == "1" {
				inner.stdout = &stream{}
				finish = func() { write(inner.stdout) }
			}
		}
	}
	return inner, finish
}

func (b *bashWalker) hereDocument(r *syntax.Redirect, at *scope) (document stream) {
	if r.Hdoc == nil {
		return document
	}
	isLiteral := strings.ContainsAny(b.sourceOf(r.Word), `'"\`)
	var text strings.Builder
	for _, part := range r.Hdoc.Parts {
		switch lit, is := part.(*syntax.Lit); {
		case is && isLiteral:
			text.WriteString(lit.Value)
		case is:
			text.WriteString(unescape(lit.Value, "$`\\"))
		default:
			value := joinWords(b.expansion(part, at))
			document.hasRunTimeParts = document.hasRunTimeParts || value.dynamic
			text.WriteString(value.text)
		}
	}
	document.text = text.String()
	if r.Op != syntax.DashHdoc {
		return document
	}
	var untabbed strings.Builder
	for line := range strings.Lines(text.String()) {
		untabbed.WriteString(strings.TrimLeft(line, "\t"))
	}
	document.text = untabbed.String()
	return document
}
