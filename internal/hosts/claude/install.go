package claude

import (
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

var hooked = []string{
	sessionStart, promptSubmit, promptExpansion, preTool, postTool, postToolFailure, postToolBatch,
	subagentStart, subagentStop, stop, preCompact, sessionEnd,
}

func (h Host) settings() hosts.Settings {
	return hosts.Settings{
		Host: h.Name(), Events: hooked, MergesEqual: true, Managed: managedHooks, Reads: hooksettings.Extras{ByteOrderMark: true},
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
	setup.Problems = append(setup.Problems, switchedOff(target.Variables, weakestFirst(settings.Files(target), target))...)
	return setup
}

// weakestFirst moves the user's settings before the project's.
func weakestFirst(files []string, target hosts.Target) []string {
	last := len(files) - 1
	if filepath.Dir(files[last]) != target.UserFolder(Host{}.Name()) || filepath.Dir(files[0]) == filepath.Dir(files[last]) {
		return files
	}
	return slices.Concat(files[last:], files[:last])
}
