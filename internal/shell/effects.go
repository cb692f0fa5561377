package shell

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

// maxEffects bounds what is followed of one line's code, so that a large script never brings the line to a limit.
const maxEffects = 2000

// runProgramText notes what code uses, and follows the commands and files that it spells out. The origin is the script that holds it.
func (w *walker) runProgramText(language, source, origin string, at *scope) {
	if !code.Fits(language, source) {
		w.refuse("its code has more than %d words and signs; put the data into a file", code.MaxTokens)
		return
	}
	usage := code.Scan(language, source)
	if len(usage.Imports)+len(usage.Calls) > 0 {
		usage.Origin = origin
		w.result.Code = append(w.result.Code, usage)
		w.spendOnInput(&usage)
	}
	program := code.Program{Language: language, Source: source, Cwd: at.cwd, Home: w.home}
	program.Content = func(path string) (string, bool) {
		content, isKnown := w.exactContent(path)
		w.noteFileText(content)
		return content, isKnown
	}
	_, isSpelledOut := w.result.Contents[origin]
	if origin != "" && language != code.Python && !isSpelledOut {
		return
	}
	if origin != "" && language == code.Python {
		program.Script = origin
		for _, argument := range at.variables[positional] {
			if argument.dynamic {
				argument.text = code.Untold
			}
			program.Arguments = append(program.Arguments, argument.text)
		}
	}
	program.Do = func(effect code.Effect) {
		w.effects++
		if w.effects <= maxEffects && w.err == nil {
			w.follow(effect, at)
		}
	}
	first := len(w.calls)
	code.Follow(program)
	obstruct(w.calls[first:], "it runs inside "+language)
}

var accessOfEffect = map[code.Verb]File{
	code.Read: {Op: OpRead}, code.Write: {Op: OpWrite}, code.Append: {Op: OpWrite, Keeps: true},
	code.Delete: {Op: OpDelete}, code.DeleteTree: {Op: OpDelete, Recursive: true},
}

func (w *walker) follow(effect code.Effect, at *scope) {
	inner := at.subshell()
	if effect.Perhaps {
		inner = w.optional(at)
		inner.perhaps = true
	}
	inner.cwd = effect.Dir
	inner.nested = true
	inner.powerShell = false
	inner.stdout = &stream{}
	inner.stdin = stream{unknown: true}
	if effect.Text != nil {
		inner.stdin = stream{text: *effect.Text}
	}
	var words []word
	for _, text := range effect.Words {
		// The outer shell's unknown variables keep their $ in the code.
		words = append(words, word{text: w.expandTilde(text, inner), dynamic: strings.Contains(text, "$")})
	}
	switch effect.Verb {
	case code.RunLine:
		w.bash(effect.Words[0], inner)
	case code.Run:
		w.run(words, nil, inner)
	case code.Extend:
		files := w.locate(words[0], inner)
		w.unsettle(File{Op: OpWrite, Path: files[0].Path, Dynamic: files[0].Dynamic, Keeps: true})
		w.store(files, inner.stdin, true)
	default:
		access := accessOfEffect[effect.Verb]
		access.Seq = w.seq
		files := w.record(words[0], access, inner)
		if access.Op == OpWrite {
			w.store(files, inner.stdin, access.Keeps)
		}
	}
}

// readsScripts reports whether anything is learnt from a script file in a language.
func readsScripts(language string) bool {
	return slices.Contains([]string{"", languageShell, languagePowerShell, languageCmd, code.Python, code.R}, language)
}
