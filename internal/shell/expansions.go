package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
)

// expansion gives the value of a part that starts with $, ` or <(. An array gives several words.
func (b *bashWalker) expansion(part syntax.WordPart, at *scope) []word {
	if value := b.valueOf(part, at); b.spendOnWords(value...) {
		return value
	}
	return nil
}

func (b *bashWalker) valueOf(part syntax.WordPart, at *scope) []word {
	unknown := word{text: b.sourceOf(part), dynamic: true}
	switch p := part.(type) {
	case *syntax.ParamExp:
		if value, known := b.parameter(p, at); known {
			return value
		}
		b.substitutions(p, at)
	case *syntax.CmdSubst:
		first := len(b.calls)
		unknown.origin = b.substitute(p.Stmts, at)
		b.printedBy = append(b.printedBy, substitution{unknown.text, unknown.origin})
		if folder := printedFolder(b.calls[first:]); folder != "" {
			return []word{{text: folder}}
		}
	case *syntax.ProcSubst:
		unknown.origin = b.substitute(p.Stmts, at)
		unknown.origin.isPipe = true
	default:
		b.substitutions(part, at)
	}
	return []word{unknown}
}

// printedFolder knows the usual ways in which a line names a folder by running a command.
func printedFolder(calls []*Call) string {
	if len(calls) == 0 {
		return ""
	}
	last := calls[len(calls)-1]
	for _, call := range calls[:len(calls)-1] {
		if call.Program != "cd" && printedFolder([]*Call{call}) == "" {
			return ""
		}
	}
	switch {
	case last.Program == "pwd":
		return last.Cwd
	case last.Program == "dirname" && len(last.Operands) == 1 && len(last.Dynamic) == 0:
		return paths.Dir(strings.TrimSuffix(last.Operands[0], "/"))
	case last.Program == "cygpath" && len(last.Dynamic) == 0 && len(last.Args) > 0 && paths.IsAbs(last.Args[len(last.Args)-1]):
		return last.Args[len(last.Args)-1]
	case last.Cwd == "":
	case resolvesPath(last):
		return paths.Real(paths.Join(last.Cwd, last.Operands[0]))
	case last.Text == "git rev-parse --show-toplevel":
		top, _ := paths.FindUp(last.Cwd, ".git")
		return top
	case last.Text == "git rev-parse --git-dir":
		if top, found := paths.FindUp(last.Cwd, ".git"); found {
			return paths.Join(top, ".git")
		}
	}
	return ""
}

func resolvesPath(call *Call) bool {
	flags := slices.DeleteFunc(slices.Clone(call.Flags), func(flag string) bool { return flag == dashes })
	resolves := call.Program == "realpath" && len(flags) == 0 || call.Program == "readlink" && slices.Equal(flags, []string{"-f"})
	return resolves && len(call.Operands) == 1 && len(call.Dynamic) == 0
}

func (b *bashWalker) parameter(p *syntax.ParamExp, at *scope) ([]word, bool) {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		return nil, false
	}
	value, known := at.lookup(p.Param.Value)
	if p.Index != nil {
		index := b.sourceOf(p.Index)
		if position, err := strconv.Atoi(index); err == nil && position >= 0 && position < len(value) {
			value = value[position : position+1]
		} else {
			return value, known && p.Exp == nil && (index == "@" || index == "*")
		}
	}
	if !known || p.Exp == nil {
		return value, known
	}
	// Defaults and trimming, such as ${f%.txt}, are left to the library where every part is plain text.
	current := joinWords(value)
	if current.dynamic || (p.Exp.Word != nil && p.Exp.Word.Lit() == "") {
		return value, current.text != "" && (p.Exp.Op == syntax.DefaultUnsetOrNull || p.Exp.Op == syntax.ErrorUnsetOrNull)
	}
	named := *p
	named.Param = &syntax.Lit{Value: "value"}
	text, err := expand.Literal(&expand.Config{Env: expand.ListEnviron("value=" + current.text)}, &syntax.Word{Parts: []syntax.WordPart{&named}})
	if b.result.fileTexts[current.text] {
		b.noteFileText(text)
	}
	return []word{{text: text}}, err == nil
}

func (s *state) lookup(name string) ([]word, bool) {
	if name == "PWD" {
		return []word{{text: s.cwd}}, s.cwd != ""
	}
	if name == "*" {
		name = positional
	}
	if index, err := strconv.Atoi(name); err == nil && index > 0 {
		arguments, known := s.variables[positional]
		if index > len(arguments) {
			return []word{{}}, known
		}
		return arguments[index-1 : index], known
	}
	value, known := s.variables[name]
	return value, known
}
