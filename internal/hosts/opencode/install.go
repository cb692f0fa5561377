package opencode

import (
	"embed"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
)

//go:embed *.mjs
var modules embed.FS

var plugin = shim.InFolder{Plugin: shim.Plugin{Modules: modules}, Host: Host{}.Name()}

// Install writes the plugin, unless an administrator has.
func (Host) Install(target hosts.Target) ([]string, error) {
	if managedSetup().IsManaged() {
		return nil, nil
	}
	return plugin.Install(target)
}

// Uninstall removes it.
func (Host) Uninstall(target hosts.Target) ([]string, error) { return plugin.Uninstall(target) }

// Inspect compares the installed plugins with this version's.
func (Host) Inspect(target hosts.Target) hosts.Setup {
	setup, managed := plugin.Inspect(target), managedSetup()
	setup.Hooks, setup.Problems = append(managed.Hooks, setup.Hooks...), append(managed.Problems, setup.Problems...)
	return setup
}
