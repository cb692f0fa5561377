//go:build e2e

package e2e

import (
	_ "embed"
	"fmt"
)

//go:embed mcp_server.mjs
var mcpServer string

// mcpPrefixes start the names by which each host's model calls the tools of the server my-files.
var mcpPrefixes = map[string]string{
	"claude": "mcp__my-files__", "dsh": "mcp__my-files__", "codex": "mcp__my_files.", "gemini": "mcp_my-files_", "opencode": "my-files_",
	"copilot": "my-files-", "pi": "mcp__my_files__",
}

// mcpArguments installs the server, and gives node's arguments for it, as JSON.
func (w *world) mcpArguments() string {
	w.write(w.home+"/server.mjs", mcpServer)
	return encode([]string{w.home + "/server.mjs", w.project})
}

// mcpServers is the setting of Claude Code, Gemini CLI and Copilot CLI.
func (w *world) mcpServers(s session) string {
	if !s.mcp {
		return "{}"
	}
	return fmt.Sprintf(`{"my-files": {"command": %q, "args": %s}}`, node, w.mcpArguments())
}

func mcpScenarios(h host, w *world) []scenario {
	call := func(tool string, input fields) toolCall { return toolCall{mcpPrefixes[h.name] + tool, input} }
	write := func(name string) toolCall { return call("write_file", fields{"path": w.path(name), "content": "{}\n"}) }
	return []scenario{
		{
			name: "an MCP tool has one name", run: "mcp", session: session{mcp: true},
			rules:  `{"id": "people-deploy", "when": {"tool": ["mcp__my-files__deploy"]}}`,
			steps:  []step{try(write("free.json"), "The server did it."), try(call("deploy", fields{}), "[rule.people-deploy]")},
			leaves: map[string]string{"free.json": "{}\n", "deployed.txt": ""},
		},
		{
			name: "an MCP tool is held to rules on files and commands", run: "mcp",
			rules: `{"id": "frozen", "when": {"write": ["frozen.json"], "command": ["mkdir"]}}`,
			steps: []step{
				try(write("frozen.json"), "changing frozen.json"), try(call("run_command", fields{"command": "mkdir a && echo x > a/b"}), "`mkdir`"),
			},
			leaves: map[string]string{"frozen.json": "", "a/b": ""},
		},
	}
}
