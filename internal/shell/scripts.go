package shell

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

const (
	languageShell      = "shell"
	languagePowerShell = "powershell"
	languageCmd        = "cmd"
)

var languageOfExtension = map[string]string{
	".sh": languageShell, ".bash": languageShell, ".zsh": languageShell, ".ps1": languagePowerShell, ".cmd": languageCmd, ".bat": languageCmd,
	".py": code.Python, ".r": code.R,
}

// Programs in these folders are installed software, not the project's scripts.
var systemFolders = []string{"/bin", "/sbin", "/usr", "/opt/homebrew", "/nix", "/snap", "C:/Program Files", "C:/Program Files (x86)", "C:/Windows"}

// interpret walks what a shell or an interpreter runs: inline text, a script, or its input.
func (w *walker) interpret(c *invocation) {
	script, inner := c.byRole[roleScript], c.newShell()
	switch {
	case len(c.byRole[roleCode]) > 0:
		inline := joinWords(c.byRole[roleCode])
		inline.text = strings.Join(texts(c.byRole[roleCode]), "\n")
		w.runText(c, inline, inner)
	case c.has(traitInline) && len(script) > 0:
		inner.set(positional, script[min(2, len(script)):]...)
		w.runText(c, script[0], inner)
	case len(script) == 0 || slices.Contains([]string{"-", "/dev/stdin"}, script[0].text) || slices.Contains(c.traits, traitStdin):
		source := c.at.stdin
		inner.stdin = stream{}
		w.runStream(c, source, inner)
	case script[0].origin != nil && script[0].origin.isPipe:
		w.runStream(c, *script[0].origin, inner)
	default:
		from := c.in
		// A scheduler reads the script where it is submitted, whatever folder the job is to work in.
		if c.has(traitDetaches) {
			from = c.at
		}
		for _, file := range w.record(script[0], File{Seq: c.Seq, Op: OpRead}, from) {
			w.runScript(c, file, w.languageOfScript(c, file), script, inner)
		}
	}
}

func (w *walker) runStream(c *invocation, source stream, inner *scope) {
	c.MayWrite = c.MayWrite || source.unknown
	c.isWrapper = !c.MayWrite && source.text+strings.Join(source.files, "") != ""
	w.runSourceRepeatedly(c, source.text, inner)
	for _, file := range source.files {
		w.runScript(c, File{Path: file}, c.row.language, []word{{text: file}}, inner)
	}
}

// runModule follows python -m. A local module counts as a call of its file, which is how a policy names it.
func (w *walker) runModule(c *invocation) {
	module := c.byRole[roleModule]
	w.runProgramText(code.Python, "import "+module[0].text, "", c.in)
	w.run(module, nil, c.child())
	stem := strings.ReplaceAll(module[0].text, ".", "/")
	for _, name := range []string{stem + ".py", stem + "/__main__.py"} {
		if file := (word{text: name, dynamic: module[0].dynamic}); w.namesFile(file, c.in) {
			w.run(slices.Concat([]word{{text: "python"}, file}, module[1:]), nil, c.newShell())
			return
		}
	}
}

// runExecutable follows a program that is a local script.
func (w *walker) runExecutable(c *invocation) {
	first := w.withExtension(c.words[0], c.in)
	language := languageOfExtension[strings.ToLower(path.Ext(first.text))]
	if first.dynamic || (language == "" && !strings.ContainsAny(first.text, `/\`)) {
		return
	}
	file := w.locate(first, c.in)[0]
	if file.Dynamic || slices.ContainsFunc(systemFolders, func(folder string) bool {
		return isUnder(folder, file.Path) && !isUnder(c.Cwd, file.Path)
	}) {
		return
	}
	head := w.head(file.Path)
	if line, has := strings.CutPrefix(head, "#!"); has {
		language = languageOfShebang(line)
	} else if language == "" && head != "" && !strings.ContainsRune(head, 0) {
		language = languageShell
	}
	if language != "" {
		c.MayWrite = !slices.Contains([]string{languageShell, languagePowerShell, languageCmd}, language)
		w.runScript(c, file, language, c.words, c.newShell())
	}
}

// withExtension finds the script that a shell of Windows runs for a name without an extension.
func (w *walker) withExtension(name word, at *scope) word {
	if !at.powerShell || name.dynamic || path.Ext(path.Base(paths.Slashes(name.text))) != "" {
		return name
	}
	extensions := []string{".cmd", ".bat"}
	if strings.ContainsAny(name.text, `/\`) {
		extensions = []string{".ps1", ".cmd", ".bat"}
	}
	for _, extension := range extensions {
		if script := (word{text: name.text + extension}); w.namesFile(script, at) {
			return script
		}
	}
	return name
}

func isUnder(dir, file string) bool {
	_, inside := paths.Rel(dir, file)
	return inside && dir != "/" && dir != ""
}

func languageOfShebang(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	for field := range strings.FieldsSeq(line) {
		if row := programs().find(programName(field)); row != nil && row.language != "" {
			return row.language
		}
		if field == "uv" {
			return code.Python
		}
	}
	return ""
}

// head gives a file's first bytes, to tell a script from a compiled program.
func (w *walker) head(file string) string {
	const size = 256
	if content, written := w.result.Contents[file]; written {
		return content[:min(size, len(content))]
	}
	opened, _, err := textfile.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	start, _ := io.ReadAll(io.LimitReader(opened, size)) // What could be read will do.
	return string(start)
}

// runScript walks a script file; words are its name and arguments.
func (w *walker) runScript(c *invocation, file File, language string, words []word, inner *scope) {
	_, isSpelledOut := w.result.Contents[file.Path]
	if !isSpelledOut && !readsScripts(language) {
		return
	}
	script := w.scriptAt(file)
	if script == nil || w.entered[file.Path] {
		c.MayWrite, c.isWrapper = true, false
		return
	}
	w.entered[file.Path] = true
	defer delete(w.entered, file.Path)
	inner = inner.copy()
	inner.script, inner.sourced = file.Path, c.has(traitSameShell)
	if inner.sourced && !script.wasSourced {
		w.noteSettings(script.text)
		script.wasSourced = true
	}
	if !inner.sourced {
		inner.set("0", word{text: file.Path})
		inner.set(positional, words[1:]...)
	} else if len(words) > 1 {
		defer inner.lendArguments(words[1:])()
	}
	inner.set("BASH_SOURCE", word{text: file.Path})
	first := len(w.calls)
	w.runRepeatedly(c, &script.repeats, len(script.text), inner, func(at *scope) { w.walkScript(c, script, language, at) })
	if len(w.calls) > first && !script.isListed {
		w.result.Scripts, script.isListed = append(w.result.Scripts, script.text), true
	}
}
