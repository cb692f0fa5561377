package codex

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const maxConfigBytes = 16 << 20

type config struct {
	Features struct{ Hooks *bool }
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			Hash    string `toml:"trusted_hash"`
			Enabled *bool
		}
	}
}

// trustProblems says why Codex would skip our hooks in a file, which it does without a word.
func trustProblems(userFolder, root, file string) (problems []hosts.Problem) {
	var c config
	configFile := filepath.Join(userFolder, "config.toml")
	text, err := textfile.Read(configFile, maxConfigBytes)
	if err == nil {
		err = toml.Unmarshal([]byte(text), &c)
	}
	if err != nil && !textfile.IsAbsent(err) {
		return []hosts.Problem{{What: fmt.Sprintf("%s cannot be read: %v", configFile, err), Cure: "Correct the file."}}
	}
	if isFalse(c.Features.Hooks) {
		problems = append(problems, hosts.Problem{What: configFile + " switches all hooks off.", Cure: "Remove features.hooks from it."})
	}
	if filepath.Dir(file) != userFolder && !c.trustsProject(root) {
		problems = append(problems, hosts.Problem{What: "Codex does not trust this project, and skips its hooks.", Cure: "Start `codex` here, and trust the folder."})
	}
	var untrusted []string
	hooks, _ := hooksettings.Installed(file) // Inspect has reported a file that cannot be read.
	for _, hook := range hooks {
		state := c.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", file, snakeCase(hook.Event), hook.Group, hook.Index)]
		if state.Hash != hash(hook.Hook) || isFalse(state.Enabled) {
			untrusted = append(untrusted, hook.Event)
		}
	}
	if untrusted != nil {
		problems = append(problems, hosts.Problem{
			What: "Codex skips these hooks of " + file + ", as they are not trusted: " + strings.Join(untrusted, ", ") + ".",
			Cure: "Start `codex` here, enter /hooks, and trust and enable skillgate's hooks.",
		})
	}
	return problems
}

func isFalse(value *bool) bool { return value != nil && !*value }

func (c *config) trustsProject(root string) bool {
	repository, _ := paths.FindUp(root, ".git")
	for dir, project := range c.Projects {
		dir = paths.Real(paths.Clean(dir))
		if project.Trust == "trusted" && (dir == root || dir == repository) {
			return true
		}
	}
	return false
}

// hash is the one by which Codex knows a definition: of its JSON, with the keys in order.
func hash(hook hooksettings.Hook) string {
	type handler struct {
		Async   bool   `json:"async"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
		Type    string `json:"type"`
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // It always encodes.
		Event string    `json:"event_name"`
		Hooks []handler `json:"hooks"`
	}{snakeCase(hook.Event), []handler{{false, hook.Command, hook.Timeout, hook.Type}}})
	return "sha256:" + store.Digest(bytes.TrimSpace(encoded.Bytes()))
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, letter := range name {
		if i > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}
