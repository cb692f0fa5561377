package replay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/author/replay"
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
		noForce:     {"rule.no-force allow>deny sh ship.sh; git push -f --token [redacted]", "rule.no-force allow>unknown sh ship.sh"},
		`{"id": "doc", "when": {"command": ["git push b"]}, "require": [{"read": "doc.md"}]}`: {"rule.doc allow>unknown git push b"},
	} {
		if got := summary(replayTranscripts(t, transcript, rules)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}
