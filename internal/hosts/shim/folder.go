package shim

import (
	"path/filepath"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/hosts"
)

// InFolder is a plugin that its host loads from a folder, in the project or of the user's, with no further setting.
type InFolder struct {
	Plugin Plugin
	Host   string
}

// Files gives the project's and the user's; that is "" without a home.
func (f InFolder) Files(target hosts.Target) (project, user string) {
	host := places.Of(f.Host)
	file := filepath.Join(host.Plugins[0], "skillgate.js")
	if dir := host.User(target.Variables); dir != "" {
		user = filepath.Join(dir, file)
	}
	return filepath.Join(target.Root, host.Folder, file), user
}

// chosen gives the file to install into, then the other that may be there for the same target.
func (f InFolder) chosen(target hosts.Target) ([]string, error) {
	project, user := f.Files(target)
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

// Install is Host.Install.
func (f InFolder) Install(target hosts.Target) ([]string, error) {
	files, err := f.chosen(target)
	if err != nil {
		return nil, err
	}
	return f.Plugin.Install(files[0], target.Command)
}

// Uninstall is Host.Uninstall.
func (f InFolder) Uninstall(target hosts.Target) ([]string, error) {
	files, err := f.chosen(target)
	if err != nil {
		return nil, err
	}
	return Uninstall(files...)
}

// Inspect compares the installed plugins with this version's.
func (f InFolder) Inspect(target hosts.Target) hosts.Setup {
	project, user := f.Files(target)
	setup := hosts.Setup{Found: target.Has(f.Host)}
	f.Plugin.Inspect(&setup, f.Host, project, false)
	if user != "" {
		f.Plugin.Inspect(&setup, f.Host, user, true)
	}
	return setup
}
