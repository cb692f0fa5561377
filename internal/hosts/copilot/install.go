package copilot

import (
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness/standin"
)

// A preToolUse hook that fails denies its call, and no other does, so the hooks need nothing more.
var hookFile = hosts.Settings{
	Host:    Host{}.Name(),
	Events:  []string{sessionStart, promptSubmit, preTool, postTool, postToolFailure, subagentStart, subagentStop, stop, preCompact, sessionEnd},
	Hook:    func(hook hooksettings.Hook) hooksettings.Hook { return hook },
	Managed: managedHooks,
}

// Install writes a file of hooks.
func (Host) Install(target hosts.Target) ([]string, error) {
	if _, err := target.Witness(); err != nil {
		return nil, err
	}
	return hookFile.Install(target)
}

// Uninstall removes it.
func (Host) Uninstall(target hosts.Target) ([]string, error) { return hookFile.Uninstall(target) }

// hasOwnHook reports whether Copilot's own settings call skillgate for an event.
func hasOwnHook(target hosts.Target, name string) bool {
	return managedHooks(target) != nil || slices.ContainsFunc(hookFile.Files(target), func(file string) bool {
		hooks, _ := hooksettings.Installed(file) // What cannot be read calls nothing.
		isHooked := slices.ContainsFunc(hooks, func(hook hooksettings.Placed) bool { return hook.Event == name })
		return isHooked && hooksettings.Unreadable(file, hookFile.Reads) == "" && !isTrue(file, disableAll)
	})
}

const disableAll = "disableAllHooks"

func isTrue(file, key string) (value bool) {
	hooksettings.Get(file, "/"+key, &value)
	return value
}

// Inspect takes the hooks in the project's settings for Claude Code where Copilot has none of its own.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	setup := hookFile.Inspect(target)
	setup.NoWitness = inspectWitness(target)
	// No setting switches a policy hook off.
	if setup.IsManaged() {
		return setup
	}
	claude := places.Of("claude")
	ofClaude, _ := claude.Hooks("settings")
	ofClaude = inFolder(filepath.Join(target.Root, claude.Folder), ofClaude)
	if setup.Hooks == nil {
		setup.Hooks = claudesHooks(target, ofClaude)
	}
	ofProject, ofUser := places.Of(h.Name()).Hooks("settings")
	files := slices.Concat(inFolder(filepath.Join(target.Root, places.Of(h.Name()).Folder), ofProject), inFolder(target.UserFolder(h.Name()), ofUser), ofClaude)
	for _, file := range files {
		if isTrue(file, disableAll) {
			setup.Problems = append(setup.Problems, hosts.Problem{What: file + " switches all hooks off.", Cure: "Remove " + disableAll + " from it."})
		}
	}
	if isTrue(managedSettings, "allowManagedHooksOnly") {
		setup.Problems = append(setup.Problems, hosts.Problem{
			What: managedSettings + " sets allowManagedHooksOnly, so Copilot CLI skips skillgate's hooks.", Cure: "Ask your administrator to remove it, or to install what `skillgate init --managed` prints.",
		})
	}
	return setup
}

const managedSettings = "/etc/github-copilot/managed-settings.json"

func inFolder(folder string, names []string) (files []string) {
	for _, name := range names {
		files = append(files, filepath.Join(folder, name))
	}
	return files
}

// claudesHooks leaves out the files that Copilot does not read: the user's, and one that is not plain JSON.
func claudesHooks(target hosts.Target, ofProject []string) (found []hosts.Installed) {
	for _, installed := range (hosts.Settings{Host: "claude"}).Inspect(target).Hooks {
		if slices.Contains(ofProject, installed.File) && hooksettings.Unreadable(installed.File, hookFile.Reads) == "" {
			installed.Borrowed = true
			found = append(found, installed)
		}
	}
	return found
}

// inspectWitness has only advice: no setting or hook of Copilot can give its shell a variable.
func inspectWitness(target hosts.Target) *hosts.Problem {
	export := "Put `export BASH_ENV='" + witness.PortableBashEnv + "'` into your shell's profile"
	const allow = "start Copilot once as `copilot --bash-env`."
	switch inherited := target.Variables["BASH_ENV"]; {
	case inherited == "":
		return &hosts.Problem{What: "BASH_ENV is not set.", Cure: export + ", and " + allow}
	case !witness.IsStartupFile(inherited):
		return &hosts.Problem{What: "BASH_ENV names a file of your own.", Cure: export + ", give your own file as " + standin.OwnBashEnv + ", and " + allow}
	case !isTrue(filepath.Join(target.UserFolder(Host{}.Name()), "settings.json"), "bashEnv"):
		return &hosts.Problem{What: "Copilot CLI keeps BASH_ENV from its shell.", Cure: "To change that for good, " + allow}
	}
	return nil
}
