package claude

import (
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

const dropInFolder = "managed-settings.d"

func managedFolder() string {
	return hosts.OnThisSystem("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
}

// managedFiles lists the administrator's settings, the weakest first.
func managedFiles(variables settings.Variables) (files []string) {
	for _, folder := range []string{managedFolder(), variables["CLAUDE_CODE_MANAGED_SETTINGS_PATH"]} {
		if folder != "" {
			dropIns, _ := filepath.Glob(filepath.Join(folder, dropInFolder, "*.json")) // A malformed pattern matches nothing.
			files = slices.Concat(files, []string{filepath.Join(folder, "managed-settings.json")}, dropIns)
		}
	}
	return files
}

func managedHooks(target hosts.Target) []hosts.Installed {
	return hosts.ManagedIn(managedFiles(target.Variables)...)
}

// Managed gives a file of its own, which Claude Code merges with the other managed settings.
func (h Host) Managed(command []string) []hosts.ManagedFile {
	file := filepath.Join(managedFolder(), dropInFolder, "skillgate.json")
	return []hosts.ManagedFile{hosts.ManagedJSON(file, map[string]hosts.HookTable{"hooks": h.settings().Table(command)})}
}
