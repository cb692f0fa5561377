package gemini

import (
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

func (h Host) settings() hosts.Settings {
	return hosts.Settings{
		Host: h.Name(), MergesEqual: true, Managed: managedHooks, Reads: hooksettings.Extras{Comments: true},
		Events: []string{sessionStart, beforeAgent, beforeTool, afterTool, preCompress, afterAgent, sessionEnd},
		Hook: func(hook hooksettings.Hook) hooksettings.Hook {
			// A hook that dies must stop a call (2). Elsewhere it only warns (1), or the user would be locked out.
			status := 1
			if hook.Event == beforeTool {
				status = 2
			}
			hook.Command, hook.Timeout = hosts.OrExit(hook.Command, status), hook.Timeout*1000
			return hook
		},
	}
}

// Install adds the hooks to Gemini CLI's settings.
func (h Host) Install(target hosts.Target) ([]string, error) {
	return target.Apply(h.settings().Install, installWitness)
}

// Uninstall takes the hooks out again.
func (h Host) Uninstall(target hosts.Target) ([]string, error) {
	return target.Apply(h.settings().Uninstall, uninstallWitness)
}

// Inspect reads the settings and the trusted folders.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	settings := h.settings()
	setup := settings.Inspect(target)
	setup.NoWitness = inspectWitness(target)
	if !setup.IsManaged() {
		setup.Problems = append(setup.Problems, settings.SwitchedOff(target, "/hooksConfig/enabled", false)...)
	}
	if setup.Hooks != nil && isDistrusted(target.UserFolder(h.Name()), target.Root) {
		setup.Problems = append(setup.Problems, hosts.Problem{
			What: "Gemini CLI is told not to trust this folder, and skips its hooks.", Cure: "Start `gemini` here, and trust the folder with /permissions.",
		})
	}
	return setup
}

// isDistrusted goes by the nearest folder with a ruling. Without one, Gemini CLI asks or refuses to start.
func isDistrusted(userFolder, root string) bool {
	var rulings map[string]string
	hooksettings.Get(filepath.Join(userFolder, "trustedFolders.json"), "", &rulings)
	return hosts.NearestRuling(rulings, root) == "DO_NOT_TRUST"
}
