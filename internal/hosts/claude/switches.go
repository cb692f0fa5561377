package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

// offVariables are those of --bare, --safe-mode and --restricted. Under each, Claude Code skips the user's and the project's hooks.
var offVariables = []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"}

// switches are the settings that keep hooks from running. A later file's values replace those of an earlier one.
type switches struct {
	DisableAllHooks *bool
	Env             map[string]json.RawMessage
	// These two count in managed settings alone. The second is true, or a list of what only plugins may bring.
	AllowManagedHooksOnly         *bool
	StrictPluginOnlyCustomization json.RawMessage
}

// switchedOff reports all that keeps Claude Code from running hooks that are installed. own are the user's and the project's settings.
func switchedOff(variables settings.Variables, own []string) (problems []hosts.Problem) {
	managed := managedFiles(variables)
	// These hooks run in spite of all but a managed disableAllHooks.
	hasManagedHooks := hosts.ManagedIn(managed...) != nil
	// setBy gives, for each switch that is on, the file that says so.
	setBy := map[string]string{}
	for _, file := range slices.Concat(own, managed) {
		isManaged := slices.Contains(managed, file)
		for key, isOn := range readSwitches(file, isManaged) {
			delete(setBy, key)
			if isOn && (!hasManagedHooks || (isManaged && key == disableAll)) {
				setBy[key] = file
			}
		}
	}
	for _, key := range slices.Concat([]string{disableAll, managedOnly, pluginsOnly}, offVariables) {
		file := setBy[key]
		switch {
		case slices.Contains(managed, file):
			problems = append(problems, hosts.Problem{
				What: file + " sets " + key + ", so Claude Code skips skillgate's hooks.",
				Cure: "Ask your administrator to remove " + key + ", or to put skillgate's hooks into the managed settings.",
			})
		case file != "":
			problems = append(problems, hosts.Problem{What: file + " switches all hooks off.", Cure: "Remove " + key + " from it."})
		case isTruthy(variables[key]):
			problems = append(problems, hosts.Problem{
				What: key + " is set, so Claude Code skips skillgate's hooks.", Cure: "Unset " + key + ", and take it out of your shell's profile.",
			})
		}
	}
	return problems
}

const (
	disableAll  = "disableAllHooks"
	managedOnly = "allowManagedHooksOnly"
	pluginsOnly = "strictPluginOnlyCustomization"
)

// readSwitches gives those that a file mentions, and whether each stops hooks.
func readSwitches(file string, isManaged bool) map[string]bool {
	var s switches
	hooksettings.Get(file, "", &s)
	found := map[string]bool{}
	if s.DisableAllHooks != nil {
		found[disableAll] = *s.DisableAllHooks
	}
	for _, name := range offVariables {
		if value := s.Env[name]; value != nil {
			found[name] = isTruthy(strings.Trim(string(value), `"`))
		}
	}
	if isManaged && s.AllowManagedHooksOnly != nil {
		found[managedOnly] = *s.AllowManagedHooksOnly
	}
	if locked := string(s.StrictPluginOnlyCustomization); isManaged && locked != "" {
		found[pluginsOnly] = locked == "true" || strings.Contains(locked, `"hooks"`)
	}
	return found
}

func isTruthy(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}
