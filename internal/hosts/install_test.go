package hosts_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

func newTarget(t *testing.T) (target hosts.Target, home string) {
	t.Setenv("PATH", "")
	home = paths.Real(paths.Clean(t.TempDir()))
	variables := settings.Variables{"HOME": home, "SKILLGATE_HOME": t.TempDir()}
	return hosts.Target{Root: home + "/project", Variables: variables, Command: []string{"skillgate-hook"}, Portable: true}, home
}

func contents(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(os.ReadFile(path)))
		}
		return nil
	})
	return files
}

func problems(setup hosts.Setup) (text string) {
	for _, problem := range setup.Problems {
		text += problem.What + " " + problem.Cure + "\n"
	}
	return text
}

func TestInstallAndUndo(t *testing.T) {
	for _, host := range adapters {
		for _, way := range []string{"project", "user", "off the PATH"} {
			t.Run(host.Name()+"/"+way, func(t *testing.T) {
				target, home := newTarget(t)
				if target.User = way == "user"; way == "off the PATH" {
					target.Command, target.Portable = []string{"/opt/it's here/skillgate", "hook"}, false
				}
				if host.Inspect(target).Found {
					t.Error("found in an empty home")
				}
				first, again := must(host.Install(target)), must(host.Install(target))
				if len(first) == 0 || len(again) > 0 {
					t.Errorf("installing changes %v, and doing it again %v", first, again)
				}
				setup := host.Inspect(target)
				if !setup.Found || len(setup.Hooks) != 1 || !slices.Equal(setup.Hooks[0].Command, append(target.Command, host.Name())) {
					t.Errorf("the setup is %+v", setup)
				}
				if got := problems(setup); (got != "") != (host.Name() == "codex") {
					t.Errorf("the problems are %q", got)
				}
				for file, content := range contents(target.Root) {
					if target.User || (filepath.Base(file) != "settings.local.json" && (strings.Contains(content, home) || strings.Contains(content, "/opt/"))) {
						t.Errorf("%s is no file to commit", file)
					}
				}
				must(host.Uninstall(target))
				if left := contents(home); len(left) > 0 {
					t.Errorf("%v are left", slices.Collect(maps.Keys(left)))
				}
			})
		}
	}
}

// Codex binds the user's trust to these very definitions, so a change here switches the gates off at an upgrade.
func TestCodexHooksStayTrusted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands differ there")
	}
	target, home := newTarget(t)
	file := must(adapter("codex").Install(target))[0]
	trust := strings.NewReplacer("/home/user/project", target.Root).Replace(string(must(os.ReadFile("../../testdata/hosts/codex/trusted.toml"))))
	write(t, home+"/.codex/config.toml", trust)
	if got := problems(adapter("codex").Inspect(target)); got != "" {
		t.Error(got)
	}
	write(t, file, strings.Replace(string(must(os.ReadFile(file))), "30", "31", 1))
	if got := problems(adapter("codex").Inspect(target)); !strings.Contains(got, "not trusted: SessionStart.") {
		t.Errorf("after an edit the problems are %q", got)
	}
}

// What each host accepts was found by running it.
func TestInspectFindsSettingsThatTheHostCannotParse(t *testing.T) {
	for _, c := range []struct{ old, saved, want, readBy string }{
		{"{", "{ // Ours.", "has a comment", "gemini"},
		{"{", `{"a": [1, ],`, "has a trailing comma", ""},
		{"{", `{"a": {"b": 1,},`, "has a trailing comma", ""},
		{"{", "\uFEFF{", "has a byte order mark", "claude"},
		{"{", `{"a": ["//", ",]" ],`, "cannot read", "claude codex gemini copilot"},
		{"{", `{"hooks": {},`, `the key "hooks" twice`, ""},
		{`"hooks": {`, `"hooks": {"SessionEnd": [], "sessionEnd": [],`, `essionEnd" twice`, ""},
	} {
		for _, host := range []string{"claude", "codex", "gemini", "copilot"} {
			target, _ := newTarget(t)
			file := must(adapter(host).Install(target))[0]
			write(t, file, strings.Replace(string(must(os.ReadFile(file))), c.old, c.saved, 1))
			if got := problems(adapter(host).Inspect(target)); strings.Contains(got, c.want) == strings.Contains(c.readBy, host) {
				t.Errorf("%s with %s: the problems are %q", host, c.saved, got)
			}
		}
	}
}

func TestInspectFindsProblems(t *testing.T) {
	for _, c := range []struct{ host, file, content, want string }{
		{"claude", ".claude/settings.json", `{"disableAllHooks": true}`, "Remove disableAllHooks"},
		{"claude", ".claude/settings.json", `{`, "not valid JSON"},
		{"claude", "project/.claude/settings.json", `{"hooks": {"Stop": [{"hooks": [{"command": "skillgate hook claude"}]}]}}`, "no skillgate hook for SessionStart"},
		{"claude", ".claude/settings.json", `{"env": {"CLAUDE_CODE_SIMPLE": "1"}}`, "Remove CLAUDE_CODE_SIMPLE"},
		{"claude", ".claude/settings.json", `{"env": {"CLAUDE_CODE_SAFE_MODE": true}}`, "Remove CLAUDE_CODE_SAFE_MODE"},
		{"claude", ".claude/settings.json", `{"env": {"CLAUDE_CODE_SIMPLE": "0"}, "allowManagedHooksOnly": true}`, ""},
		{"claude", "managed/managed-settings.json", `{"allowManagedHooksOnly": true}`, "sets allowManagedHooksOnly"},
		{"claude", "managed/managed-settings.json", `{"disableAllHooks": true}`, "sets disableAllHooks"},
		{"claude", "managed/managed-settings.d/10-hooks.json", `{"strictPluginOnlyCustomization": ["hooks"]}`, "sets strictPluginOnlyCustomization"},
		{"claude", "managed/managed-settings.json", `{"strictPluginOnlyCustomization": ["mcp"], "allowManagedHooksOnly": false}`, ""},
		{"claude", "managed/managed-settings.json", `{"allowManagedHooksOnly": true, "hooks": {"PreToolUse": [{"hooks": [{"command": "skillgate-hook claude"}]}]}}`, ""},
		{"copilot", ".copilot/settings.json", `{"disableAllHooks": true}`, "Remove disableAllHooks"},
		{"copilot", "project/.github/copilot/settings.local.json", `{"disableAllHooks": true}`, "Remove disableAllHooks"},
		{"pi", ".pi/agent/trust.json", `{"/": false}`, "/trust"},
		{"pi", ".pi/agent/settings.json", `{"defaultProjectTrust": "never"}`, "/trust"},
		{"pi", "project/.pi/settings.json", `{"extensions": ["-extensions/skillgate.js"]}`, "switches the extension off"},
		{"pi", "project/.pi/settings.json", `{"extensions": ["!*.js"]}`, "switches the extension off"},
		{"pi", "project/.pi/settings.json", `{"extensions": ["", "!*.js", "+extensions/skillgate.js"]}`, ""},
		{"gemini", ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "Remove hooksConfig.enabled"},
		{"gemini", ".gemini/trustedFolders.json", `{"/": "DO_NOT_TRUST"}`, "/permissions"},
		{"codex", ".codex/config.toml", "[features]\nhooks = false", "switches all hooks off"},
		{"codex", ".codex/config.toml", "", "does not trust this project"},
		{"codex", ".codex/config.toml", "=", "cannot be read"},
		{"opencode", "project/.opencode/plugins/skillgate.js", "// Mine.", "not written by skillgate"},
		{"opencode", "project/.opencode/plugins/skillgate.js", "// Written by `skillgate init`, which replaces this file. `skillgate uninstall` removes it.\n", "another version"},
		{"dsh", ".dsh/profiles/web/package.json", `{"dependencies": {"dsh-skill-gate": "1"}}`, "old skill-gate plugin"},
		{"dsh", ".dsh/profiles/web/cordis.patch.yml", "- insert:\r\n  - id: skill-gate\r\n", "old skill-gate plugin"},
		{"dsh", ".dsh/profiles/web/cordis.patch.yml", "# - id: skill-gate\n- {id: a, config: {log: skill-gate-trace.ndjson}}\n", ""},
	} {
		target, home := newTarget(t)
		target.Variables["CLAUDE_CODE_MANAGED_SETTINGS_PATH"] = home + "/managed"
		must(adapter(c.host).Install(target))
		write(t, filepath.Join(home, c.file), c.content)
		if got := problems(adapter(c.host).Inspect(target)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestCopilotIsNotServedByClaudeSettingsThatItCannotParse(t *testing.T) {
	target, _ := newTarget(t)
	file := must(adapter("claude").Install(target))[0]
	if hooks := adapter("copilot").Inspect(target).Hooks; len(hooks) != 1 {
		t.Errorf("the hooks are %v", hooks)
	}
	write(t, file, "\uFEFF"+string(must(os.ReadFile(file))))
	if hooks := adapter("copilot").Inspect(target).Hooks; len(hooks) != 0 {
		t.Errorf("with a byte order mark, the hooks are %v", hooks)
	}
}

func TestAGitHubFolderIsNoSignOfCopilot(t *testing.T) {
	target, _ := newTarget(t)
	write(t, target.Root+"/.github/workflows/ci.yml", "")
	if adapter("copilot").Inspect(target).Found {
		t.Error("it is found")
	}
}
