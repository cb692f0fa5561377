//go:build e2e

package e2e

import "testing"

// claudeAgent starts a sub-agent that follows a script of its own.
func claudeAgent(agentType, script string) toolCall {
	return toolCall{"Agent", map[string]any{"subagent_type": agentType, "description": "Work", "prompt": "SCRIPT:" + script, "run_in_background": false}}
}

func TestClaudeRefusesAPluginProfileWithHooks(t *testing.T) {
	w := newWorld(t, map[string]string{
		"../market/.claude-plugin/marketplace.json": `{"name": "local", "owner": {"name": "Example"}, "plugins": [{"name": "kit", "source": "./kit"}]}`,
		"../market/kit/.claude-plugin/plugin.json":  `{"name": "kit", "version": "1.0.0"}`,
		"../market/kit/agents/hooked.md":            "---\nname: hooked\ndescription: Has hooks.\nhooks:\n  Stop: []\n---\nWork.\n",
		"../market/kit/agents/team/plain.md":        "---\nname: plain\ndescription: Has none.\ntools: Bash(touch:*)\n---\nWork.\n",
	})
	for _, args := range [][]string{{"plugin", "marketplace", "add", w.home + "/market"}, {"plugin", "install", "kit@local"}} {
		w.run([]string{"CLAUDE_CONFIG_DIR=" + w.home + "/.claude"}, w.claudeBinary(), args...)
	}
	w.skillgate("init", "--host", "claude")
	m := w.claude("Go.", map[string][]turn{
		"main":   {calls(claudeAgent("kit:hooked", "hooked")), calls(claudeAgent("kit:team:plain", "plain"))},
		"hooked": {calls(claudeBash("echo ran > hooked.txt"))},
		"plain":  {calls(claudeBash("touch a && echo ran > plain.txt"))},
	}, claudeAllowAll...)
	m.wantHeard(t, "main", 1, `hooked.md:4: a plugin profile may not declare \"hooks\"`)
	m.wantHeard(t, "plain", 1, "agent.tool")
	w.wantFile("hooked.txt", "")
	w.wantFile("plain.txt", "")
}

func TestClaudeSubAgentFixesItsAnswer(t *testing.T) {
	w := newSpreadsheetWorld(t)
	w.write(".claude/agents/reporter.md", "---\nname: reporter\ndescription: Reports.\nskills: xlsx\noutputSchema: report.json\n---\nReport.\n")
	w.write(".claude/agents/report.json", `{"type": "object", "required": ["verdict"], "properties": {"verdict": {"enum": ["pass", "fail"]}}}`)
	m := w.claude("Go.", map[string][]turn{
		"main":     {calls(claudeAgent("reporter", "reporter"))},
		"reporter": {calls(claudeBash(importOpenpyxl)), say(`{"verdict": "maybe"}`), say(`{"verdict": "pass", "note": "corrected"}`)},
	}, claudeAllowAll...)
	w.wantFile("ran.txt", "ran\n")
	m.wantHeard(t, "reporter", 2, "$.verdict: value must be one of")
	m.wantHeard(t, "main", 1, "corrected")
}

func TestClaudeSubAgentStopsAtThePolicysTurns(t *testing.T) {
	w := newWorld(t, map[string]string{
		".skillgate/policy.json":   `{"version": 1, "agents": {"host": {"maxTurns": 1}}}`,
		".claude/agents/worker.md": "---\nname: worker\ndescription: Works.\n---\nWork.\n",
	})
	w.skillgate("init", "--host", "claude")
	m := w.claude("Go.", map[string][]turn{
		"main":   {calls(claudeAgent("worker", "worker"))},
		"worker": {calls(claudeBash("echo 1 >> n.txt"), claudeBash("echo 2 >> n.txt")), calls(claudeBash("echo 3 >> n.txt"))},
	}, claudeAllowAll...)
	m.wantHeard(t, "worker", 2, "agent.turns")
	w.wantFile("n.txt", "1\n2\n")
}
