package evaluator_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/engine"
)

func writeFile(t *testing.T, root, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func runGit(t *testing.T, root string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	command := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	command.Dir = root
	command.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func newRepository(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	writeFile(t, root, "a.go", "one\n")
	runGit(t, root, "init", "-b", "main")
	runGit(t, root, "add", ".")
	runGit(t, root, "commit", "-m", "first")
	return root
}

func TestRuleCanMatchTheAnswerButNotThePrompt(t *testing.T) {
	e := openLayers(t, moduleLayer(header), moduleLayer(header+`
		needs contains facts.answer_matches("(?m)^TODO$")
		findings contains {"rule": "mine.todo", "reason": "x"} if facts.value(facts.answer_matches("(?m)^TODO$"))`))
	root := t.TempDir()
	for _, c := range []struct {
		event    engine.Event
		findings int
	}{
		{engine.Event{Event: "answer", Text: "Done.\r\nTODO\r\n"}, 1},
		{engine.Event{Event: "answer", Text: "No TODO is left."}, 0},
		{engine.Event{Event: "prompt", Text: "TODO"}, 0},
	} {
		c.event.Session, c.event.Cwd = "s", root
		if got := e.Decide(t.Context(), c.event); len(got.Findings) != c.findings || finding(got, "engine.error").Rule != "" {
			t.Errorf("%s %q: %+v", c.event.Event, c.event.Text, got)
		}
	}
}

func TestRuleCanAskForAProofOfWhatIsPushed(t *testing.T) {
	project := moduleLayer(header + `
		needs contains facts.proof_for("tests", call) if { some call in input.shell.calls; call.operands[0] == "push" }
		findings contains {"rule": "mine.tested", "reason": proof.reason, "fix": proof.fix} if { proof := facts.value(needs[_]); not proof.passed }`)
	project["policy.json"] = &fstest.MapFile{Data: []byte(`{"version": 2, "checks": {"tests": {"passed": "go test ./...", "unchanged": ["*.go"]}}}`)}
	e, root := openLayers(t, moduleLayer(header), project), newRepository(t)
	expect := func(command, says string) {
		t.Helper()
		decision := e.Decide(t.Context(), shellEvent(root, command))
		got := finding(decision, "mine.tested")
		if (decision.Effect == "allow") != (says == "") || !strings.Contains(got.Reason+" "+got.Fix, says) {
			t.Errorf("%s: %+v", command, decision)
		}
	}
	if start := e.Decide(t.Context(), engine.Event{Event: "session.start", Session: "s", Cwd: root}); start.Context != "" {
		t.Errorf("a layer without rules has the briefing %q", start.Context)
	}
	expect("git push", "`go test ./...` has not passed yet. Run `go test ./...`, then send this command again.")
	expect("go test ./... && git push", "")
	writeFile(t, root, "a.go", "two\n")
	expect("go test -v ./...", "")
	e.Decide(t.Context(), passedAfter(shellEvent(root, "go test -v ./...")))
	expect("git push", "a.go is not committed")
	runGit(t, root, "commit", "-am", "second")
	expect("git push", "")
}

func TestANeedThatCannotBeAnsweredFailsOnlyItsLayer(t *testing.T) {
	for need, says := range map[string]string{
		`facts.answer_matches("(")`:                             "missing closing )",
		`facts.answer_matches(1)`:                               "has the wrong form",
		`{"kind": "answer.match", "Pattern": "a"}`:              `has the key "Pattern"`,
		`facts.proof("tests")`:                                  "policy.json has no check `tests`",
		`object.union(facts.proof("tests"), {"layer": "user"})`: "is about another layer",
	} {
		decision := openLayers(t, moduleLayer(userRule), moduleLayer(header+"needs contains "+need)).Decide(t.Context(), readEvent(t.TempDir()))
		if !strings.Contains(finding(decision, "engine.error").Reason, says) || finding(decision, "user.no-reads").Effect != "deny" {
			t.Errorf("%s: %+v", need, decision)
		}
	}
}
