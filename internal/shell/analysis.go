// Package shell works out what a command line would do, without running any of it.
// It reads the disk, for globs and local scripts, and changes nothing.
package shell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/shell/code"
)

// The limits of the analysis. Past one, Analyze refuses, but of a script it leaves the rest unread.
const (
	MaxCommandBytes = 16 << 20
	MaxScriptBytes  = 8 << 20
	MaxNesting      = 200
	MaxCalls        = 20_000
)

// ErrLimit marks a command that is too large or too deeply nested to analyse.
var ErrLimit = errors.New("the command is past a limit")

// Request is a command line and the place where it would run.
type Request struct {
	Command string
	// Dialect is "bash" or "", "powershell", or the language of a run-code tool.
	Dialect   string
	Cwd, Home string
	// Variables say where git's configuration is.
	Variables settings.Variables
	// Follow looks into the recipes of task runners.
	Follow bool

	// hides picks the files whose text is taken for unknown.
	hides func(path string) bool
}

// Analysis is what a command line would do.
type Analysis struct {
	// Calls are the programs that run, with their wrappers peeled off, in order.
	Calls []*Call `json:"calls"`
	// Wrappers are the calls that only run other calls, such as sudo or bash -c.
	Wrappers []*Call `json:"wrappers,omitempty"`
	// Code is the Python and R that runs.
	Code []code.Usage `json:"code,omitempty"`
	// Unparsed is the syntax error, if some of the text could only be guessed at.
	Unparsed string `json:"unparsed,omitempty"`
	// Unread lists the scripts of which only the start was analysed.
	Unread []Unread `json:"unread,omitempty"`

	Reads  []File `json:"-"`
	Writes []File `json:"-"`
	// Contents holds what the line leaves in a file, where the line itself spells that out.
	Contents map[string]string `json:"-"`
	// Drafts holds what the line spelled out for a file that it then edits in an unknown way, moves or deletes.
	Drafts map[string]string `json:"-"`
	// Searches read or delete the files that they pick by name. These are not among Reads and Writes, since to list them costs a walk of the disk.
	Searches []Search `json:"-"`
	// HasRunTimeParts marks those of Contents that hold the source of text which only a run would tell.
	HasRunTimeParts map[string]bool `json:"-"`
	// HasTasks says that the line calls a task runner, and Followed is what its recipes do, if the request said to follow them.
	HasTasks bool     `json:"-"`
	Followed Followed `json:"-"`
	// Scripts are the texts of the scripts that hold calls.
	Scripts []string `json:"-"`

	request Request
	// fileTexts are the values and texts of files that may have gone into words.
	fileTexts map[string]bool
	// copied are the files on disk whose text may have gone into Contents.
	copied []string
}

// Followed is what recipes do. Each Seq lies between the Seq and the Last of the line's call that runs the recipe.
type Followed struct {
	// Calls includes the wrappers.
	Calls         []*Call
	Reads, Writes []File
}

// Call is one run of a program. A part of a word that is only known at run time keeps its source text.
type Call struct {
	// Seq orders calls, wrappers and file accesses.
	Seq int `json:"seq"`
	// Program has no folder and no ".exe". It is empty when only known at run time.
	Program string `json:"program"`
	// Family is Program without its version, as python for python3.12, where that differs.
	Family string `json:"family,omitempty"`
	// Aliases are the other names of a command of PowerShell's, in lower case.
	Aliases []string `json:"aliases,omitempty"`
	// Runs is the name of the script that an interpreter is given, as its first operand.
	Runs string   `json:"runs,omitempty"`
	Args []string `json:"args"`
	// Text is the call's words, quoted in one fixed way.
	Text string `json:"text"`
	// Env is the assignments before the call.
	Env []string `json:"env,omitempty"`
	// AfterExport says that an earlier part of the line may have changed its environment.
	AfterExport bool `json:"afterExport,omitempty"`
	// Cwd is empty when only known at run time.
	Cwd string `json:"cwd"`
	// Script is the local script that holds the call.
	Script string `json:"script,omitempty"`

	// Operands are the arguments that are neither options nor their values; sub-commands come first.
	Operands []string `json:"operands,omitempty"`
	// Flags hold every known spelling of each option in effect, with clusters taken apart.
	Flags []string `json:"flags,omitempty"`
	// Values are the options' values.
	Values []string `json:"values,omitempty"`
	// Meaning is left out where it says no more than Operands.
	Meaning *Meaning `json:"meaning,omitempty"`
	// Variables are those that the line gives the call in any way, and Settings what it gives git for this call alone.
	// Each is name=value, or the name alone where only a run would tell.
	Variables []string `json:"variables,omitempty"`
	Settings  []string `json:"settings,omitempty"`
	// Dynamic indexes the operands that are only known at run time.
	Dynamic []int `json:"dynamic,omitempty"`
	// Doubtful indexes the operands that may be the value of an unknown option.
	Doubtful []int `json:"doubtful,omitempty"`

	// MayWrap says that the program is not known to leave its arguments unrun.
	MayWrap bool `json:"mayWrap,omitempty"`
	// MayWrite says that it may write files other than those listed.
	MayWrite bool `json:"mayWrite,omitempty"`
	// Idle says that it is a dry run or a call for help, by its program's row.
	Idle bool `json:"idle,omitempty"`
	// Message is set for a call that makes one.
	Message *Message `json:"message,omitempty"`
	// Run is set for a tool that tests, builds, lints or formats, and for a policy's check.
	Run *Run `json:"run,omitempty"`
	// Guessed says that the call comes from text that does not parse.
	Guessed bool `json:"guessed,omitempty"`

	// Obstacle says why the line's success does not imply that this call ran as written and succeeded.
	Obstacle string `json:"obstacle,omitempty"`
	// Detached says that it may still run when the line has ended: "background" after an &, or "submitted" through a program such as sbatch.
	Detached string `json:"detached,omitempty"`
	// Hands is set for a call of `skillgate run`, and Handed for all that this runs.
	Hands  *Handover `json:"hands,omitempty"`
	Handed bool      `json:"handed,omitempty"`
	// Decisive says that if the line fails, this call failed.
	Decisive bool `json:"decisive,omitempty"`
	// After lists the calls that must have succeeded for this one to run.
	After []int `json:"after,omitempty"`
	// Last is the last Seq of what this call runs in turn.
	Last int `json:"last,omitempty"`
	// Horizon is, in a loop, the last Seq that may run before this call.
	Horizon int `json:"horizon,omitempty"`

	// Branch names the conditional parts of the line that hold the call, outermost first.
	// A call whose Branch starts with another's is only reached by way of that one.
	Branch string `json:"-"`
	// Skippable says that one of those parts may not run. A loop over known words does run.
	Skippable bool `json:"-"`
	// Git holds the arguments of a call of git, as the shell hands them over.
	Git *GitCall `json:"-"`

	isWrapper bool
	run       *Run
	spelling  []word
	// altered is its obstacle if that is more than a hidden status, and influence names a variable or an activation before it.
	altered, influence string
}

// IsWrapper reports whether the call only runs others.
func (c *Call) IsWrapper() bool { return c.isWrapper }

// Op is what a call does to a file.
type Op string

// The things that a call does to a file.
const (
	OpRead   Op = "read"
	OpWrite  Op = "write"
	OpDelete Op = "delete"
	// OpMove takes the file away from its path; its destination is an OpWrite.
	OpMove  Op = "move"
	OpMkdir Op = "mkdir"
	// OpTrash sends it to the desktop's recycle bin.
	OpTrash Op = "trash"
	// OpAttribute changes its mode or owner.
	OpAttribute Op = "attribute"
)

// File is one access to a file or folder.
type File struct {
	Seq int `json:"seq"`
	Op  Op  `json:"op"`
	// Path is absolute, unless Dynamic and its folder is unknown.
	Path string `json:"path"`
	// Dynamic says that part of Path is only known at run time.
	Dynamic bool `json:"dynamic,omitempty"`
	// Among is the folder whose entries a wildcard picked without regard to their names, as in dir/*.
	Among string `json:"among,omitempty"`
	// Temporary says that a Dynamic path lies in a temporary folder, such as the one that mktemp makes.
	Temporary bool `json:"temporary,omitempty"`
	// MayStray says that the path is relative, and that the line goes on even if the cd before it fails.
	MayStray bool `json:"mayStray,omitempty"`
	// Recursive covers everything below Path.
	Recursive bool `json:"recursive,omitempty"`
	// Filter is the find expression that picks among the things below Path.
	Filter []string `json:"filter,omitempty"`
	// From is where a copy or a move takes the content.
	From string `json:"from,omitempty"`
	// Keeps says that a write keeps what the file held, as an append or an edit in place does.
	Keeps bool `json:"keeps,omitempty"`
	// Shown says that the call prints the file.
	Shown bool `json:"shown,omitempty"`
	// Perhaps says that a local Python script does it only under a condition, or in a function that may never run.
	Perhaps bool `json:"perhaps,omitempty"`
}

// Analyze describes a command line. Its only error is ErrLimit.
func Analyze(request Request) (*Analysis, error) {
	if len(request.Command) > MaxCommandBytes {
		return nil, fmt.Errorf("%w: it is longer than %d bytes", ErrLimit, MaxCommandBytes)
	}
	w := newWalker(request.Home)
	w.line = request.Command
	w.result.request = request
	if !w.spend(textCost(request.Command)) {
		return nil, w.err
	}
	w.variables, w.follows = request.Variables, request.Follow
	at := &scope{state: newState(request.Cwd, request.Home)}
	var implied []*Call
	switch dialect := strings.ToLower(request.Dialect); dialect {
	case "", "bash", "sh", "zsh":
		w.isZsh = dialect == "zsh" || strings.HasSuffix(request.Variables["SHELL"], "zsh")
		implied = w.bash(request.Command, at)
	case "powershell", "pwsh":
		implied = w.powerShell(request.Command, at)
	case languageCmd:
		w.cmd(request.Command, at)
	default:
		w.runCode(dialect, request.Command, at)
	}
	if w.err != nil {
		return nil, w.err
	}
	w.settleContents()
	w.markDecisive(implied)
	w.finishRuns(implied)
	w.result.Calls = []*Call{}
	for _, call := range w.calls {
		if call.isWrapper {
			w.result.Wrappers = append(w.result.Wrappers, call)
		} else {
			w.result.Calls = append(w.result.Calls, call)
		}
	}
	return &w.result, nil
}
