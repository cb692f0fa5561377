package opencode

import (
	"embed"
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
)

//go:embed *.mjs
var modules embed.FS

var plugin = shim.Plugin{Modules: modules}

const pluginFile = "plugins/skillgate.js"

// folders gives the project's and the user's; that is "" without a home.
func folders(target hosts.Target) (project, user string) {
	if config := target.Variables.Folder("XDG_CONFIG_HOME", ".config"); config != "" {
		user = filepath.Join(config, "opencode")
	}
	return filepath.Join(target.Root, ".opencode"), user
}

// files gives the file to install into, then the other that may be there for the same target.
func files(target hosts.Target) ([]string, error) {
	project, user := folders(target)
	switch {
	case !target.User && target.Portable:
		return []string{filepath.Join(project, pluginFile)}, nil
	case user == "":
		return nil, hosts.ErrNoHome
	case target.User:
		return []string{filepath.Join(user, pluginFile)}, nil
	}
	// A path of this machine stays out of a file that the team commits.
	return []string{filepath.Join(user, pluginFile), filepath.Join(project, pluginFile)}, nil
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
	project, user := folders(target)
	setup := hosts.Setup{Found: hosts.IsThere(h.Name(), project, user)}
	plugin.Inspect(&setup, h.Name(), filepath.Join(project, pluginFile), false)
	if user != "" {
		plugin.Inspect(&setup, h.Name(), filepath.Join(user, pluginFile), true)
	}
	return setup
}
