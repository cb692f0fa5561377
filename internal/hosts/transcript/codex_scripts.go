package transcript

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

// codeMode holds what is open of the scripts with which a model calls its tools.
// Where the rollout records the calls that a script made, those count. Otherwise they are read from its text, and their statuses from what it printed.
type codeMode struct {
	scripts         []*script
	recordsCommands bool
	// lastCommand is the last one of a script that printed no status. A poll may yet show that it went on.
	lastCommand *process
	// unfinished are the commands that outlived their scripts.
	unfinished []*call
}

type script struct {
	f         *codexFormat
	id, place string
	// cell is set once it has outlived its call.
	cell  string
	steps []*scriptStep
	// printed is its output so far, without the heads.
	printed string
	// namesStatus says that its text asks for an exit code.
	namesStatus         bool
	isWhole, isRecorded bool
}

// scriptStep is one call that a script spells out.
type scriptStep struct {
	code.ToolCall
	arguments string
	tool      *event.Tool
	// recorded plays the rollout's own record of the call, if there is one.
	recorded func()
	status   *status
}

func (s *scriptStep) isUntold() bool {
	if s.tool.Kind == event.KindShell {
		return s.tool.Command == "" || strings.HasPrefix(s.tool.Command, code.Untold)
	}
	return s.tool.Kind == event.KindWrite && len(s.tool.Changes) == 0
}

func (s *scriptStep) isPartlyTold() bool {
	return s.Name != pollTool && s.tool.Kind != event.KindOther && strings.Contains(s.arguments, code.Untold)
}

func (f *codexFormat) beginScript(id, source string) *script {
	calls, isWhole := code.ToolCalls(source)
	s := &script{f: f, id: id, place: f.place(), namesStatus: strings.Contains(source, "exit_code")}
	s.isWhole = isWhole && (len(calls) > 0 || !usesTools().MatchString(source))
	for _, called := range calls {
		arguments := textIn(called.Argument)
		s.steps = append(s.steps, &scriptStep{ToolCall: called, arguments: arguments, tool: f.tool(called.Name, arguments)})
	}
	f.scripts = append(f.scripts, s)
	return s
}

var usesTools = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\btools\s*(\.\s*\w+\s*\(|\[)`) })

func (f *codexFormat) cell(id string) *script {
	for _, s := range f.scripts {
		if s.cell == id && id != "" {
			return s
		}
	}
	return nil
}

// claim gives a record to the script that made the call, and reports whether the script will play it in its turn.
// That is so for a patch in a rollout that records no commands, which would otherwise come before those.
func (f *codexFormat) claim(tool *event.Tool, play func()) bool {
	if len(f.scripts) == 0 {
		return false
	}
	last := f.scripts[len(f.scripts)-1]
	last.isRecorded = last.isRecorded || tool.Kind == event.KindShell
	for _, s := range slices.Backward(f.scripts) {
		for _, step := range s.steps {
			if step.recorded != nil || step.tool.Kind != tool.Kind || step.tool.Command != tool.Command {
				continue
			}
			step.recorded = play
			if f.recordsCommands {
				step.recorded = func() {}
			}
			return !f.recordsCommands
		}
	}
	return false
}

// stillRunning finds the open call of an earlier script that a record is about.
func (f *codexFormat) stillRunning(tool *event.Tool) *call {
	for _, c := range f.unfinished {
		if !c.ended && tool.Kind == event.KindShell && c.before.Tool.Command == tool.Command {
			return c
		}
	}
	return nil
}

// read takes the output of a script's call, or of a wait for it.
func (s *script) read(output string) {
	head, printed, hasHead := strings.Cut(output, "Output:\n")
	if !hasHead || !strings.HasPrefix(head, "Script ") {
		printed = output
	}
	s.printed += printed + "\n"
	s.cell = between(head, "Script running with cell ID ", "\n")
	if s.cell == "" {
		s.end(strings.HasPrefix(head, "Script completed"))
	}
}

func (f *codexFormat) endScripts() {
	for len(f.scripts) > 0 {
		f.scripts[0].end(false)
	}
	f.giveUpOnLast()
}

func (f *codexFormat) giveUpOnLast() {
	if last := f.lastCommand; last != nil && !last.ended && !f.recordsCommands {
		f.Problems = append(f.Problems, Problem{hiddenStatus, last.before.Place, ""})
		f.advance(last, status{})
	}
	f.lastCommand = nil
}

func (s *script) note(cause Cause) { s.f.Problems = append(s.f.Problems, Problem{cause, s.place, ""}) }

func (s *script) end(isComplete bool) {
	at := slices.Index(s.f.scripts, s)
	if at < 0 {
		return
	}
	s.f.scripts = slices.Delete(s.f.scripts, at, at+1)
	// Such a script never started.
	if strings.HasPrefix(strings.TrimSpace(s.printed), "Script error:\nSyntaxError") && !strings.Contains(s.printed, "JSON") {
		return
	}
	if !s.isWhole && !s.isRecorded {
		s.note(untoldCall)
	}
	s.shareStatuses()
	for i, step := range s.steps {
		// Of a script that failed, the first call was reached, and any that printed a status.
		isSure := step.status != nil || (!step.Perhaps && (isComplete || i == 0))
		hasRecords := s.isRecorded && (step.tool.Kind == event.KindShell || step.tool.Kind == event.KindWrite)
		switch {
		case step.recorded != nil:
			step.recorded()
		case step.Name == pollTool:
			s.poll(step)
		case hasRecords && (!isSure || step.isUntold() || step.isPartlyTold() || step.tool.Kind == event.KindWrite):
		case step.isUntold():
			s.note(untoldCall)
		default:
			s.play(fmt.Sprintf("%s/%d", s.id, i), step, isSure, isComplete)
		}
	}
}

func (s *script) poll(step *scriptStep) {
	in := readCodexArguments(step.arguments)
	s.f.noteTyping(in)
	if step.status != nil {
		s.f.polled(idOf(in.Process), *step.status)
	}
}

func (s *script) play(id string, step *scriptStep, isSure, isComplete bool) {
	f := s.f
	f.giveUpOnLast()
	c := f.askTool(id, step.Name, step.arguments)
	c.before.Place = s.place
	c.before.IsGuess = !isSure || step.isPartlyTold()
	switch {
	case !isSure:
		s.note(mayNotHaveRun)
	case step.isPartlyTold():
		s.note(partlyTold)
	}
	switch {
	case step.tool.Kind != event.KindShell && isSure && isComplete:
		f.finishShowing(c, &event.Result{OK: new(true), Output: s.printed})
	case step.tool.Kind != event.KindShell:
		f.finishShowing(c, &event.Result{})
	case step.status != nil:
		f.advance(&process{call: c}, *step.status)
	case isCodexRefusal(strings.TrimPrefix(strings.TrimSpace(s.printed), "Script error:\n")):
		f.refuse(c)
	default:
		f.start(c)
		f.lastCommand = &process{c, s.printed}
	}
	if !c.ended {
		f.unfinished = append(f.unfinished, c)
	}
}

// shareStatuses gives each command and poll its status, where what was printed leaves no doubt about whose it is.
func (s *script) shareStatuses() {
	var waiting []*scriptStep
	for _, step := range s.steps {
		// A poll of a process that only a run would tell follows the command before it.
		isOwnPoll := step.Name == pollTool && len(waiting) > 0 && strings.Contains(string(readCodexArguments(step.arguments).Process), code.Untold)
		if step.tool.Kind == event.KindShell || (step.Name == pollTool && !isOwnPoll) {
			waiting = append(waiting, step)
		}
	}
	statuses := s.statuses()
	if len(statuses) == 0 {
		return
	}
	last := statuses[len(statuses)-1]
	switch {
	case len(waiting) == 1:
		for _, earlier := range slices.Backward(statuses[:len(statuses)-1]) {
			last.Output = earlier.Output + last.Output
		}
		waiting[0].status = &last
	case len(waiting) == len(statuses):
		for i := range statuses {
			waiting[i].status = &statuses[i]
		}
	case len(waiting) > len(statuses) && waiting[len(statuses)].Perhaps && last.ExitCode != nil && *last.ExitCode != 0:
		// It stopped at the first failure, as `if (result.exit_code === 0)` does.
		for i := range statuses {
			waiting[i].status = &statuses[i]
		}
		s.steps = s.steps[:slices.Index(s.steps, waiting[len(statuses)])]
	}
}

var (
	printedResult = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{[^{}]{0,400}?"(?:exit_code|session_id)":\s*-?\d`)
	})
	printedHead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:Exit code: -?\d+\nWall time|Chunk ID: \w+\nWall time)`)
	})
	printedCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:exit(?:[_ ]?code)?"?\s*[=:]?\s*(-?\d+|undefined))\b`)
	})
)

// statuses finds those that the script printed: as whole results, with Codex's own head, or in words of its own.
func (s *script) statuses() (found []status) {
	if s.namesStatus || strings.Contains(s.printed, `"wall_time_seconds"`) {
		for _, at := range printedResult().FindAllStringIndex(s.printed, -1) {
			var result status
			_ = json.NewDecoder(strings.NewReader(s.printed[at[0]:])).Decode(&result) // One that was cut has no status.
			if string(result.Process) == "null" {
				result.Process = nil
			}
			found = append(found, result)
		}
	}
	if found != nil {
		return found
	}
	rest := s.printed
	for _, at := range slices.Backward(printedHead().FindAllStringIndex(rest, -1)) {
		found = append(found, readStatus(rest[at[0]:]))
		rest = rest[:at[0]]
	}
	slices.Reverse(found)
	if found != nil || !s.namesStatus {
		return found
	}
	for _, match := range printedCode().FindAllStringSubmatch(s.printed, -1) {
		result := status{Output: s.printed}
		_ = json.Unmarshal([]byte(match[1]), &result.ExitCode) // A command that goes on has none.
		found = append(found, result)
	}
	// A command's own output may have such words too.
	if len(found) > len(s.steps) {
		return nil
	}
	return found
}
