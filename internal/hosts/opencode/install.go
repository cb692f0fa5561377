package opencode

import (
	"embed"
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
)

//go:embed *.mjs
var modules embed.FS

var plugin = shim.Plugin{Modules: modules}

// pluginFiles gives the project's and the user's; that is "" without a home.
func pluginFiles(target hosts.Target) (project, user string) {
	host := places.Of(Host{}.Name())
	file := filepath.Join(host.Plugins[0], "skillgate.js")
	if dir := host.User(target.Variables); dir != "" {
		user = filepath.Join(dir, file)
	}
	return filepath.Join(target.Root, host.Folder, file), user
}

// files gives the file to install into, then the other that may be there for the same target.
func files(target hosts.Target) ([]string, error) {
	project, user := pluginFiles(target)
	switch {
	case !target.User && target.Portable:
		return []string{project}, nil
	case user == "":
		return nil, hosts.ErrNoHome
	case target.User:
		return []string{user}, nil
	}
	// A path of this machine stays out of a file that the team commits.
	return []string{user, project}, nil
}

// Install writes the plugin.
func (Host) Install(target hosts.Target) ([]string, error) {
	found, err := files(target)
	if err != nil {
		return nil, err
	}
	return plugin.Install(found[0], target.Command)
}

// Uninstall removes it.
func (Host) Uninstall(target hosts.Target) ([]string, error) {
	found, err := files(target)
	if err != nil {
		return nil, err
	}
	return shim.Uninstall(found...)
}

// Inspect compares the installed plugins with this version's.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	project, user := pluginFiles(target)
	setup := hosts.Setup{Found: target.Has(h.Name())}
	plugin.Inspect(&setup, h.Name(), project, false)
	if user != "" {
		plugin.Inspect(&setup, h.Name(), user, true)
	}
	return setup
}
