//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/store"
)

const importOpenpyxl = `python -c "import openpyxl"`

func newSpreadsheetWorld(t *testing.T) *world {
	w := newWorld(t, map[string]string{
		".claude/skills/xlsx/SKILL.md": "---\nname: xlsx\ndescription: Spreadsheets.\n---\nKeep formulas alive.\n",
		"bin/python":                   "#!/bin/sh\necho ran >> ran.txt\n",
	})
	w.skillgate("init", "--host", "claude")
	return w
}

func TestClaudeLoadsTheSkillFirst(t *testing.T) {
	w := newSpreadsheetWorld(t)
	m := w.claude("Go.", map[string][]turn{"main": {
		calls(claudeBash(importOpenpyxl)),
		// Written before the model has seen the skill, so still denied.
		calls(claudeSkill("xlsx"), claudeBash(importOpenpyxl)),
		calls(claudeBash(importOpenpyxl)),
	}}, claudeAllowAll...)
	m.wantHeard(t, "main", 1, "Load the skill `xlsx` with the Skill tool")
	m.wantHeard(t, "main", 2, "Keep formulas alive.")
	m.wantHeard(t, "main", 2, "format.skill")
	w.wantFile("ran.txt", "ran\n")
}

func TestClaudeCountsTheUsersSlashCommand(t *testing.T) {
	w := newSpreadsheetWorld(t)
	w.claude("/xlsx", map[string][]turn{"main": {calls(claudeBash(importOpenpyxl))}}, claudeAllowAll...)
	w.wantFile("ran.txt", "ran\n")
}

func TestClaudeKeepsALoadUntilACompaction(t *testing.T) {
	w := newSpreadsheetWorld(t)
	resumed := append([]string{"--continue"}, claudeAllowAll...)
	python := calls(claudeBash(importOpenpyxl))
	w.claude("Go.", map[string][]turn{"main": {calls(claudeSkill("xlsx"))}}, claudeAllowAll...)
	w.claude("Go on.", map[string][]turn{"main": {python}}, resumed...)
	w.claude("/compact", map[string][]turn{"main": {say("<summary>So far, so good.</summary>")}}, resumed...)
	w.claude("Go on.", map[string][]turn{"main": {python}}, resumed...).wantHeard(t, "main", 1, "format.skill")
	w.wantFile("ran.txt", "ran\n")
}

func TestClaudeChecksBeforeTheAction(t *testing.T) {
	const rows, train = "a,b\n1,2\n", "#!/bin/sh\necho weights >> model.bin\necho trained\n"
	w := newWorld(t, map[string]string{
		"rows.csv": rows, "train.sh": train, "smoke.sh": "#!/bin/sh\necho schema valid\n",
		".skillgate/policy.json": fmt.Sprintf(`{"version": 1, "protect": ["train.sh"], "actions": [{"command": "./train.sh --epochs 20",
			"files": [{"path": "rows.csv", "role": "input", "sha256": %q}, {"path": "train.sh", "role": "script", "sha256": %q}, {"path": "model.bin", "role": "output"}],
			"rulings": [], "assertions": [{"command": "./smoke.sh", "outputIncludes": "schema valid"}],
			"estimates": {"wallSeconds": 900, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0},
			"hypothesis": "Loss levels off.", "abortWhen": "Loss rises."}]}`, store.Digest([]byte(rows)), store.Digest([]byte(train))),
	})
	w.skillgate("init", "--host", "claude")
	m := w.claude("Go.", map[string][]turn{"main": {
		calls(claudeBash("./train.sh --epochs 20")), calls(claudeBash("./smoke.sh")), calls(claudeBash("./train.sh --epochs 20")),
	}}, claudeAllowAll...)
	m.wantHeard(t, "main", 1, "Run exactly `./smoke.sh`")
	w.wantFile("model.bin", "weights\n")

	type file struct{ Path, SHA256 string }
	receipts := records[struct {
		Evidence, ReceiptComplete, ToolSuccess bool
		OutputExcerpt                          string
		Sources, Artifacts                     []file
	}](w, "compliance-result")
	if len(receipts) != 2 || !receipts[0].Evidence {
		t.Fatalf("want the check's receipt and the action's, got %+v", receipts)
	}
	got := receipts[1]
	if !got.ReceiptComplete || !got.ToolSuccess || got.OutputExcerpt != "trained" || len(got.Sources) != 2 ||
		len(got.Artifacts) != 1 || got.Artifacts[0] != (file{"model.bin", store.Digest([]byte("weights\n"))}) {
		t.Errorf("the action's receipt is %+v", got)
	}
}

func TestClaudeKeepsItsOwnPermissionCheck(t *testing.T) {
	w := newSpreadsheetWorld(t)
	m := w.claude("Go.", map[string][]turn{"main": {calls(claudeBash(importOpenpyxl)), calls(claudeBash("echo x > x.txt"))}})
	m.wantHeard(t, "main", 1, "format.skill")
	m.wantHeard(t, "main", 2, `"is_error":true`)
	w.wantFile("x.txt", "")
}
