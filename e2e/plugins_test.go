//go:build e2e

package e2e

import "testing"

func TestClaudeSkillOfAPluginDirIsKnown(t *testing.T) {
	w := newWorld(t, map[string]string{
		"../my kit/.claude-plugin/plugin.json": `{"name": "kit"}`,
		"../my kit/skills/xlsx/SKILL.md":       "---\nname: xlsx\ndescription: Spreadsheets.\n---\nKeep formulas alive.\n",
		"bin/python":                           noting("python.txt"),
	})
	w.skillgate("init", "--host", "claude")
	work := calls(claudeBash(importOpenpyxl))
	m := w.claude("Go.", map[string][]turn{"main": {work, calls(claudeSkill("kit:xlsx")), work}}, append([]string{"--plugin-dir", "../my kit"}, claudeAllowAll...)...)
	m.wantHeard(t, "main", 1, "kit:xlsx")
	w.wantFile("python.txt", "ran\n")
}
