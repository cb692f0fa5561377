package shell

import (
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

// Unread is the rest of a script, which was not analysed.
type Unread struct {
	// Seq is that of the call that runs the script.
	Seq    int    `json:"seq"`
	Script string `json:"script"`
	// Line is the first that was not read.
	Line int `json:"line"`
	// AfterExit says that the script ends before that line, as an installer does before its archive. Otherwise the rest is too large, or binary.
	AfterExit bool `json:"afterExit,omitempty"`
}

// scriptFile is a script's text. One on disk is read and parsed once, however often the line runs it.
type scriptFile struct {
	text string
	// isCut says that the file goes on, and isOnDisk that the line has not written it.
	isCut, isOnDisk bool
	// isListed says that it is among the analysis's Scripts.
	isListed, wasSourced bool
	parsed               *parsedScript
	repeats
}

// scriptAt gives nil if the text is not known.
func (w *walker) scriptAt(file File) *scriptFile {
	script := w.scriptFiles[file.Path]
	text, isWritten := w.result.Contents[file.Path]
	switch {
	case isWritten && (script == nil || script.text != text):
		script = &scriptFile{text: text}
	case !isWritten && file.Dynamic:
		return nil
	case !isWritten && (script == nil || !script.isOnDisk):
		script = w.readScript(file.Path)
	default:
		return script
	}
	w.scriptFiles[file.Path] = script
	if script != nil {
		w.spend(scriptByteCost * len(script.text))
	}
	return script
}

// scriptByteCost covers the text, its tree's copy of it, and the search for secrets in it.
const scriptByteCost = 4

// readScript gives the whole lines of a file's start, up to the first that is binary.
func (w *walker) readScript(path string) *scriptFile {
	file, _, err := textfile.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	limit := max(0, min(MaxScriptBytes, (scriptCost-w.spent)/scriptByteCost))
	content, err := io.ReadAll(io.LimitReader(textfile.DecodeStream(file), int64(limit)+1))
	if err != nil {
		return nil
	}
	end := slices.Index(content, 0)
	if end < 0 && len(content) <= limit {
		return &scriptFile{text: string(content), isOnDisk: true}
	}
	if end < 0 {
		end = limit
	}
	for end > 0 && content[end-1] != '\n' {
		end--
	}
	return &scriptFile{text: string(content[:end]), isCut: true, isOnDisk: true}
}

// walkScript walks as much of a script as can be read, and notes the rest.
func (w *walker) walkScript(c *invocation, script *scriptFile, language string, at *scope) {
	isShell := language == "" || language == languageShell
	rest := Unread{Seq: c.Seq, Script: at.script}
	switch {
	case !script.isOnDisk:
		w.runSource(language, script.text, at.script, at)
	case isShell:
		rest.Line, rest.AfterExit = w.walkShellScript(script, at)
	case !isAffordable(language, script.text):
		rest.Line = 1
	default:
		w.runSource(language, script.text, at.script, at)
		if script.isCut {
			rest.Line = strings.Count(script.text, "\n") + 1
		}
	}
	if rest.Line == 0 {
		return
	}
	if !rest.AfterExit {
		c.standForUnseen(at)
	}
	if !slices.ContainsFunc(w.result.Unread, func(earlier Unread) bool { return earlier.Script == rest.Script && earlier.Line == rest.Line }) {
		w.result.Unread = append(w.result.Unread, rest)
	}
}

// standForUnseen says that a call does more than the walk shows.
func (c *invocation) standForUnseen(inner *scope) {
	c.MayWrite, c.isWrapper = true, false
	inner.stdout.add(stream{unknown: true})
}

// isAffordable reports whether a whole script that is not the shell's fits the limits.
func isAffordable(language, text string) bool {
	if language == languagePowerShell || language == languageCmd {
		return len(text) <= maxWindowsScriptBytes
	}
	return code.Fits(language, text)
}

const maxWindowsScriptBytes = 1 << 20

// parsedScript is the part of a shell script that runs.
type parsedScript struct {
	source     string
	statements []*syntax.Stmt
	// end is where the statements end, and exits says that the last one ends the script.
	end   int
	exits bool
	// isBroken says that the text is whole and does not parse.
	isBroken bool
}

// walkShellScript gives the first line that it has not walked; 0 if there is none.
func (w *walker) walkShellScript(script *scriptFile, at *scope) (line int, afterExit bool) {
	if script.parsed == nil {
		script.parsed = w.parseScript(script, at)
	}
	parsed := script.parsed
	if parsed.isBroken {
		w.bash(script.text, at)
		return 0, false
	}
	at = at.copy()
	at.powerShell = false
	stop, afterExit := parsed.end, parsed.exits
	(&bashWalker{w, parsed.source}).programWhile(parsed.statements, at, func(next *syntax.Stmt) bool {
		hasRoom := w.spent < scriptCost && len(w.calls) < scriptCalls
		if !hasRoom {
			stop, afterExit = min(stop, int(next.Pos().Offset())), false
		}
		return hasRoom
	})
	if !script.isCut && strings.TrimSpace(parsed.source[stop:]) == "" {
		return 0, false
	}
	// The rest starts on the next line, unless more stands on this one.
	line = strings.Count(parsed.source[:stop], "\n") + 1
	if strings.HasPrefix(parsed.source[stop:], "\n") {
		line++
	}
	return line, afterExit
}

func (w *walker) parseScript(script *scriptFile, at *scope) *parsedScript {
	parsed := &parsedScript{source: strings.ReplaceAll(script.text, "\r\n", "\n")}
	isRedefined := at.functions["exit"] != nil || at.functions["exec"] != nil
	// Half of what is left goes to the tree, and half to its calls.
	input := newMeteredSource(parsed.source, (scriptCost-w.spent)/2)
	var failure error
	input.parser.StmtsSeq(input)(func(statement *syntax.Stmt, err error) bool {
		if statement == nil || parsed.exits {
			failure = err
			return false
		}
		if defined, is := statement.Cmd.(*syntax.FuncDecl); is && defined.Name != nil {
			isRedefined = isRedefined || defined.Name.Value == "exit" || defined.Name.Value == "exec"
		}
		// The parser looks ahead, and may fail on the first byte after an exit.
		parsed.exits = !isRedefined && endsShell(statement, 0) && (err == nil || failsAfter(err, statement))
		if err == nil || parsed.exits {
			parsed.statements = append(parsed.statements, statement)
		}
		failure = err
		return err == nil && !parsed.exits
	})
	w.spent += input.cost
	switch last := len(parsed.statements) - 1; {
	case parsed.exits:
		parsed.end = int(parsed.statements[last].End().Offset())
		sameLine, _, _ := strings.Cut(parsed.source[parsed.end:], "\n")
		parsed.end += len(sameLine)
	case failure == nil:
		parsed.end = len(parsed.source)
	case !script.isCut && !isPastLimit(failure):
		return &parsedScript{isBroken: true}
	case last >= 0:
		// The last statement may have lost its here-document.
		parsed.end = int(parsed.statements[last].Pos().Offset())
		parsed.statements = parsed.statements[:last]
	}
	return parsed
}

// endsShell reports whether the shell cannot get past a statement.
func endsShell(statement *syntax.Stmt, depth int) bool {
	if statement == nil || statement.Background || statement.Coprocess || statement.Disown || len(statement.Redirs) > 0 || depth > MaxNesting {
		return false
	}
	ends := func(inner *syntax.Stmt) bool { return endsShell(inner, depth+1) }
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(c.Args) == 0 {
			return false
		}
		// exec goes on if its words come to nothing.
		isOperand := func(w *syntax.Word) bool { return w.Lit() != "" && w.Lit()[0] != '-' }
		return c.Args[0].Lit() == "exit" || (c.Args[0].Lit() == "exec" && len(c.Args) > 1 && isOperand(c.Args[1]))
	case *syntax.Block:
		return slices.ContainsFunc(c.Stmts, ends)
	case *syntax.IfClause:
		for ; c != nil && slices.ContainsFunc(c.Then, ends); c = c.Else {
			if len(c.Cond) == 0 {
				return true
			}
		}
	}
	return false
}
