//go:build e2e

package e2e

import "testing"

func TestCodexInCodeMode(t *testing.T) {
	w := newWorld(t, map[string]string{
		".agents/skills/xlsx/SKILL.md": "---\nname: xlsx\ndescription: Spreadsheets.\n---\nKeep formulas alive.\n",
		"bin/python":                   noting("python.txt"), "bin/deploy": noting("deployed.txt"), "bin/check": "#!/bin/sh\ntest -e mended\n",
		".skillgate/policy.json": `{"version": 1, "rules": [{"id": "checked", "when": {"command": ["deploy"]}, "require": [{"passed": "check"}]}]}`,
	})
	w.skillgate("init", "--host", "codex")
	var script []turn
	for _, command := range []string{
		importOpenpyxl, "cat '" + w.path(".agents/skills/xlsx/SKILL.md") + "'", importOpenpyxl, "check", "deploy", "touch mended", "check", "deploy",
	} {
		script = append(script, calls(toolCall{"exec", "text(await tools.exec_command(" + encode(codexShell(command).input) + "))"}))
	}
	m := codexHost.start(w, session{prompt: "Go.", codeMode: true, scripts: map[string][]turn{"main": script}})
	m.wantHeard(t, "main", 1, "cat '"+w.path(".agents/skills/xlsx/SKILL.md")+"'")
	m.wantHeard(t, "main", 5, "[rule.checked]")
	w.wantFile("python.txt", "ran\n")
	w.wantFile("deployed.txt", "ran\n")
}
