//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// node is the Node that .ci/e2e installs.
var node = os.Getenv("E2E_NODE")

type fields = map[string]any

// host is how to drive one agent: the words for its tools, and how it is started.
type host struct {
	name   string
	skills string
	// files are what the host needs in the project to have a sub-agent called "reviewer".
	files map[string]string

	shell    func(command string) toolCall
	shellIn  func(dir, command string) toolCall
	skill    func(name string) toolCall
	read     func(path string) toolCall
	readPart func(path string) toolCall
	write    func(path, content string) toolCall
	delegate func(task string) toolCall
	// finish ends a sub-agent.
	finish turn

	// skillFix and readFix are how a denial names the host's own tools, and refusal is how the host refuses a call itself.
	skillFix, readFix, refusal string

	// gone is what the model is told of a hook that fails, where that is not the hook's own complaint.
	gone string
	// env is what the user's profile must set.
	env []string

	start func(w *world, s session) *model
}

// session is one run of a host.
type session struct {
	prompt  string
	scripts map[string][]turn
	// invoke is a skill that the user calls by name.
	invoke string
	// strict leaves the host's own permission check on, with nobody to answer it.
	strict bool
	// allowed are the programs that the user's rules allow. The host's own permission check is then on for all else.
	allowed []string
	// env is the user's own.
	env []string
	// codeMode picks a model of Codex that calls its tools from a script.
	codeMode bool
	// mcp gives the host the server of mcp_server.mjs.
	mcp bool
	// hooksOf names the hosts for which init is run, if not for this one alone.
	hooksOf []string
	// resumes says that a refused answer must get its second turn.
	resumes bool
}

// text is the prompt, with the host's mark before the name of a skill to invoke.
func (s session) text(mark string) string {
	if s.invoke != "" {
		return mark + s.invoke + " " + s.prompt + " SCRIPT:main"
	}
	return s.prompt + " SCRIPT:main"
}

func (w *world) installed(pattern string) string {
	found, _ := filepath.Glob(modules + "/" + pattern)
	if len(found) == 0 {
		w.t.Fatalf("%s is not installed in %s", pattern, modules)
	}
	return found[0]
}

const reviewer = "---\nname: reviewer\ndescription: Reviews.\n---\nReview.\n"

var allHosts = []host{claudeHost, dshHost, codexHost, geminiHost, opencodeHost, copilotHost, piHost}

var claudeHost = host{
	name: "claude", skills: ".claude/skills", files: map[string]string{".claude/agents/reviewer.md": reviewer},
	shell: claudeBash, skill: claudeSkill,
	shellIn:  func(dir, command string) toolCall { return claudeBash("(cd " + dir + " && " + command + ")") },
	read:     func(path string) toolCall { return toolCall{"Read", fields{"file_path": path}} },
	readPart: func(path string) toolCall { return toolCall{"Read", fields{"file_path": path, "limit": 2}} },
	write: func(path, content string) toolCall {
		return toolCall{"Write", fields{"file_path": path, "content": content}}
	},
	delegate: func(task string) toolCall {
		return toolCall{"Agent", fields{"description": "review", "prompt": task, "subagent_type": "reviewer", "run_in_background": false}}
	},
	finish: say("Reviewed."), skillFix: "with the Skill tool", readFix: "with the Read tool", refusal: `"is_error":true`,
	start: func(w *world, s session) *model {
		prompt := strings.TrimSuffix(s.text("/"), " SCRIPT:main")
		if s.allowed != nil {
			return w.claude(prompt, s.scripts, "--allowedTools", "Bash("+strings.Join(s.allowed, ":*),Bash(")+":*)")
		}
		if s.mcp {
			return w.claude(prompt, s.scripts, "--mcp-config", `{"mcpServers": `+w.mcpServers(s)+"}", "--allowedTools", "mcp__my-files")
		}
		if s.strict {
			return w.claude(prompt, s.scripts)
		}
		return w.claude(prompt, s.scripts, claudeAllowAll...)
	},
}

var dshHost = host{
	name: "dsh", skills: ".agents/skills",
	shell: func(command string) toolCall {
		return toolCall{"bash", fields{"command": command, "description": "test"}}
	},
	shellIn: func(dir, command string) toolCall {
		return toolCall{"bash", fields{"command": command, "description": "test", "workdir": dir}}
	},
	skill:    func(name string) toolCall { return toolCall{"skill", fields{"name": name}} },
	read:     func(path string) toolCall { return toolCall{"read", fields{"file_path": path}} },
	readPart: func(path string) toolCall { return toolCall{"read", fields{"file_path": path, "limit": 2}} },
	write: func(path, content string) toolCall {
		return toolCall{"write", fields{"file_path": path, "content": content}}
	},
	delegate: func(task string) toolCall {
		return toolCall{"subagent", fields{"description": "review", "prompt": task}}
	},
	finish: say("Reviewed."), skillFix: "with the skill tool", readFix: "with the read tool", refusal: "sandbox",
	start: func(w *world, s session) *model {
		m, _ := w.dsh(s, "")
		return m
	},
}

// dsh also gives what the user is shown. patches are added to the host's configuration.
func (w *world) dsh(s session, patches string, env ...string) (*model, string) {
	m := newModel(w.t, chatCompletions{}, s.scripts)
	if s.mcp {
		patches += fmt.Sprintf("- insert: [{id: mcp, name: '@deepseek-ai/dsh-mcp-client', config: {serverName: my-files, transport: stdio, command: %q, args: %s}}]\n", node, w.mcpArguments())
	}
	w.write(w.temp+"/patch.yml", "- { id: web-search-deepseek, disabled: true }\n- { id: tool-web, disabled: true }\n"+patches)
	mode := "workspace-write"
	if s.strict {
		mode = "read-only"
	}
	return m, w.run(append(env,
		"DSH_HOME="+w.home+"/.dsh", "DEEPSEEK_BASE_URL="+m.url, "DEEPSEEK_API_KEY=made-up", "DSH_TELEMETRY_MODE=DISABLED", "DSH_TELEMETRY_DISABLED=1", "DSH_PERMISSION_MODE="+mode,
		"DSH_SKILL_GATE_JUDGE_TIMEOUT_MS=60000",
	), node, w.installed("@deepseek-ai/dsh/lib/bin.js"), "--profile", "headless", "--patch", w.temp+"/patch.yml", s.text("/"))
}

func codexShell(command string) toolCall {
	return toolCall{"exec_command", fields{"cmd": command, "login": false, "yield_time_ms": 30000}}
}

var codexHost = host{
	name: "codex", skills: ".agents/skills",
	files: map[string]string{".codex/agents/reviewer.toml": "name = \"reviewer\"\ndescription = \"Reviews.\"\ndeveloper_instructions = \"Review.\"\n"},
	shell: codexShell,
	shellIn: func(dir, command string) toolCall {
		return toolCall{"exec_command", fields{"cmd": command, "login": false, "yield_time_ms": 30000, "workdir": dir}}
	},
	skill:    func(name string) toolCall { return codexShell("sed -n '1,200p' .agents/skills/" + name + "/SKILL.md") },
	read:     func(path string) toolCall { return codexShell("cat " + path) },
	readPart: func(path string) toolCall { return codexShell("head -n 2 " + path) },
	write: func(path, content string) toolCall {
		return toolCall{"apply_patch", "*** Begin Patch\n*** Add File: " + path + "\n+" + content + "*** End Patch\n"}
	},
	delegate: func(task string) toolCall {
		return toolCall{"multi_agent_v1.spawn_agent", fields{"message": task, "agent_type": "reviewer"}}
	},
	finish: say("Reviewed."), skillFix: "by running `cat '", readFix: "with a plain `cat`", refusal: "Read-only file system",
	start: func(w *world, s session) *model {
		m := newModel(w.t, responses{}, s.scripts)
		sandbox := "workspace-write"
		if s.strict {
			sandbox = "read-only"
		}
		// The sandbox keeps git from its own folder. What a rule allows runs outside it.
		rules := `prefix_rule(pattern=["git", ["add", "commit"]], decision="allow")` + "\n"
		for _, program := range s.allowed {
			rules += fmt.Sprintf("prefix_rule(pattern=[%q], decision=\"allow\")\n", program)
		}
		w.write(w.home+"/.codex/rules/default.rules", rules)
		if s.mcp {
			ofInit, _ := os.ReadFile(w.home + "/.codex/config.toml")
			server := fmt.Sprintf("\n[mcp_servers.my-files]\ncommand = %q\nargs = %s\nrequired = true\ndefault_tools_approval_mode = \"approve\"\n", node, w.mcpArguments())
			w.write(w.home+"/.codex/config.toml", string(ofInit)+server)
		}
		w.trustCodexHooks(m.url)
		name := cmp.Or(map[bool]string{true: "gpt-6.2-sol"}[s.codeMode], "gpt-5.5")
		w.run(w.codexEnvironment(), w.codexBinary(), "exec", "--json", "-m", name, "-s", sandbox, s.text("$"))
		return m
	},
}

func geminiShell(command string) toolCall {
	return toolCall{"run_shell_command", fields{"command": command}}
}

var geminiHost = host{
	name: "gemini", skills: ".gemini/skills", files: map[string]string{"../.gemini/agents/reviewer.md": reviewer},
	shell: geminiShell,
	shellIn: func(dir, command string) toolCall {
		return toolCall{"run_shell_command", fields{"command": command, "dir_path": dir}}
	},
	skill: func(name string) toolCall { return toolCall{"activate_skill", fields{"name": name}} },
	read:  func(path string) toolCall { return toolCall{"read_file", fields{"file_path": path}} },
	readPart: func(path string) toolCall {
		return toolCall{"read_file", fields{"file_path": path, "start_line": 1, "end_line": 2}}
	},
	write: func(path, content string) toolCall {
		return toolCall{"write_file", fields{"file_path": path, "content": content}}
	},
	delegate: func(task string) toolCall {
		return toolCall{"invoke_agent", fields{"agent_name": "reviewer", "prompt": task}}
	},
	finish:   calls(toolCall{"complete_task", fields{"result": "Reviewed."}}),
	skillFix: "with the activate_skill tool", readFix: "with the read_file tool", refusal: `"error"`,
	start: func(w *world, s session) *model {
		m := newModel(w.t, generateContent{}, s.scripts)
		w.write(w.home+"/.gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false},
			"telemetry": {"enabled": false}, "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}, "tools": {"useRipgrep": false},
			"model": {"disableLoopDetection": true}, "mcpServers": `+w.mcpServers(s)+"}")
		mode := "yolo"
		if s.strict || s.allowed != nil {
			mode = "default"
		}
		if s.allowed != nil {
			w.write(w.home+"/.gemini/policies/allowed.toml",
				"[[rule]]\ntoolName = \"run_shell_command\"\ndecision = \"allow\"\npriority = 100\nallowRedirection = true\ncommandPrefix = "+encode(s.allowed)+"\n")
		}
		w.run([]string{
			"GEMINI_CLI_HOME=" + w.home, "GOOGLE_GEMINI_BASE_URL=" + m.url, "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true",
		}, node, w.installed("@google/gemini-cli/bundle/gemini.js"), "-m", "gemini-2.5-flash", "--approval-mode", mode, "-p", s.text("/"))
		return m
	},
}

var opencodeHost = host{
	name: "opencode", skills: ".opencode/skills", files: map[string]string{".opencode/agents/reviewer.md": "---\ndescription: Reviews.\nmode: subagent\n---\nReview.\n"},
	shell: dshHost.shell, shellIn: dshHost.shellIn, skill: dshHost.skill,
	read:     func(path string) toolCall { return toolCall{"read", fields{"filePath": path}} },
	readPart: func(path string) toolCall { return toolCall{"read", fields{"filePath": path, "limit": 2}} },
	write: func(path, content string) toolCall {
		return toolCall{"write", fields{"filePath": path, "content": content}}
	},
	delegate: func(task string) toolCall {
		return toolCall{"task", fields{"description": "review", "prompt": task, "subagent_type": "reviewer"}}
	},
	finish: say("Reviewed."), skillFix: "with the skill tool", readFix: "with the read tool", refusal: "rejected permission",
	start: func(w *world, s session) *model {
		m := newModel(w.t, chatCompletions{}, s.scripts)
		permission := map[string]string{"*": "allow"}
		if s.strict || s.allowed != nil {
			permission["*"] = "ask"
		}
		for _, program := range s.allowed {
			permission[program+" *"] = "allow"
		}
		servers := "{}"
		if s.mcp {
			servers = fmt.Sprintf(`{"my-files": {"type": "local", "command": [%q, %s}}`, node, w.mcpArguments()[1:])
		}
		w.write("opencode.json", fmt.Sprintf(`{"mcp": %s, "model": "mock/m", "small_model": "mock/m", "enabled_providers": ["mock"], "autoupdate": false, "share": "disabled",
			"snapshot": false, "permission": {"bash": %s}, "experimental": {"continue_loop_on_deny": true},
			"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "made-up"},
			"models": {"m": {"limit": {"context": 200000, "output": 8000}}}}}}`, servers, encode(permission), m.url))
		env := []string{"npm_config_offline=true", "npm_config_registry=" + m.url}
		for _, name := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"} {
			env = append(env, "OPENCODE_DISABLE_"+name+"=1")
		}
		binary := w.installed("opencode-linux-*64/bin/opencode")
		switch {
		case s.resumes:
			w.serveOpenCode(env, binary, s, m)
		case s.invoke != "":
			w.run(env, binary, "run", "--command", s.invoke, s.prompt+" SCRIPT:main")
		default:
			w.run(env, binary, "run", s.text(""))
		}
		return m
	},
}
