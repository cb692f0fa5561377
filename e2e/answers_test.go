//go:build e2e

package e2e

import "testing"

func TestClaudeIsRefusedAnUnsourcedCount(t *testing.T) {
	w := newWorld(t, map[string]string{
		".skillgate/policy.json": `{"version": 1, "answers": {"mode": "block"}}`,
		"test.sh":                "#!/bin/sh\necho 12 passed\n",
	})
	w.skillgate("init", "--host", "claude")
	m := w.claude("Run the tests.", map[string][]turn{"main": {
		calls(claudeBash("./test.sh"), claudeBash("echo 116")), say("116 tests passed."), say("All 12 tests passed."),
	}}, claudeAllowAll...)
	m.wantHeard(t, "main", 0, "skillgate checks your final answer")
	m.wantHeard(t, "main", 2, "No tool result of this session shows the number in “116 tests”")

	rows := records[struct {
		Blocked, OK bool
		Matches     []struct{ Value, ToolCallID string }
	}](w, "answer-gate")
	if len(rows) != 2 || !rows[0].Blocked || !rows[1].OK || len(rows[1].Matches) == 0 || rows[1].Matches[0].Value != "12" {
		t.Errorf("want a refusal and then a sourced answer, got %+v", rows)
	}
}
