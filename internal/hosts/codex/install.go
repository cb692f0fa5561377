package codex

import (
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

// The user's trust is bound to each hook's definition. Changing one here switches it off for everybody who upgrades.
func (h Host) settings() hosts.Settings {
	return hosts.Settings{
		Host: h.Name(), Managed: managedHooks,
		Events: []string{sessionStart, promptSubmit, preTool, postTool, subagentStart, subagentStop, stop, postCompact, sessionEnd},
		Hook: func(hook hooksettings.Hook) hooksettings.Hook {
			switch hook.Event {
			case preTool:
				// Codex lets the call run after any other status.
				hook.Command = hosts.OrExit(hook.Command, 2)
			case sessionEnd:
				hook.Timeout = 3 // The most that Codex accepts.
			}
			return hook
		},
	}
}

// Install adds the hooks to hooks.json. Only the user can trust them.
func (h Host) Install(target hosts.Target) ([]string, error) {
	return target.Apply(h.settings().Install, installWitness)
}

// Uninstall takes the hooks out again.
func (h Host) Uninstall(target hosts.Target) ([]string, error) {
	return target.Apply(h.settings().Uninstall, uninstallWitness)
}

// Inspect reads hooks.json, and the trust that config.toml records.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	settings := h.settings()
	setup := settings.Inspect(target)
	setup.NoWitness = inspectWitness(target)
	for _, installed := range setup.Hooks {
		// Beside managed hooks, the user's own are only a second copy.
		if !setup.IsManaged() {
			setup.Problems = append(setup.Problems, trustProblems(target.UserFolder(h.Name()), target.Root, installed.File)...)
		}
	}
	return setup
}
