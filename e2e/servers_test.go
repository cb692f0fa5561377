//go:build e2e

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// background starts a program as run does, and stops it when the test ends.
func (w *world) background(env []string, program string, args ...string) (io.Writer, *bufio.Scanner) {
	command := w.command(env, program, args...)
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = command.Wait() })
	return in, bufio.NewScanner(out)
}

// serveOpenCode keeps OpenCode up after its first answer, as its TUI does. `opencode run` alone exits at once.
func (w *world) serveOpenCode(env []string, binary string, s session, m *model) {
	turns := len(s.scripts["main"])
	_, lines := w.background(env, binary, "serve", "--hostname", "127.0.0.1", "--port", "0")
	address := ""
	for address == "" && lines.Scan() {
		_, address, _ = strings.Cut(lines.Text(), "listening on ")
	}
	w.run(env, binary, "run", "--attach", address, "--dir", w.project, s.text(""))
	for end := time.Now().Add(patience); m.requests("main") < turns && time.Now().Before(end); {
		time.Sleep(100 * time.Millisecond)
	}
}

func (w *world) codexBinary() string {
	return w.installed("@openai/codex-linux-*64/vendor/*/bin/codex")
}

func (w *world) codexEnvironment() []string {
	return []string{"CODEX_HOME=" + w.home + "/.codex", "MOCK_KEY=made-up"}
}

// trustCodexHooks configures Codex, and trusts the hooks as /hooks does: with the keys and hashes that Codex itself reports.
func (w *world) trustCodexHooks(modelURL string) {
	config := fmt.Sprintf(`model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
model_providers.mock = { name = "mock", base_url = "%s/v1", env_key = "MOCK_KEY", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false, unbounded_connection_retries = false }
projects.%q.trust_level = "trusted"
`, modelURL, w.project)
	// What init wrote is a table, and so comes last.
	ofInit, _ := os.ReadFile(w.home + "/.codex/config.toml")
	w.write(w.home+"/.codex/config.toml", config+string(ofInit))
	in, lines := w.background(w.codexEnvironment(), w.codexBinary(), "app-server")
	fmt.Fprintln(in, `{"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}`)
	for lines.Scan() {
		var reply struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if _ = json.Unmarshal(lines.Bytes(), &reply); reply.ID == 1 {
			fmt.Fprintf(in, `{"method": "initialized"}`+"\n"+`{"id": 2, "method": "hooks/list", "params": {"cwds": [%q]}}`+"\n", w.project)
		}
		if len(reply.Result.Data) > 0 {
			for _, hook := range reply.Result.Data[0].Hooks {
				config += fmt.Sprintf("hooks.state.%q.trusted_hash = %q\n", hook.Key, hook.CurrentHash)
			}
			w.write(w.home+"/.codex/config.toml", config+string(ofInit))
			return
		}
	}
	w.t.Fatal("Codex did not list its hooks")
}
