package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The stub logs its folder, its variable and its status, which the test picks.
const checkStub = "#!/bin/sh\necho \"$(pwd -P) ${MODE:-} $* $STATUS\" >> \"$LOG\"\nexit \"$STATUS\"\n"

var (
	checkForms = []string{
		"check all", "check  'all' 2>&1", "timeout 9 check all", "nice -n 1 check all >/dev/null", "time check all", "MODE=x check all", "env MODE=x check all",
		"check some", "echo check all", "c=check; $c all", "timeout --version check all", "sh -c 'check all; true'", "command -v check all",
	}
	otherForms = []string{
		"true", "false", "echo x", "exit", "exit 0", "exit 1", "exit 256", "exec true", "set -e", "set +e", "set -o pipefail", "set +o pipefail", "set -n",
		"cd sub", "cd ..", "cd nowhere", "cd sub || exit", "pushd sub", "popd", "cd -", "export MODE=x", "MODE=x", "set -a; mode=1", "check() { :; }", "timeout() { :; }", "g() { :; } || true",
		"trap 'exit 0' EXIT", "trap 'exit 0' ERR", "eval 'check() { :; }'", "hash -p /bin/true check", "[[ -d sub ]]", "(( 0 ))", "read MODE <<< x",
		"declare -x MODE=x", "printf -v MODE x", ": ${MODE:=x}", "(( MODE = 1 ))", "let MODE=1", "for MODE in x; do :; done", "builtin cd sub", "command exit 0", "$UNSET exit 0",
		"rc=$?", "rc=0", "rc=1", "exit $rc", "exit $?", "[ $rc -eq 0 ]", "[ $? -ne 0 ]", "[[ $rc == 0 ]]", "(( rc != 0 ))", "exit ${PIPESTATUS[0]}", "timeout 9 exit 1",
		"export MODE", "export rc=0", "unset rc", "x=$(false) rc=$?", "return 1", "(exit 1)", "exit 1 &",
	}
	joiners = []string{
		"A && B", "A && B", "A && B", "A || B", "A; B", "A; B", "A\nB", "A | B", "{ A; } && B", "{ A; } | B", "(A) && B", "{ A; B; }", "(A; B)", "! { A; } && B", "{ A; } & wait; B",
		"if A; then B; fi", "if A; then :; else B; fi", "for i in 1; do A; done; B", "f() { A; }; f && B", "x=$(A\n); B", "A && ! B", "case x in x) A;; esac; B",
		"A || exit 1; B", "A || exit; B", "A || { B; exit 1; }", "A || (B; exit 1)", "A || { B; false; }", "A || { rc=$?; B; exit $rc; }", "A || false", "x=$(A\n) && B", "x=\"$(A\n)\"; rc=$?; B; exit $rc", "x=$(A\n) y=$(B\n)", "A || (B && exit 1)",
		"A; rc=$?; B; exit $rc", "A; rc=$?; B; [ $rc -eq 0 ]", "A; rc=$?; [ $rc -ne 0 ] && exit $rc; B", "A; rc=$?; B; if [ \"$rc\" != 0 ]; then exit 1; fi",
		"A || rc=$?; B; exit $rc", "rc=0; A || rc=1; B || rc=1; exit $rc", "A | B; exit ${PIPESTATUS[0]}", "A | cat; rc=${PIPESTATUS[0]}; B; (( rc == 0 ))",
		"if ! A; then B; exit 1; fi", "if A; then B; else exit 1; fi", "if A; then :; elif B; then exit 1; else exit 1; fi", "A; [ $? -eq 0 ] || exit 1; B",
		"d() { B; exit 1; }; A || d", "while A; do B; break; done", "A && push", "A; push", "A || push", "if A; then push; fi", "if A; then B; else push; fi", "A; [ $? = 0 ] && push",
	}
)

func drawLine(t *rapid.T, depth int) string {
	switch kind := rapid.IntRange(0, 2+2*min(depth, 2)).Draw(t, "kind"); kind {
	case 0:
		return "check all"
	case 1:
		return rapid.SampledFrom(checkForms).Draw(t, "check")
	case 2:
		return rapid.SampledFrom(otherForms).Draw(t, "other")
	}
	first := rapid.SampledFrom(otherForms).Draw(t, "first")
	if rapid.Bool().Draw(t, "nested") {
		first = drawLine(t, depth-1)
	}
	return strings.NewReplacer("A", first, "B", drawLine(t, depth-1)).Replace(rapid.SampledFrom(joiners).Draw(t, "joiner"))
}

// Whenever the analysis says that a push runs only once the check has passed, real bash agrees. So too
// whenever it says that a line's success implies that the check passed as written,
// and whenever it says that the line's failure is the check's, the check did fail.
func TestProofsHoldInRealBash(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if _, timeoutErr := exec.LookPath("timeout"); (err != nil || timeoutErr != nil) && os.Getenv("CI") == "" {
		t.Skip("needs bash and timeout")
	}
	root, _ := filepath.EvalSymlinks(t.TempDir())
	project, log := filepath.Join(root, "project"), filepath.Join(root, "log")
	writeExecutables(t, root, map[string]string{"bin/check": checkStub, "bin/push": "#!/bin/sh\necho pushed >> \"$LOG\"\n", "project/sub/keep": ""})
	claims := 0
	rapid.Check(t, func(t *rapid.T) {
		// Most lines claim nothing and need no bash, so each case tries many.
		for range 12 {
			line := drawLine(t, 3)
			analysis, err := Analyze(Request{Command: line, Cwd: project, Home: root})
			if err != nil {
				t.Fatal(err)
			}
			proof, guard := claimsOf(analysis)
			if proof == nil && guard == nil {
				continue
			}
			claims++
			for _, status := range []string{"0", "1"} {
				_ = os.Remove(log)
				command := exec.Command(bash, "-c", line)
				command.Dir, command.Env = project, []string{"PATH=" + root + "/bin:" + os.Getenv("PATH"), "HOME=" + root, "LOG=" + log, "STATUS=" + status, "MODE="}
				succeeded := command.Run() == nil
				runs, _ := os.ReadFile(log)
				beforePush, _, pushed := strings.Cut(string(runs), "pushed\n")
				switch {
				case guard != nil && pushed && !strings.Contains(beforePush, guard.Cwd+"  all 0\n"):
					t.Fatalf("%q pushed without a pass in %s; the runs were %q", line, guard.Cwd, runs)
				case proof == nil:
				case succeeded && !strings.Contains(string(runs), proof.Cwd+"  all 0\n"):
					t.Fatalf("%q succeeded without a pass in %s; the runs were %q", line, proof.Cwd, runs)
				case !succeeded && proof.Decisive && status == "0":
					t.Fatalf("%q failed although its decisive check did not", line)
				}
			}
		}
	})
	if t.Logf("%d lines claimed a proof", claims); claims < 50 {
		t.Error("too few lines claimed a proof to show anything")
	}
}

// claimsOf gives a run of the check that the line's success proves, and one that guards all of its pushes.
func claimsOf(analysis *Analysis) (proof, guard *Call) {
	analysis.ShowRuns(func(_, text string) bool { return text == "check all" })
	pushes := slices.DeleteFunc(slices.Clone(analysis.Calls), func(c *Call) bool { return c.Text != "push" })
	for _, call := range analysis.Calls {
		if call.Text != "check all" || call.Run == nil || len(call.Run.Env) > 0 || call.Run.Altered != "" {
			continue
		}
		if call.Run.Hidden == "" {
			proof = call
		}
		if len(pushes) > 0 && !slices.ContainsFunc(pushes, func(push *Call) bool { return !slices.Contains(push.After, call.Seq) }) {
			guard = call
		}
	}
	return proof, guard
}

func writeExecutables(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatFollowsAFunctionAtTheEndOfAPipelineRunsInTheShell(t *testing.T) {
	analysis, err := Analyze(Request{Command: "true | g() { :; } && f() { exit 0; push; }; f && check all", Cwd: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	if proof, _ := claimsOf(analysis); proof != nil || !slices.ContainsFunc(analysis.Calls, func(c *Call) bool { return c.Program == "push" }) {
		t.Errorf("proof %v, and the calls %v", proof, analysis.Calls)
	}
}
