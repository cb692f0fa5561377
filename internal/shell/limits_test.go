package shell_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

func analyzeWith(t *testing.T, command string, files map[string]string) *shell.Analysis {
	t.Helper()
	root := paths.Real(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	analysis, err := shell.Analyze(shell.Request{Command: command, Cwd: root})
	if err != nil {
		t.Fatal(err)
	}
	return analysis
}

func callsOf(analysis *shell.Analysis, program string) []*shell.Call {
	return slices.DeleteFunc(slices.Clone(analysis.Calls), func(call *shell.Call) bool { return call.Program != program })
}

func TestWhatWouldCostTooMuchIsRefused(t *testing.T) {
	value := "x='" + strings.Repeat("a ", 30_000) + "'; "
	for name, request := range map[string]shell.Request{
		"statements": {Command: strings.Repeat("a;", 1<<20)},
		"variables":  {Command: value + "echo " + strings.Repeat("$x", 100)},
		"letters":    {Command: "ls -" + strings.Repeat("a", 1<<20)},
		"escapes":    {Command: "a '" + strings.Repeat("<", 6<<20) + "'"},
		"patch":      {Command: "git apply <<'E'\n" + strings.Repeat("\n", 2<<20) + "E"},
		"code":       {Command: "python -c '" + strings.Repeat("1,", 1<<18) + "'"},
		"cmd":        {Command: strings.Repeat("a ", 3<<20), Dialect: "cmd"},
	} {
		if _, err := shell.Analyze(request); !errors.Is(err, shell.ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheSignsInAHereDocumentCostNothing(t *testing.T) {
	text := strings.Repeat("a;a|a ", 200_000) + "\n"
	if analysis := analyzeWith(t, "cat > f <<'E'\n"+text+"E", nil); analysis.Contents[analysis.Writes[0].Path] != text {
		t.Error("the text is not known")
	}
}

func TestAScriptIsReadUpToWhereItEnds(t *testing.T) {
	for start, ends := range map[string]bool{
		"exit": true, "exit $rc # done": true, "exec java -jar \"$0\"": true, "{ a; exit 1; }": true, "if a; then exit 0; elif b; then exit; else exit 1; fi": true,
		"a && exit": false, "(exit)": false, "exit &": false, "exit | a": false, "exec > log": false, `exec "$@"`: false, "exit() { :; }; exit": false,
		"if a; then exit; fi": false, "if a; then exit; elif b; then exit; fi": false, "f() { exit; }": false, "cat <<E\nexit\nE": false, "exit > /no/file": false,
	} {
		analysis := analyzeWith(t, "sh a.sh", map[string]string{"a.sh": start + "\r\nlater\n"})
		isUnread := len(analysis.Unread) == 1 && analysis.Unread[0].AfterExit && analysis.Unread[0].Line == 2
		if isSeen := len(callsOf(analysis, "later")) > 0; isSeen == ends || isUnread != ends {
			t.Errorf("%s: seen %t, unread %+v", start, isSeen, analysis.Unread)
		}
	}
}

func TestOfAScriptWithTooManyCallsTheRestIsUnread(t *testing.T) {
	analysis := analyzeWith(t, "sh a.sh; later", map[string]string{"a.sh": strings.Repeat("true\n", shell.MaxCalls+1)})
	if len(analysis.Unread) != 1 || analysis.Unread[0].Line != len(callsOf(analysis, "true"))+1 || len(callsOf(analysis, "later")) != 1 {
		t.Errorf("%d calls, unread %+v", len(analysis.Calls), analysis.Unread)
	}
}

func TestAScriptThatRunsManyTimesIsWalkedOnlySoOften(t *testing.T) {
	var numbers string
	for i := range 30 {
		numbers += fmt.Sprint(" ", i)
	}
	padding := strings.Repeat("#"+strings.Repeat("x", 99)+"\n", 400)
	for run, files := range map[string]map[string]string{
		"sh a.sh":     {"a.sh": padding + "tool $1\n"},
		"python a.py": {"a.py": padding + "import subprocess\nsubprocess.run(['tool', 'x'])\n"},
	} {
		analysis := analyzeWith(t, fmt.Sprintf("for a in %s; do for b in %[1]s; do %s $b $a; done; done", numbers, run), files)
		calls := callsOf(analysis, "tool")
		last := calls[len(calls)-1]
		// The last walk stands for all later runs.
		if len(calls) < 30 || len(calls) > 40 || last.Horizon < 900 || (run == "sh a.sh" && last.Text != "tool $1") {
			t.Errorf("%s: %d walks, the last gave %+v", run, len(calls), last)
		}
	}
}

func TestWhatRunsManyTimesInOneShellIsWalkedOnlySoOften(t *testing.T) {
	var numbers string
	for i := range 30 {
		numbers += fmt.Sprint(" ", i)
	}
	const effects = "tool $b; set=inside; unset gone\n"
	for _, body := range []string{strings.Repeat("echo a line of it $1 | grep x > /dev/null\n", 900), strings.Repeat("#"+strings.Repeat("x", 99)+"\n", 400)} {
		for run, before := range map[string]string{
			"source f.sh": "", ". ./f.sh": "", `eval "$(cat f.sh)"`: "", `eval "$text"`: "text='" + body + effects + "'", "f": "f() {\n" + body + effects + "}",
		} {
			outer := numbers
			if strings.Contains(run, "$text") {
				outer = "0 1" // Each of these calls has the whole text as its argument.
			}
			command := fmt.Sprintf("%s\nfor a in %s; do for b in %s; do %s; done; done\n", before, outer, numbers, run) +
				fmt.Sprintf("for kept in 1 2 3; do b=$kept; set=outside; gone=$kept; %s; done\n", run) +
				fmt.Sprintf("kept=yes; set=outside; gone=here; %s; last $kept $set $gone", run)
			analysis := analyzeWith(t, command, map[string]string{"f.sh": body + effects})
			tools := callsOf(analysis, "tool")
			if len(tools) > 45 || len(analysis.Calls) > 16_500 || len(analysis.Unread) > 0 || tools[len(tools)-1].Text != "tool $b" {
				t.Errorf("%s: %d walks, %d calls, unread %v, the last gave %s", run, len(tools), len(analysis.Calls), analysis.Unread, tools[len(tools)-1].Text)
			}
			if last := callsOf(analysis, "last")[0]; last.Text != "last yes inside $gone" {
				t.Errorf("%s: then came %s", run, last.Text)
			}
		}
	}
}

func TestASourcedScriptHasItsOwnArguments(t *testing.T) {
	calls := callsOf(analyzeWith(t, "f() { . a.sh own; . a.sh; }; f outer", map[string]string{"a.sh": "tool $1\n"}), "tool")
	if len(calls) != 2 || calls[0].Text != "tool own" || calls[1].Text != "tool outer" {
		t.Errorf("%+v", calls)
	}
}

func TestARunThatDiffersIsWalkedAgain(t *testing.T) {
	files := map[string]string{"f.sh": "#" + strings.Repeat("x", 500_000) + "\nstep; sh g.sh\n"}
	for _, run := range []string{". f.sh; ", "sh f.sh; "} {
		for _, change := range []string{"step() { danger; }; step; ", "echo danger > g.sh; sh g.sh; "} {
			if analysis := analyzeWith(t, strings.Repeat(run, 8)+change+run, files); len(callsOf(analysis, "danger")) != 2 {
				t.Errorf("%s%s: the call is lost", change, run)
			}
		}
	}
}

func TestALaterRunOfAScriptKeepsNoGuardOfAnEarlierOne(t *testing.T) {
	analysis := analyzeWith(t, "check && { "+strings.Repeat("sh a.sh; ", 8)+"}; sh a.sh", map[string]string{"a.sh": "#" + strings.Repeat("x", 500_000) + "\ntool\n"})
	if calls := callsOf(analysis, "tool"); len(calls) == 9 || len(calls[len(calls)-1].After) > 0 || calls[len(calls)-1].Skippable {
		t.Errorf("%d walks, the last gave %+v", len(calls), calls[len(calls)-1])
	}
}

func TestFileValuesAreThoseThatTheAnalysisShows(t *testing.T) {
	files := map[string]string{".env": "A=abc\nB=unused\nC=typed\nD=1\nE='two words'\n", "a.sh": "OUT=build\nW=hunter2hunter2\ntool $OUT $W\n"}
	for command, want := range map[string][]string{
		". .env; tool $A $C typed $D": {"abc"}, `. .env; tool "$E"`: {"two words", "words"}, ". .env; tool": nil, "sh a.sh": {"hunter2hunter2"},
	} {
		var got []string
		for _, value := range analyzeWith(t, command, files).FileValues() {
			got = append(got, value.Text)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
