package places

// Hosts has a row for each host. After a change, `go test ./internal/base/places -update` gives it to Rego.
var Hosts = []Host{{
	Name: "claude", Folder: ".claude", UserFolder: ".claude", Variable: "CLAUDE_CONFIG_DIR", Moves: ".claude", ProjectVariable: "CLAUDE_PROJECT_DIR",
	State:    []string{".claude.json*", ".cache/claude*", ".local/share/claude", ".local/state/claude", "Library/Caches/claude-cli-nodejs"},
	Settings: []string{"settings.json"}, PrivateSettings: "settings.local.json",
	Skills: []string{".claude/skills"}, NamesSkillsByFolder: true, Profiles: []string{"agents"}, Marketplace: "plugins", Transcripts: []string{"projects"},
	Phrases: map[string]string{
		"loadSkill": "Load the skill `{name}` with the Skill tool, wait for its text",
		"readFile":  "Read all of {path} with the Read tool (no offset or limit), wait for its text",
		"writeFile": "Write it with the Write tool",
	},
}, {
	Name: "dsh", UserFolder: ".dsh", Variable: "DSH_HOME", Moves: ".dsh",
	Settings: []string{"cordis.patch.yml", "profiles/*/cordis.patch.yml"}, Plugins: []string{".", "plugins"},
	Skills: []string{".agents/skills", ".dsh/skills"}, Transcripts: []string{"sessions"},
	Phrases: map[string]string{
		"loadSkill": "Load the skill `{name}` with the skill tool, wait for its text",
		"readFile":  "Read all of {path} with the read tool (no offset or limit) or, if that cuts it, with a plain `cat`, wait for its text",
		"writeFile": "Write it with the write tool",
		"runIn":     "Send this command again with workdir set to {dir}",
		"pipeCheck": "set -o pipefail; {check} | tail",
	},
}, {
	Name: "codex", Folder: ".codex", UserFolder: ".codex", Variable: "CODEX_HOME", Moves: ".codex",
	Settings: []string{"hooks.json", "config.toml"},
	Skills:   []string{".agents/skills", ".codex/skills"}, Transcripts: []string{"sessions", "archived_sessions"},
	Phrases: map[string]string{
		"loadSkill":     "Load the skill `{name}` by printing the whole of its SKILL.md with `cat`",
		"loadSkillFrom": "Load the skill `{name}` by running `cat {file}`, wait for its text",
		"readFile":      "Print all of {path} with a plain `cat`, with max_output_tokens high enough that nothing is cut, wait for its text",
		"writeFile":     "Write it with apply_patch",
		"runIn":         "Ask the user to start Codex in {dir}: its hooks cannot see a call's workdir",
		"pipeCheck":     "set -o pipefail; {check} | tail",
	},
}, {
	Name: "gemini", Folder: ".gemini", UserFolder: ".gemini", Variable: "GEMINI_CLI_HOME", Moves: ".", ProjectVariable: "GEMINI_PROJECT_DIR",
	Settings: []string{"settings.json", ".env"},
	Skills:   []string{".gemini/skills", ".agents/skills"}, Profiles: []string{"agents"}, OwnDialect: true,
	Phrases: map[string]string{
		"loadSkill": "Load the skill `{name}` with the activate_skill tool, wait for its text",
		"readFile":  "Read all of {path} with the read_file tool (no start_line or end_line) or, if that cuts it, with a plain `cat`, wait for its text",
		"writeFile": "Write it with the write_file tool",
		"runIn":     "Send this command again with dir_path set to {dir}",
	},
}, {
	Name: "opencode", Folder: ".opencode", UserFolder: ".config/opencode", Variable: "XDG_CONFIG_HOME", Moves: ".config",
	State:   []string{".local/share/opencode", ".local/state/opencode", ".cache/opencode"},
	Plugins: []string{"plugins", "plugin"},
	Skills:  []string{".opencode/skills", ".claude/skills", ".agents/skills", ".config/opencode/skills"}, Profiles: []string{"agents", "agent"}, OwnDialect: true,
	Phrases: map[string]string{
		"loadSkill": "Load the skill `{name}` with the skill tool, wait for its text",
		"readFile":  "Read all of {path} with the read tool (no offset or limit) or, if that cuts it, with a plain `cat`, wait for its text",
		"writeFile": "Write it with the write tool",
		"runIn":     "Send this command again with workdir set to {dir}",
	},
}, {
	Name: "copilot", Folder: ".github", SharesFolder: true, UserFolder: ".copilot", Variable: "COPILOT_HOME", Moves: ".copilot", ProjectVariable: "COPILOT_PROJECT_DIR",
	State:           []string{".cache/copilot", "Library/Caches/copilot"},
	Settings:        []string{"hooks/skillgate.json"},
	ProjectSettings: []string{"copilot/settings.json", "copilot/settings.local.json"}, UserSettings: []string{"settings.json", "config.json"},
	Skills: []string{".github/skills", ".agents/skills", ".claude/skills", ".copilot/skills"}, Profiles: []string{"agents"}, OwnDialect: true,
	Transcripts: []string{"session-state"},
	Phrases: map[string]string{
		"loadSkill": "Load the skill `{name}` with the skill tool, wait for its text",
		"readFile":  "Read all of {path} with the view tool (no view_range; for a large file, forceReadLargeFiles), wait for its text",
		"writeFile": "Write it with the create tool or apply_patch",
	},
}, {
	Name: "pi", Folder: ".pi", UserFolder: ".pi/agent", Variable: "PI_CODING_AGENT_DIR", Moves: ".pi/agent",
	Settings: []string{"settings.json"}, Plugins: []string{"extensions"},
	Skills: []string{".pi/skills", ".agents/skills", ".pi/agent/skills"}, Transcripts: []string{"sessions"},
	Phrases: map[string]string{
		"loadSkill":     "Load the skill `{name}` by reading the whole of its SKILL.md with the read tool",
		"loadSkillFrom": "Load the skill `{name}` by reading all of {file} with the read tool, wait for its text",
		"readFile":      "Read all of {path} with the read tool (no offset or limit), wait for its text",
		"writeFile":     "Write it with the write tool",
	},
}}
