package gemini

import (
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/hosts"
)

func systemSettings() string {
	return filepath.Join(hosts.OnThisSystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`), "settings.json")
}

func managedHooks(hosts.Target) []hosts.Installed { return hosts.ManagedIn(systemSettings()) }

// Managed gives the system settings, which also override a user's switch for all hooks.
func (h Host) Managed(command []string) []hosts.ManagedFile {
	return []hosts.ManagedFile{hosts.ManagedJSON(systemSettings(), struct {
		Config map[string]bool `json:"hooksConfig"`
		Hooks  hosts.HookTable `json:"hooks"`
	}{map[string]bool{"enabled": true}, h.settings().Table(command)})}
}
