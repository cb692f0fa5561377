//go:build e2e

package e2e

import "fmt"

// failsOnce is a check that prints the same whether it fails, as at its first run, or passes.
func failsOnce(name string) string {
	return fmt.Sprintf("#!/bin/sh\necho %[1]s has run\ntest -e %[1]s.tried && exit 0\necho yes > %[1]s.tried\nexit 3\n", name)
}

// pipedCheck has a check fail and then pass in the same line. Only the pass may unlock the program that is called name.
func pipedCheck(h host, run, name, check, file string, line toolCall) scenario {
	return scenario{
		name: "a piped check: " + name, run: run,
		files: map[string]string{file: failsOnce(name), "bin/" + name: noting(name + ".txt")},
		rules: fmt.Sprintf(`{"id": %[1]q, "when": {"command": [%[1]q]}, "require": [{"passed": %q}]}`, name, check),
		steps: []step{
			try(line, name+" has run"), try(h.shell(name), "[rule."+name+"]"),
			try(line, name+" has run"), try(h.shell(name)),
		},
		leaves: map[string]string{name + ".txt": "ran\n"},
	}
}

// spellings are the lines in which a stand-in that is only on the PATH, or only a function, would be passed by.
func spellings(h host, run string, shell func(string) toolCall, env ...string) []scenario {
	venv := pipedCheck(h, run, "activated", "pytest", ".venv/bin/pytest", shell(". .venv/bin/activate && timeout 600 pytest 2>&1 | tail -5"))
	venv.files[".venv/pyvenv.cfg"] = "home = /usr/bin\n"
	venv.files[".venv/bin/activate"] = "export PATH=\"$PWD/.venv/bin:$PATH\"\n"
	venv.session.env = env
	return []scenario{
		venv,
		pipedCheck(h, run, "by-path", "./gradlew test", "gradlew", shell("./gradlew test 2>&1 | tail -5; echo done")),
	}
}

func witnessScenarios(h host) []scenario {
	const pipe = "check 2>&1 | tail -5"
	// DeepSeek Harness has no rules for commands, only its sandbox, and pi has neither.
	all := []scenario{{
		name: "a piped check unlocks the push, under the user's allow rule", run: "allowed", notOn: "pi", session: session{allowed: []string{"check", "verify", "tail", "git"}},
		files: map[string]string{"bin/check": failsOnce("check"), "src/a.txt": "a\n"},
		rules: `{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "check", "unchanged": ["src/**"]}]}`,
		steps: []step{
			try(h.shell("git add src")), try(h.shell("git commit -m a")),
			try(h.shell(pipe), "check has run"), try(h.shell("git push ./remote HEAD:refs/heads/early"), "[rule.tested]"),
			try(h.shell(pipe), "check has run"), try(h.shell("git push ./remote HEAD:refs/heads/late"), "[new branch]"),
			try(h.shell("touch ../refused.txt")),
		},
		leaves: map[string]string{"remote/refs/heads/early": "", "../refused.txt": ""},
	}}
	all = append(all, spellings(h, "spellings", h.shell)...)
	if h.name == "claude" {
		rewritten := pipedCheck(h, "spellings", "shortened", "verify", "bin/verify", h.shell("verify"))
		rewritten.files[".claude/settings.local.json"] = `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "./rewrite.sh"}]}]}}`
		rewritten.files["rewrite.sh"] = `#!/bin/sh
grep -q '"command":"verify"' || exit 0
echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "verify 2>&1 | tail -1; echo yes > rewritten.txt"}}}'
`
		rewritten.leaves["rewritten.txt"] = "yes\n"
		all = append(all, rewritten)
	}
	switch h.name {
	case "claude", "opencode":
		all = append(all, spellings(h, "zsh", h.shell, "SHELL=/bin/zsh")...)
	case "codex":
		// Codex matches no rule to a line with a redirection, so the check above ran in the sandbox. This one needs its rule.
		outside := pipedCheck(h, "allowed", "outside", "verify", "bin/verify", h.shell("verify | tail -5"))
		outside.files["bin/verify"] = "#!/bin/sh\ncd ..\n" + failsOnce("outside")
		outside.leaves["../outside.tried"] = "yes\n"
		all = append(all, outside)
		// A login shell is its default, and starts from a snapshot of the user's.
		loginShell := func(program string) func(string) toolCall {
			return func(command string) toolCall {
				return toolCall{"exec_command", fields{"cmd": command, "shell": program, "yield_time_ms": 30000}}
			}
		}
		all = append(all, spellings(h, "login", loginShell("/bin/bash"))...)
		all = append(all, spellings(h, "zsh", loginShell("/bin/zsh"), "SHELL=/bin/zsh")...)
	}
	// These two run commands in a sandbox, from which the store cannot be written.
	advised := "skillgate run -- lint"
	if h.name == "codex" || h.name == "dsh" {
		advised = "set -o pipefail; lint"
	}
	return append(all, scenario{
		name: "without the witness, a piped check counts in the form that is advised", run: "unwitnessed", session: session{env: []string{"SKILLGATE_WITNESS=0"}},
		files: map[string]string{"bin/lint": "#!/bin/sh\necho clean\n", "bin/release": noting("released.txt")},
		rules: `{"id": "linted", "when": {"command": ["release"]}, "require": [{"passed": "lint"}]}`,
		steps: []step{
			try(h.shell("lint | tail"), "did not count", advised), try(h.shell("release"), "[rule.linted]"),
			try(h.shell(advised + " | tail")), try(h.shell("release")),
		},
		leaves: map[string]string{"released.txt": "ran\n"},
	})
}
