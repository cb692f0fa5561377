package codex

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

func requirementsFile() string {
	return filepath.Join(hosts.OnThisSystem("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`), "requirements.toml")
}

func managedHooks(hosts.Target) (found []hosts.Installed) {
	var requirements struct {
		Hooks struct{ PreToolUse []hosts.HookGroup }
	}
	text, _ := textfile.Read(requirementsFile(), maxConfigBytes) // What cannot be read installs nothing.
	_ = toml.Unmarshal([]byte(text), &requirements)
	for _, group := range requirements.Hooks.PreToolUse {
		for _, hook := range group.Hooks {
			found = append(found, hosts.ManagedHook(requirementsFile(), hook.Command)...)
		}
	}
	return found
}

// Managed gives requirements, whose hooks need no user's trust. Codex wants to be told the folder of their program.
func (h Host) Managed(command []string) []hosts.ManagedFile {
	folderKey := "managed_dir"
	if runtime.GOOS == "windows" {
		folderKey = "windows_managed_dir"
	}
	var content strings.Builder
	fmt.Fprintf(&content, "[features]\nhooks = true\n\n[hooks]\n%s = %s\n", folderKey, quoted(filepath.Dir(command[0])))
	for _, hook := range h.settings().Hooks(command) {
		fmt.Fprintf(&content, "\n[[hooks.%s]]\nhooks = [{type = %q, command = %s, timeout = %d}]\n", hook.Event, hook.Type, quoted(hook.Command), hook.Timeout)
	}
	return []hosts.ManagedFile{{Path: requirementsFile(), Content: content.String()}}
}

func quoted(text string) []byte {
	encoded, _ := toml.Marshal(text) // A string always encodes.
	return encoded
}
