// Package settings reads what the user configures outside a policy: variables, folders and switches.
// It imports nothing heavy, because the hook client uses it.
package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/places"
)

// Variables are the environment variables that matter to a decision. A resident engine gets them with each request.
type Variables map[string]string

var (
	relevantPrefixes = []string{"SKILLGATE", "DSH_SKILL_GATE", "DSH_ANSWER_GATE"}
	relevantNames    = map[string]bool{
		"HOME": true, "USERPROFILE": true, "ProgramData": true, "XDG_CONFIG_HOME": true, "XDG_STATE_HOME": true,
		// These tell how a host's shell can reach the witness.
		"SHELL": true, "BASH_ENV": true, "ZDOTDIR": true, "CLAUDE_ENV_FILE": true,
		// These lead to the plugins of one session of Claude Code.
		"CLAUDE_PID": true, "CLAUDE_CODE_PLUGIN_DIRS": true,
		// These switch its hooks off, or name settings that do.
		"CLAUDE_CODE_SIMPLE": true, "CLAUDE_CODE_SAFE_MODE": true, "CLAUDE_CODE_RESTRICTED": true, "CLAUDE_CODE_MANAGED_SETTINGS_PATH": true,
	}
)

// GitVariables say where git finds the user's and the system's configuration.
var GitVariables = []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}

// FromProcess picks the relevant variables of this process.
func FromProcess() Variables {
	variables := Variables{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); isRelevant(name) {
			variables[name] = value
		}
	}
	return variables
}

func isRelevant(name string) bool {
	for _, prefix := range relevantPrefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return relevantNames[name] || places.IsVariable(name) || slices.Contains(GitVariables, name)
}

// Home is the user's home folder, or "" when no variable names it.
func (v Variables) Home() string {
	if home := v["HOME"]; home != "" {
		return home
	}
	return v["USERPROFILE"]
}

// Folder is the value of a variable that names a folder, or else that folder's usual place under the home.
func (v Variables) Folder(variable, underHome string) string {
	if dir := v[variable]; filepath.IsAbs(dir) {
		return dir
	}
	return v.InHome(underHome)
}

// InHome is a path under the home folder, or "" when there is no home.
func (v Variables) InHome(name string) string { return under(v.Home(), name) }

func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// StateDir holds the store and the off switch.
func (v Variables) StateDir() string {
	if dir := v["SKILLGATE_HOME"]; dir != "" {
		if absolute, err := filepath.Abs(dir); err == nil {
			return absolute
		}
	}
	return under(v.Folder("XDG_STATE_HOME", ".local/state"), "skillgate")
}

// UserLayerDir holds the user's policy layer.
func (v Variables) UserLayerDir() string {
	return under(v.Folder("XDG_CONFIG_HOME", ".config"), "skillgate")
}

// SystemLayerDir holds the machine's policy layer. No skillgate variable moves it, so a user cannot shed it.
func (v Variables) SystemLayerDir() string {
	if filepath.Separator == '\\' {
		// Any user can set the variable, so it counts only where the machine's own folder has no layer.
		if dir := under(machineFolder(), "skillgate"); exists(dir) {
			return dir
		}
		return under(v["ProgramData"], "skillgate")
	}
	return "/etc/skillgate"
}

// OffFile is the file that `skillgate off` creates. It is not in the store, so that it works when the store does not.
func (v Variables) OffFile() string { return under(v.StateDir(), "off") }

// PluginOffFile is the DeepSeek Harness plugin's kill switch.
func (v Variables) PluginOffFile() string { return v.InHome(".dsh/skill-gate.off") }

// OffSwitch names the file or variable that switches all gates off, or gives "".
func (v Variables) OffSwitch() string {
	for _, file := range []string{v.OffFile(), v.PluginOffFile()} {
		if exists(file) {
			return file
		}
	}
	if name, value := v.Lookup("SKILLGATE"); value != "" && !isTrue(value) {
		return name
	}
	return ""
}

func exists(file string) bool {
	if file == "" {
		return false
	}
	_, err := os.Lstat(file)
	return err == nil
}
