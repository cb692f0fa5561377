package claude

import (
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

var hooked = []string{
	sessionStart, promptSubmit, promptExpansion, preTool, postTool, postToolFailure, postToolBatch,
	subagentStart, subagentStop, stop, preCompact, sessionEnd,
}

func (h Host) settings() hosts.Settings {
	return hosts.Settings{
		Host: h.Name(), Events: hooked, MergesEqual: true, Reads: hooksettings.Extras{ByteOrderMark: true},
		Hook: func(hook hooksettings.Hook) hooksettings.Hook {
			// A hook that dies must stop a call, but not lock the user out of prompting or finishing.
			if hook.Event == preTool {
				hook.OnFailure = "block"
			}
			return hook
		},
	}
}

// Install adds the hooks to Claude Code's settings.
func (h Host) Install(target hosts.Target) ([]string, error) {
	return h.settings().Install(target)
}

// Uninstall takes the hooks out again.
func (h Host) Uninstall(target hosts.Target) ([]string, error) {
	return h.settings().Uninstall(target)
}

// Inspect reads the settings.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	settings := h.settings()
	setup := settings.Inspect(target)
	setup.Problems = append(setup.Problems, settings.SwitchedOff(target, "/disableAllHooks", true)...)
	return setup
}
