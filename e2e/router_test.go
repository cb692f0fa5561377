//go:build e2e

package e2e

import "testing"

func TestClaudeHearsTheShortlist(t *testing.T) {
	w := newWorld(t, map[string]string{
		".claude/skills/pdf/SKILL.md":            "---\nname: pdf\ndescription: Merge, split and fill in PDF files.\n---\nKeep the bookmarks.\n",
		".claude/skills/pdf/references/merge.md": "# Merging PDFs\n",
		".claude/skills/xlsx/SKILL.md":           "---\nname: xlsx\ndescription: Spreadsheets.\n---\nKeep formulas alive.\n",
		".skillgate/policy.json":                 `{"version": 1, "artifact": {"allowNew": ["ran.txt"]}}`,
	})
	w.skillgate("init", "--host", "claude")
	work := claudeBash("echo ran >> ran.txt")
	m := w.claude("Merge these PDF files.", map[string][]turn{"main": {calls(work), calls(claudeSkill("pdf")), calls(work)}}, claudeAllowAll...)
	m.wantHeard(t, "main", 0, "- pdf: matches pdf")
	m.wantHeard(t, "main", 0, "/.claude/skills/pdf/references/merge.md")
	m.wantHeard(t, "main", 1, "artifact.candidate")
	m.wantHeard(t, "main", 2, "Keep the bookmarks.")
	w.wantFile("ran.txt", "ran\n")
}
