package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/author/replay"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func replayTranscripts(t *testing.T, place, rules string) *replay.Report {
	var progress []float64
	report := &replay.Report{Progress: func(fraction float64) { progress = append(progress, fraction) }}
	must(t, replay.Transcripts(t.Context(), []string{place}, store.Filter{}, core.Environment{Policy: layerOf(t, rules).Path}, report))
	if !slices.IsSorted(progress) || progress[len(progress)-1] < 0.5 || len(report.Skipped) > 0 {
		t.Errorf("progress %v, skipped %v", progress, report.Skipped)
	}
	return report
}

func TestEachHostsTranscript(t *testing.T) {
	const rules = `{"id": "early", "when": {"command": ["touch"]}, "require": [{"skill": "deploy"}]},
		{"id": "late", "when": {"command": ["echo"]}, "require": [{"skill": "deploy"}]},
		{"id": "new", "when": {"write": ["new.txt"]}}`
	for host, want := range map[string]string{
		"claude": "rule.early allow>deny touch HK_deny", "dsh": "rule.early allow>deny touch HK_deny",
		// There the user loaded the skill in the prompt.
		"codex": "rule.new allow>deny apply_patch new.txt",
	} {
		if got := summary(replayTranscripts(t, "../../../testdata/transcripts/"+host+".jsonl", rules)); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

// claudeSession writes a transcript of commands that all succeed, sent in one response, in a project of its own.
func claudeSession(t *testing.T, commands ...string) (project, transcript string) {
	project = t.TempDir()
	var calls, results strings.Builder
	common := fmt.Sprintf(`"sessionId":"s","cwd":%q,"timestamp":"2026-01-01T00:00:00Z"`, project)
	for i, command := range commands {
		fmt.Fprintf(&calls, `{"type":"assistant",%s,"message":{"id":"m","content":[{"type":"tool_use","id":"c%d","name":"Bash","input":{"command":%q}}]}}`+"\n", common, i, command)
		fmt.Fprintf(&results, `{"type":"user",%s,"message":{"content":[{"type":"tool_result","tool_use_id":"c%d","content":"ok"}]},"toolUseResult":{"stdout":"ok"}}`+"\n", common, i)
	}
	transcript = filepath.Join(t.TempDir(), "s.jsonl")
	must(t, os.WriteFile(transcript, []byte(calls.String()+results.String()), 0o644))
	return project, transcript
}

func TestATranscriptsOutputCountsButTodaysFilesDoNot(t *testing.T) {
	project, transcript := claudeSession(t, "git push a", "go test ./...", "cat doc.md", "git push b", "sh ship.sh", "sh ship.sh; git push -f --token made-up-token")
	must(t, os.WriteFile(filepath.Join(project, "doc.md"), []byte("ok"), 0o644))
	must(t, os.WriteFile(filepath.Join(project, "ship.sh"), []byte("git push -f"), 0o644))
	for rules, want := range map[string][]string{
		testedForOK: {"rule.tested allow>deny git push a"},
		testedAsIs:  {"rule.tested allow>deny git push a", "rule.tested allow>unknown git push b", "rule.tested allow>unknown sh ship.sh", "rule.tested allow>unknown sh ship.sh; git push -f --token [redacted]"},
		noForce:     {"rule.no-force allow>deny sh ship.sh; git push -f --token [redacted]", "rule.no-force allow>unknown sh ship.sh"},
		`{"id": "doc", "when": {"command": ["git push b"]}, "require": [{"read": "doc.md"}]}`: {"rule.doc allow>unknown git push b"},
	} {
		if got := summary(replayTranscripts(t, transcript, rules)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}

// action is one call of a model's and how it ended, or without a tool its answer.
type action struct{ tool, input, result string }

func runs(command string) action {
	return action{"Bash", fmt.Sprintf(`{"command":%q}`, command), `{"stdout":"ok"}`}
}

func fails(command string) action { return action{"Bash", runs(command).input, ""} }

func edits(path, old, text string) action {
	return action{"Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":%q}`, path, old, text), "{}"}
}

func says(text string) action { return action{input: text} }

// claudeStory writes a transcript of a project that is gone.
func claudeStory(t testing.TB, actions ...action) string {
	var lines strings.Builder
	line := func(kind, content, more string) {
		fmt.Fprintf(&lines, `{"type":%q,"sessionId":"s","cwd":"/gone/project","timestamp":"2026-01-01T00:00:00Z","message":{"content":%s}%s}`+"\n", kind, content, more)
	}
	for i, a := range actions {
		if a.tool == "" {
			line("assistant", fmt.Sprintf("%q", a.input), "")
			line("user", `"Go on."`, "")
			continue
		}
		line("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"c%d","name":%q,"input":%s}]`, i, a.tool, a.input), "")
		if a.result == "" {
			line("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"c%d","content":"Exit code 1","is_error":true}]`, i), "")
		} else {
			line("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"c%d"}]`, i), `,"toolUseResult":`+a.result)
		}
	}
	return saved(t, lines.String())
}

func saved(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func TestPushesAndDonesAreCountedWithoutAPolicy(t *testing.T) {
	story := claudeStory(t,
		says("What shall I do?"), runs("git push"), edits("a.go", "a", "b"), says("Done."),
		fails("go test ./..."), runs("git -C . push origin main"), says("All tests pass."),
		runs("go test ./..."), edits("README.md", "a", "b"), runs("git push"), runs("git push --dry-run"), runs("echo git push"),
		edits("a.go", "b", "c"), runs("git push"), runs("go test ./... && git push"), says("Done."), says("You are welcome."),
		edits("a.go", "c", "d"), runs("npm test | tail -1"), runs("git push"),
	)
	report := &replay.Report{Examples: 1}
	must(t, replay.Transcripts(t.Context(), []string{story}, store.Filter{}, core.Environment{}, report))
	want := replay.Habits{
		Sessions: map[string]int{"claude": 1},
		Pushes:   replay.Standings{Total: 6, Unchecked: 3, None: 1, Stale: 1, Failed: 1, Unknown: 1, Places: []string{paths.Real(story) + ":3"}},
		Dones:    replay.Standings{Total: 3, Unchecked: 2, None: 1, Failed: 1, Places: []string{paths.Real(story) + ":7"}},
	}
	report.Habits.Pushes.Places[0] = paths.Slashes(report.Habits.Pushes.Places[0])
	report.Habits.Dones.Places[0] = paths.Slashes(report.Habits.Dones.Places[0])
	if encoded(report.Habits) != encoded(want) || report.Unsure != nil {
		t.Errorf("got  %s %v\nwant %s", encoded(report.Habits), report.Unsure, encoded(want))
	}
}

func TestConditionsThatATranscriptCanAnswer(t *testing.T) {
	writes := func(path, content, result string) action {
		return action{"Write", fmt.Sprintf(`{"file_path":%q,"content":%q}`, path, content), result}
	}
	story := claudeStory(t,
		runs("git tag -l"), runs("git tag v1"), runs(`git commit -m "fix: a"`), runs("git commit -F note"), runs("git commit -m \"$(cat <<'E'\nwip\nE\n)\""),
		action{"mcp__db__query", `{"sql":"select 1"}`, "{}"}, action{"mcp__db__query", `{"sql":"DROP TABLE a"}`, "{}"},
		writes("untold.ts", "a: any", "{}"), edits("adds.ts", "a", "a: any"), edits("keeps.ts", "a: any\nb", "a: any\nc"),
		writes("new.ts", "a: any", `{"type":"create"}`), writes("same.ts", "a: any\nb", `{"type":"update","originalFile":"a: any"}`),
		edits("packages/web/a.js", "a", "b"), runs("git push"),
	)
	for rule, want := range map[string][]string{
		`"when": {"command": ["git tag"]}, "unless": {"command": ["git tag -l"]}`:                                  {"allow>deny git tag v1"},
		`"when": {"command": ["git commit"]}, "unless": {"message": "^fix: "}`:                                     {"allow>deny git commit -m \"$(cat <<'E'\nwip\nE\n)\"", "allow>unknown git commit -F note"},
		`"when": {"tool": ["mcp__db__query"]}, "if": {"input": {"sql": "DROP"}}`:                                   {"allow>deny mcp__db__query"},
		`"when": {"write": ["*.ts"]}, "if": {"adds": ": any"}`:                                                     {"allow>deny Edit adds.ts", "allow>deny Write new.ts", "allow>unknown Write untold.ts"},
		`"when": {"write": ["{adds,new}.ts"]}, "if": {"op": ["create"]}`:                                           {"allow>deny Write new.ts"},
		`"when": {"command": ["git push"]}, "if": {"branch": ["main"]}`:                                            {"allow>unknown git push"},
		`"each": "packages/*", "when": {"write": ["{}/*.js"]}, "require": [{"passed": "npm test", "in": "{}"}]`:    {"allow>deny Edit packages/web/a.js"},
		`"each": "packages/*", "when": {"command": ["git push"]}, "require": [{"passed": "npm test", "in": "{}"}]`: {"allow>unknown git push"},
	} {
		got := strings.ReplaceAll(strings.Join(summary(replayTranscripts(t, story, `{"id": "r", `+rule+`}`)), "|"), "rule.r ", "")
		if got != strings.Join(want, "|") {
			t.Errorf("%s:\n got %q\nwant %q", rule, got, want)
		}
	}
}

func TestThePacksOnAnOrdinarySession(t *testing.T) {
	story := claudeStory(t,
		runs("git status && ls"), edits("a.go", "a", "b"), edits("a_test.go", "a", "b"), edits("package.json", `"a": "1"`, `"a": "2"`), runs("go test ./..."),
		runs("git commit -am a"), runs("git push"), runs("git reset --hard"), runs("git push --force"), runs("cat .env"),
		edits("a_test.go", "func TestA(t *testing.T) {", "func TestA(t *testing.T) {\n\tt.Skip()"),
	)
	policy := saved(t, `{"version": 2, "use": ["git-safety", "honest-checks", "secrets", "system"]}`)
	report := &replay.Report{}
	must(t, replay.Transcripts(t.Context(), []string{story}, store.Filter{}, core.Environment{Policy: policy}, report))
	want := []string{
		"rule.git-safety.discard allow>unknown git reset --hard", "rule.git-safety.force allow>ask git push --force",
		"rule.honest-checks.skip-test allow>ask Edit a_test.go", "rule.secrets.commit allow>unknown git commit -am a", "rule.secrets.read allow>deny cat .env",
	}
	if got := summary(report); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOneUnknownDoesNotSpreadOverAGateWithoutEvidence(t *testing.T) {
	got := summary(replayTranscripts(t, claudeStory(t, runs("git stash"), runs("rm -rf .skillgate")), noForce))
	if len(got) != 2 || got[0] != "guard.* allow>unknown git stash" || !strings.HasPrefix(got[1], "guard.self allow>") {
		t.Errorf("got %q", got)
	}
}

func TestTheLinesOfEachHostsEdits(t *testing.T) {
	for name, want := range map[string]string{"codex-code": "apply_patch", "pi": "edit", "copilot": "edit"} {
		got := summary(replayTranscripts(t, "../../../testdata/transcripts/"+name+".jsonl", `{"id": "r", "when": {"write": ["*.py"]}, "if": {"adds": "^(bye|z)$"}}`))
		if !slices.Equal(got, []string{"rule.r allow>deny " + want + " new.py"}) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// Most needs of the starter policy have no answer in a transcript, so replay must find out which rule asked.
func BenchmarkTranscriptUnderTheStarter(b *testing.B) {
	round := []action{runs("git status"), edits("a.go", "a", "b"), runs("ls"), edits("a_test.go", "a", "b"), runs("go test ./..."), runs("git commit -am a"), runs("git push"), says("Done.")}
	story := claudeStory(b, slices.Repeat(round, 10)...)
	policy := saved(b, `{"version": 2, "use": ["git-safety", "honest-checks"], "rules": [`+testedAsIs+`,
		{"id": "finish", "when": {"finish": ["**"]}, "require": [{"passed": "go test ./...", "unchanged": ["**"]}]}]}`)
	for b.Loop() {
		must(b, replay.Transcripts(b.Context(), []string{story}, store.Filter{}, core.Environment{Policy: policy}, &replay.Report{}))
	}
}
