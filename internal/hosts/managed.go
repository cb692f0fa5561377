package hosts

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

// Manageable is a host that has managed settings: those that an administrator puts above every user's.
type Manageable interface {
	// Managed gives the files that make the host run a command as its hook, for all users of a machine like this one.
	Managed(command []string) []ManagedFile
}

// ManagedFile is one of a host's managed settings.
type ManagedFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// OnThisSystem picks the folder of a host's managed settings.
func OnThisSystem(linux, macOS, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return macOS
	case "windows":
		return windows
	}
	return linux
}

// ManagedJSON gives a file of settings.
func ManagedJSON(path string, settings any) ManagedFile {
	var content strings.Builder
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(settings) // Settings always encode.
	return ManagedFile{path, content.String()}
}

// HookTable is the value of "hooks" in a host's settings.
type HookTable map[string][]HookGroup

// HookGroup is one entry of an event.
type HookGroup struct {
	Hooks []hooksettings.Hook `json:"hooks"`
}

// Table gives Hooks in the form of the host's settings.
func (s Settings) Table(command []string) HookTable {
	table := HookTable{}
	for _, hook := range s.Hooks(command) {
		table[hook.Event] = []HookGroup{{[]hooksettings.Hook{hook}}}
	}
	return table
}

// ManagedHook describes a hook in an administrator's file; nil if its command is not skillgate's.
func ManagedHook(file, command string) []Installed {
	if !hooksettings.IsOurs(command) {
		return nil
	}
	return []Installed{{File: file, Command: hooksettings.Words(command), Managed: true}}
}

// ManagedIn gives those of an administrator's JSON files that call skillgate.
func ManagedIn(files ...string) (found []Installed) {
	for _, file := range files {
		hooks, _ := hooksettings.Installed(file) // What cannot be read installs nothing.
		if len(hooks) > 0 {
			found = append(found, ManagedHook(file, hooks[0].Command)...)
		}
	}
	return found
}

// IsManaged reports whether managed settings make the host call skillgate.
func (s Setup) IsManaged() bool {
	return slices.ContainsFunc(s.Hooks, func(installed Installed) bool { return installed.Managed })
}

// ManagedCure is the cure for managed hooks that do not work.
func ManagedCure(host string) string {
	return "Ask your administrator to install what `skillgate init --managed --host " + host + "` prints."
}
