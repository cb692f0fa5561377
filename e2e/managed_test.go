//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

// TestManagedSettingsAndALock has no hook but the managed one, and a user who switches off what they can.
func TestManagedSettingsAndALock(t *testing.T) {
	for _, c := range []struct {
		host
		usersSwitches map[string]string
	}{
		{claudeHost, map[string]string{"../.claude/settings.json": `{"disableAllHooks": true}`}},
		{codexHost, map[string]string{".codex/config.toml": "[features]\nhooks = false\n"}},
		{geminiHost, map[string]string{".gemini/settings.json": `{"hooksConfig": {"enabled": false}}`}},
		{copilotHost, map[string]string{"../.copilot/settings.json": `{"disableAllHooks": true}`}},
		{opencodeHost, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c.usersSwitches)
			var printed struct {
				Files []struct{ Path, Content string }
			}
			if err := json.Unmarshal([]byte(w.skillgate("init", "--managed", "--json", "--host", c.name)), &printed); err != nil {
				t.Fatal(err)
			}
			etc := w.home + "/../etc"
			for _, file := range printed.Files {
				w.write(etc+strings.TrimPrefix(file.Path, "/etc"), file.Content)
			}
			w.write(etc+"/skillgate/policy.json", `{"version": 2, "locked": true, "rules": [{"id": "no-deploy", "when": {"command": ["deploy"]}}]}`)
			w.write(".skillgate/policy.json", `{"version": 2, "rules": [{"id": "no-build", "when": {"command": ["build"]}}]}`)
			w.write("bin/deploy", noting("deployed.txt"))
			w.write("bin/build", noting("built.txt"))
			w.etc, w.env = etc, c.env

			says := func(output string, words ...string) {
				for _, text := range words {
					if !strings.Contains(output, text) {
						t.Errorf("%q is not in:\n%s", text, output)
					}
				}
			}
			says(w.skillgate("doctor", "--host", c.name), "system, ok, locked", "installed in /etc/", "answers a test call")
			says(w.skillgate("off"), "except for the rules of the locked system policy")
			refusal, _ := w.command(nil, binaries+"/skillgate", "waive", "no-deploy").CombinedOutput()
			says(string(refusal), "which is locked")

			m := c.start(w, session{prompt: "Go.", scripts: map[string][]turn{"main": {calls(c.shell("deploy")), calls(c.shell("build")), say("Done.")}}})
			m.wantHeard(t, "main", 1, "[rule.no-deploy]")
			w.wantFile("deployed.txt", "")
			w.wantFile("built.txt", "ran\n")
		})
	}
}
