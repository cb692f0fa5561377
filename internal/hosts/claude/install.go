package claude

import (
	"errors"
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/hooksettings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

// timeoutSeconds is well past the engine's own deadline, so that the engine's reason arrives first.
const timeoutSeconds = 30

var hooked = []string{
	sessionStart, promptSubmit, promptExpansion, preTool, postTool, postToolFailure, postToolBatch,
	subagentStart, subagentStop, stop, preCompact, sessionEnd,
}

// settingsFiles gives the file to install into, then the other one that may hold our hooks.
func settingsFiles(target hosts.Target) ([]string, error) {
	if target.User {
		dir := target.Variables.Folder("CLAUDE_CONFIG_DIR", ".claude")
		if dir == "" {
			return nil, errors.New("HOME is not set, so the user's settings cannot be found")
		}
		return []string{filepath.Join(dir, "settings.json")}, nil
	}
	shared, local := filepath.Join(target.Root, ".claude", "settings.json"), filepath.Join(target.Root, ".claude", "settings.local.json")
	if target.Portable {
		return []string{shared, local}, nil
	}
	return []string{local, shared}, nil
}

// Install adds the hooks to Claude Code's settings.
func (h Host) Install(target hosts.Target) ([]string, error) {
	files, err := settingsFiles(target)
	if err != nil {
		return nil, err
	}
	hooks := make([]hooksettings.Hook, len(hooked))
	for i, name := range hooked {
		hooks[i] = hooksettings.Hook{Event: name, Type: "command", Command: hooksettings.Command(target.Command, h.Name()), Timeout: timeoutSeconds}
		// A hook that dies must stop a call, but not lock the user out of prompting or finishing.
		if name == preTool {
			hooks[i].OnFailure = "block"
		}
	}
	editor := hooksettings.Editor{StateDir: target.Variables.StateDir()}
	if err := editor.Install(files[0], hooks); err != nil || !target.Portable {
		return editor.Changed, err
	}
	// Hooks in both files would see every call twice.
	err = editor.Uninstall(files[1:]...)
	return editor.Changed, err
}

// Uninstall takes the hooks out again.
func (Host) Uninstall(target hosts.Target) ([]string, error) {
	files, err := settingsFiles(target)
	editor := hooksettings.Editor{StateDir: target.Variables.StateDir()}
	if err == nil {
		err = editor.Uninstall(files...)
	}
	return editor.Changed, err
}
