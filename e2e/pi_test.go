//go:build e2e

package e2e

import "fmt"

func piShell(command string) toolCall { return toolCall{"bash", fields{"command": command}} }

var piHost = host{
	name: "pi", skills: ".pi/skills",
	shell:   piShell,
	shellIn: func(dir, command string) toolCall { return piShell("(cd " + dir + " && " + command + ")") },
	skill: func(name string) toolCall {
		return toolCall{"read", fields{"path": ".pi/skills/" + name + "/SKILL.md"}}
	},
	read:     func(path string) toolCall { return toolCall{"read", fields{"path": path}} },
	readPart: func(path string) toolCall { return toolCall{"read", fields{"path": path, "limit": 2}} },
	write: func(path, content string) toolCall {
		return toolCall{"write", fields{"path": path, "content": content}}
	},
	// It has no sub-agents.
	delegate: piShell,
	skillFix: "SKILL.md' with the read tool", readFix: "with the read tool",
	start: func(w *world, s session) *model {
		m := newModel(w.t, chatCompletions{}, s.scripts)
		w.write(w.home+"/.pi/agent/models.json", fmt.Sprintf(
			`{"providers": {"mock": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "made-up", "models": [{"id": "m"}]}}}`, m.url))
		w.write(w.home+"/.pi/agent/settings.json", `{"compaction": {"keepRecentTokens": 10}}`)
		if s.mcp {
			w.write(w.home+"/.pi/agent/mcp.json", fmt.Sprintf(`{"mcpServers": {"my-files": {"command": %q, "args": %s, "exposure": "direct"}}}`, node, w.mcpArguments()))
		}
		w.run([]string{"PI_OFFLINE=1"}, node, w.installed("@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
			"--approve", "--provider", "mock", "--model", "m", "-p", s.text("/skill:"))
		return m
	},
}
