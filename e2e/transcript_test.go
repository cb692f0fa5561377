//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

// No hook is installed: the policy meets the session only in the transcripts that Claude Code wrote.
func TestReplayReadsWhatClaudeReallyWrites(t *testing.T) {
	w := newWorld(t, map[string]string{
		".claude/skills/xlsx/SKILL.md": "---\nname: xlsx\ndescription: How to handle spreadsheets.\n---\nKeep the formulas.\n",
		"draft.json":                   `{"version": 1, "rules": [{"id": "checked", "when": {"command": ["touch"]}, "require": [{"passed": "test -e ready"}]}]}`,
	})
	const spreadsheet = "true || python3 -c 'import openpyxl'"
	w.claude("Go.", map[string][]turn{
		"main": {
			calls(claudeBash(spreadsheet)), calls(claudeSkill("xlsx")), calls(claudeBash(spreadsheet + " # again")),
			calls(claudeBash("test -e ready")),
			calls(toolCall{"Agent", map[string]any{"description": "help", "prompt": "SCRIPT:child", "subagent_type": "general-purpose", "run_in_background": false}}),
			calls(claudeBash("test -e ready"), claudeBash("touch late")),
			say("Done."),
		},
		"child": {calls(claudeBash("touch ready")), say("Ready.")},
	}, claudeAllowAll...)
	var report struct {
		Skipped []string
		Groups  []struct {
			Rule, To string
			Changes  []struct{ Subject string }
		}
	}
	if err := json.Unmarshal([]byte(w.skillgate("replay", "--json", "--policy", "draft.json", "--transcripts", w.home+"/.claude/projects")), &report); err != nil {
		t.Fatal(err)
	}
	got := report.Skipped
	for _, group := range report.Groups {
		got = append(got, fmt.Sprint(group))
	}
	if want := []string{"{format.skill deny [{" + spreadsheet + "}]}", "{rule.checked deny [{touch ready}]}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
