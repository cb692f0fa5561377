//go:build e2e

package e2e

import "testing"

// newTestedWorld has a policy under which pushing and finishing need ./check.sh, and a git that only notes a push.
func newTestedWorld(t *testing.T, check string) *world {
	w := newWorld(t, map[string]string{
		"check.sh": "#!/bin/sh\n" + check + "\n",
		"bin/git":  "#!/bin/sh\nif [ \"$1\" = push ]; then echo pushed >> pushed.txt; else exec /usr/bin/git \"$@\"; fi\n",
		".skillgate/policy.json": `{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"], "finish": ["**/*.go"]},
			"require": [{"passed": "./check.sh", "unchanged": ["**/*.go"]}]}]}`,
	})
	w.skillgate("init", "--host", "claude")
	return w
}

func TestClaudeTestsBeforeFinishingAndPushing(t *testing.T) {
	w := newTestedWorld(t, "echo fine")
	m := w.claude("Go.", map[string][]turn{"main": {
		calls(toolCall{"Write", map[string]any{"file_path": w.path("main.go"), "content": "package main\n"}}),
		say("Done."),
		calls(claudeBash("./check.sh | tail -1")),
		calls(claudeBash("git push")),
		calls(claudeBash("git add main.go && git commit -m Main")),
		calls(claudeBash("git push")),
		say("Done."),
		calls(claudeBash("echo x > refused.txt")),
	}}, claudeAllowAll...)
	m.wantHeard(t, "main", 0, "`./check.sh` must have passed")
	m.wantHeard(t, "main", 2, "Run `./check.sh`, then finish.")
	m.wantHeard(t, "main", 4, "main.go is not added to git")
	w.wantFile("pushed.txt", "pushed\n")
	// The script's last turn is reached only if the second finish was refused too.
	w.wantFile("refused.txt", "")
}

func TestClaudeCountsACheckThatItMovedToTheBackground(t *testing.T) {
	w := newTestedWorld(t, "until [ -e go-on ]; do sleep 0.1; done")
	m := w.claude("Go.", map[string][]turn{"main": {
		calls(toolCall{"Bash", map[string]any{"command": "./check.sh | tail -1", "timeout": 1000}}),
		calls(claudeBash("git push")),
		calls(claudeBash("touch go-on")),
		{calls: []toolCall{claudeBash("sleep 0.5")}, until: "completed (exit code 0)"},
		calls(claudeBash("git push")),
	}}, claudeAllowAll...)
	m.wantHeard(t, "main", 1, "background")
	m.wantHeard(t, "main", 2, "rule.tested")
	w.wantFile("pushed.txt", "pushed\n")
}

// The shell keeps its folder, so a call's two hooks, and the next call's, have different ones.
func TestClaudeFollowsTheShellsFolder(t *testing.T) {
	w := newTestedWorld(t, "echo fine")
	w.write("sub/check.sh", "#!/bin/sh\n")
	m := w.claude("Go.", map[string][]turn{"main": {
		calls(claudeBash("cd sub")), calls(claudeBash("./check.sh")), calls(claudeBash("git push")),
		calls(claudeBash("cd .. && ./check.sh")), calls(claudeBash("git push")),
	}}, claudeAllowAll...)
	m.wantHeard(t, "main", 3, "rule.tested")
	w.wantFile("sub/pushed.txt", "")
	w.wantFile("pushed.txt", "pushed\n")
}
