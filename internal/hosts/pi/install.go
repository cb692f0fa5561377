package pi

import (
	"embed"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
	"github.com/skillgate-dev/skillgate/internal/hosts/shim"
)

//go:embed *.mjs
var modules embed.FS

var plugin = shim.InFolder{Plugin: shim.Plugin{Modules: modules}, Host: Host{}.Name()}

// Install writes the extension.
func (Host) Install(target hosts.Target) ([]string, error) { return plugin.Install(target) }

// Uninstall removes it.
func (Host) Uninstall(target hosts.Target) ([]string, error) { return plugin.Uninstall(target) }

// Inspect also reads the settings and the trusted folders.
func (h Host) Inspect(target hosts.Target) hosts.Setup {
	setup := plugin.Inspect(target)
	ofProject, _ := plugin.Files(target)
	for _, installed := range setup.Hooks {
		settings := filepath.Join(installed.File, "../..", settingsName)
		if entry := exclusion(settings, installed.File); entry != "" {
			setup.Problems = append(setup.Problems, hosts.Problem{
				What: settings + " switches the extension off.", Cure: `Remove "` + entry + `" from its extensions.`,
			})
		}
		if installed.File == ofProject && isDistrusted(target.UserFolder(h.Name()), target.Root) {
			setup.Problems = append(setup.Problems, hosts.Problem{
				What: "pi is told not to trust this folder, and skips its extensions.", Cure: "Start `pi` here, and trust the folder with /trust.",
			})
		}
	}
	return setup
}

const settingsName = "settings.json"

// exclusion gives the entry that keeps pi from loading a file: a path after "-", or a glob after "!" that no path after "+" overrides.
func exclusion(settings, file string) string {
	var entries []string
	hooksettings.Get(settings, "/extensions", &entries)
	file = paths.Clean(file)
	relative, _ := paths.Rel(paths.Clean(filepath.Dir(settings)), file)
	find := func(sign byte) string {
		for _, entry := range entries {
			fits := func(name string) bool {
				matches, _ := path.Match(path.Clean(entry[1:]), name) // A malformed glob excludes nothing.
				return matches
			}
			if entry != "" && entry[0] == sign && slices.ContainsFunc([]string{file, relative, path.Base(file)}, fits) {
				return entry
			}
		}
		return ""
	}
	if entry := find('-'); entry != "" || find('+') != "" {
		return entry
	}
	return find('!')
}

// isDistrusted goes by the nearest folder with a ruling, and else by the user's default.
func isDistrusted(userFolder, root string) bool {
	var rulings map[string]*bool
	hooksettings.Get(filepath.Join(userFolder, "trust.json"), "", &rulings)
	ruling := hosts.NearestRuling(rulings, root)
	if ruling != nil {
		return !*ruling
	}
	var byDefault string
	hooksettings.Get(filepath.Join(userFolder, settingsName), "/defaultProjectTrust", &byDefault)
	return byDefault == "never"
}
