package catalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Plugin is a Claude Code plugin that is installed and not switched off.
type Plugin struct{ Name, Dir string }

const maxManifestBytes = 4 << 20

// readJSON leaves into as it is when the file is absent or broken: the host would not use that file either.
func readJSON(path string, into any) bool {
	content, err := textfile.Read(path, maxManifestBytes)
	return err == nil && json.Unmarshal([]byte(content), into) == nil
}

// oneOrMany reads a JSON value that is a T or a list of them.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// PluginHost is the host that has such plugins.
var PluginHost = places.Hosts[slices.IndexFunc(places.Hosts, hasMarketplace)]

func hasMarketplace(host places.Host) bool { return host.Marketplace != "" }

// HasPlugins is also true where the host is not known.
func HasPlugins(host string) bool { return slices.ContainsFunc(places.For(host), hasMarketplace) }

// Plugins lists the plugins that apply in a project.
func Plugins(root string, variables settings.Variables) []Plugin {
	return append(inlinePlugins(root, variables), installedPlugins(root, variables)...)
}

func installedPlugins(root string, variables settings.Variables) (plugins []Plugin) {
	home := PluginHost.User(variables)
	if home == "" {
		return nil
	}
	var installed struct {
		Plugins map[string]oneOrMany[struct{ InstallPath, ProjectPath string }]
	}
	if !readJSON(filepath.Join(home, PluginHost.Marketplace, "installed_plugins.json"), &installed) {
		return unregisteredPlugins(filepath.Join(home, PluginHost.Marketplace), unregisteredDepth)
	}
	var switches struct{ EnabledPlugins map[string]bool }
	inProject, ofUser := PluginHost.Hooks("settings")
	readJSON(filepath.Join(home, ofUser[0]), &switches)
	for _, name := range inProject {
		readJSON(filepath.Join(root, PluginHost.Folder, name), &switches)
	}
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		if enabled, stated := switches.EnabledPlugins[id]; stated && !enabled {
			continue
		}
		name, _, _ := strings.Cut(id, "@")
		for _, install := range installed.Plugins[id] {
			if install.ProjectPath == "" || paths.Real(paths.Clean(install.ProjectPath)) == root {
				plugins = append(plugins, Plugin{name, install.InstallPath})
			}
		}
	}
	return plugins
}

// unregisteredDepth reaches cache/<marketplace>/<plugin>/<version>.
const unregisteredDepth = 4

// unregisteredPlugins finds plugins by their layout, where the host's register of them is missing.
func unregisteredPlugins(dir string, depth int) (plugins []Plugin) {
	name := filepath.Base(dir)
	if depth == 0 {
		name = filepath.Base(filepath.Dir(dir))
	}
	if plugin, is := readPlugin(dir, name); is {
		return []Plugin{plugin}
	}
	if depth == 0 || !paths.IsDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// A marketplace's clone offers plugins; it does not install them.
		if entry.Name() != "marketplaces" {
			plugins = append(plugins, unregisteredPlugins(filepath.Join(dir, entry.Name()), depth-1)...)
		}
	}
	return plugins
}

// readPlugin reports whether a folder is laid out as a plugin. The name in its manifest replaces the given one.
func readPlugin(dir, name string) (Plugin, bool) {
	var manifest struct{ Name string }
	hasManifest := readJSON(filepath.Join(dir, ".claude-plugin", "plugin.json"), &manifest)
	return Plugin{cmp.Or(manifest.Name, name), dir}, hasManifest || paths.IsDir(dir+"/skills") || paths.IsDir(dir+"/agents")
}

func (p Plugin) skillFolders() []string {
	found := []string{filepath.Join(p.Dir, "skills")}
	var manifest struct{ Skills oneOrMany[string] }
	readJSON(filepath.Join(p.Dir, ".claude-plugin", "plugin.json"), &manifest)
	for _, folder := range manifest.Skills {
		found = append(found, filepath.Join(p.Dir, folder))
	}
	return found
}
