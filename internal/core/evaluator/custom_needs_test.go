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

// asking is a layer that warns with an expression's value, once a need has its answer.
func asking(need, shown string) fstest.MapFS {
	return moduleLayer(header + "need := " + need + `
		needs contains need
		default yes := false
		yes if facts.holds(need)
		findings contains {"rule": "mine.saw", "effect": "warn", "reason": sprintf("saw %v", [` + shown + `])}`)
}

func TestRuleCanAskWhatTheBuiltInRulesCan(t *testing.T) {
	root := newRepository(t)
	writeFile(t, root, "b.go", "x\n// TODO\n")
	writeFile(t, root, "c.md", "words\n")
	runGit(t, root, "add", "b.go")
	tool := func(tool engine.Tool) engine.Event {
		return engine.Event{Event: "tool.before", Session: "s", Cwd: root, Tool: &tool}
	}
	query := tool(engine.Tool{Kind: "other", Name: "mcp__db__query", Input: []byte(`{"query": {"sql": "DROP TABLE t"}}`)})
	write := tool(engine.Tool{Kind: "write", Changes: []engine.Change{{Path: "a.go", Content: new("two\n")}}})
	commit := shellEvent(root, "git commit -m x")
	const call = "input.shell.calls[count(input.shell.calls) - 1]"
	for _, c := range []struct {
		event             engine.Event
		need, shown, want string
	}{
		{query, `facts.argument("query.sql", "(?i)drop")`, "yes", "true"},
		{query, `facts.argument("query.sql", "DELETE")`, "yes", "false"},
		{write, `facts.adds(input.writes[0], "tw")`, "facts.cite(need)", "(a.go:1: `two`)"},
		{write, `facts.adds(input.writes[0], "one")`, "yes", "false"},
		{write, `facts.removes(input.writes[0], "one")`, "yes", "true"},
		{shellEvent(root, "echo two >> a.go"), `facts.adds(input.writes[0], "two")`, "yes", "true"},
		{commit, "facts.change(" + call + ", {})", "facts.value(need).paths", `["b.go"]`},
		{commit, "facts.change(" + call + `, {"adds": "TODO"})`, "facts.cite(need)", "(b.go:2: `// TODO`)"},
		{commit, "facts.change(" + call + `, {"path": ["*.md"]})`, "yes", "false"},
		{shellEvent(root, "git add -A && git commit -m x"), "facts.change(" + call + `, {"path": ["*.md"]})`, "yes", "true"},
		{query, "facts.change({}, {})", "facts.value(need).paths", `["b.go", "c.md"]`},
		{commit, "facts.branch(" + call + ")", "facts.branches(need)", `{"main"}`},
		{shellEvent(root, "git switch -c topic && git commit -m x"), "facts.branch(" + call + ")", "facts.branches(need)", `{"topic"}`},
		{shellEvent(root, `cd "$(pick)" && git commit -m x`), "facts.branch(" + call + ")", "facts.unknown(need)", "true"},
		{query, "facts.dirty({})", "yes", "true"},
	} {
		decision := openLayers(t, moduleLayer(header), asking(c.need, c.shown)).Decide(t.Context(), c.event)
		if len(decision.Findings) != 1 || decision.Findings[0].Reason != "saw "+c.want {
			t.Errorf("%s: %s is not %s: %+v", c.need, c.shown, c.want, decision)
		}
	}
}

func TestOnlyHigherLayersSeeAnotherRepository(t *testing.T) {
	root, other := newRepository(t), filepath.ToSlash(newRepository(t))
	writeFile(t, other, "a.go", "two\n")
	if err := os.Symlink(other, filepath.Join(root, "link")); err != nil {
		t.Skip("no symbolic links:", err)
	}
	for command, need := range map[string]string{
		"git -C " + other + " commit -am x": `facts.change(input.shell.calls[0], {"adds": "two"})`,
		"git -C link commit -am x":          `facts.change(input.shell.calls[0], {"adds": "two"})`,
		"cd " + other + " && make":          `facts.dirty(input.shell.calls[count(input.shell.calls) - 1])`,
		"echo > link/a.go":                  `facts.removes(input.writes[0], "two")`,
		"ls":                                `{"kind": "dirty", "dir": "link"}`,
	} {
		saw := map[string]string{}
		for _, found := range openLayers(t, asking(need, "yes"), asking(need, "yes")).Decide(t.Context(), shellEvent(root, command)).Findings {
			saw[found.Layer] = found.Reason
		}
		if saw["user"] != "saw true" || saw["project"] != "saw false" {
			t.Errorf("%s: %v", command, saw)
		}
	}
}

func TestACopyShowsNoTextFromOutsideTheProject(t *testing.T) {
	root, other := newRepository(t), filepath.ToSlash(newRepository(t))
	writeFile(t, root, "copy.sh", "cp "+other+"/a.go b.go\n")
	const added = `facts.adds({"path": "b.go"}, "one")`
	const committed = `facts.change(input.shell.calls[count(input.shell.calls) - 1], {"adds": "one", "path": ["b.go"]})`
	engines := map[string]*engine.Engine{}
	for _, need := range []string{added, committed} {
		engines[need] = openLayers(t, moduleLayer(header), asking(need, "yes"))
	}
	for _, c := range []struct{ command, need, want string }{
		{"cp a.go b.go", added, "true"},
		{"echo one > OTHER/new && cp OTHER/new b.go", added, "true"},
		{"cat OTHER/a.go > c.go; echo one > b.go", added, "true"},
		{"cp a.go b.go && git add b.go && git commit -m x", committed, "true"},
		{"cp OTHER/a.go b.go", added, "false"},
		{"cat OTHER/a.go | tee b.go", added, "false"},
		{"cp OTHER/a.go c.go; cat c.go >> b.go", added, "false"},
		{"echo >> OTHER/a.go; cp OTHER/a.go b.go", added, "false"},
		{`python3 -c "open('b.go', 'w').write(open('OTHER/a.go').read())"`, added, "false"},
		{"sh copy.sh", added, "false"},
		{"cp OTHER/a.go b.go && git add b.go && git commit -m x", committed, "false"},
	} {
		decision := engines[c.need].Decide(t.Context(), shellEvent(root, strings.ReplaceAll(c.command, "OTHER", other)))
		if got := finding(decision, "mine.saw").Reason; got != "saw "+c.want {
			t.Errorf("%s: %+v", c.command, decision)
		}
	}
}

func TestRuleCanAskWhatATurnHasChanged(t *testing.T) {
	project := moduleLayer(header + `
		needs contains facts.turn_change("todos")
		findings contains {"rule": "mine.todo", "reason": sprintf("%v %s", [facts.value(need).paths, facts.cite(need)])} if { some need in needs; facts.holds(need) }`)
	project["policy.json"] = &fstest.MapFile{Data: []byte(`{"version": 2, "changes": {"todos": {"path": "*.go", "adds": "TODO"}}}`)}
	e, root := openLayers(t, moduleLayer(header), project), newRepository(t)
	prompt := func() {
		e.Decide(t.Context(), engine.Event{Event: "prompt", Session: "s", Cwd: root, Text: "Go on."})
	}
	write := func(name, text string) {
		e.Decide(t.Context(), shellEvent(root, "./generate"))
		writeFile(t, root, name, text)
	}
	expect := func(step, reason string) {
		t.Helper()
		decision := e.Decide(t.Context(), engine.Event{Event: "answer", Session: "s", Cwd: root, Text: "Done."})
		if finding(decision, "mine.todo").Reason != reason || (decision.Effect == "allow") != (reason == "") {
			t.Errorf("%s: %+v", step, decision)
		}
	}
	writeFile(t, root, "a.go", "TODO old\n")
	prompt()
	writeFile(t, root, "b.go", "TODO\n")
	expect("the user's edit in a turn that wrote nothing", "")
	prompt()
	write("a.go", "TODO old\ntwo\n")
	write("c.md", "TODO\n")
	expect("a line from before the prompt, and another kind of file", "")
	write("a.go", "TODO old\nTODO new\n")
	runGit(t, root, "commit", "-am", "second")
	expect("a line that is committed already", "[\"a.go\"] (a.go:2: `TODO new`)")
	prompt()
	write("c.md", "words\n")
	expect("the next turn", "")
}

func TestANeedThatCannotBeAnsweredFailsOnlyItsLayer(t *testing.T) {
	for need, says := range map[string]string{
		`facts.answer_matches("(")`:                               "missing closing )",
		`facts.answer_matches(1)`:                                 "has the wrong form",
		`{"kind": "answer.match", "regexp": "a"}`:                 `unknown field "regexp"`,
		`facts.argument("sql", "(")`:                              "missing closing )",
		`facts.change({}, {"paths": ["a"]})`:                      `unknown field "paths"`,
		`facts.change({}, {"op": ["make"]})`:                      `"make" is no op`,
		`object.union(facts.change({}, {}), {"since": "a"})`:      "only the built-in rules",
		`facts.turn_change("todos")`:                              `policy.json has no change "todos"`,
		`object.union(facts.turn_change("a"), {"layer": "user"})`: "is about another layer",
		`facts.proof("tests")`:                                    "policy.json has no check `tests`",
		`object.union(facts.proof("tests"), {"layer": "user"})`:   "is about another layer",
	} {
		decision := openLayers(t, moduleLayer(userRule), moduleLayer(header+"needs contains "+need)).Decide(t.Context(), readEvent(t.TempDir()))
		if !strings.Contains(finding(decision, "engine.error").Reason, says) || finding(decision, "user.no-reads").Effect != "deny" {
			t.Errorf("%s: %+v", need, decision)
		}
	}
}
