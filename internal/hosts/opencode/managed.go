package opencode

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/hosts/hooksettings"
)

// managedFiles gives the administrator's configuration, and the place of the plugin that it names.
func managedFiles() (configuration, pluginFile string) {
	folder := hosts.OnThisSystem("/etc/opencode", "/Library/Application Support/opencode", `C:\ProgramData\opencode`)
	return filepath.Join(folder, "opencode.json"), filepath.Join(folder, "skillgate.js")
}

func fileURL(file string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}).String()
}

// Managed gives the plugin, and a configuration that loads it.
func (Host) Managed(command []string) []hosts.ManagedFile {
	configuration, pluginFile := managedFiles()
	return []hosts.ManagedFile{
		hosts.ManagedJSON(configuration, map[string][]string{"plugin": {fileURL(pluginFile)}}),
		{Path: pluginFile, Content: string(plugin.Plugin.Bundle(command))},
	}
}

// managedSetup has a hook if the administrator's configuration loads the plugin.
func managedSetup() (setup hosts.Setup) {
	configuration, pluginFile := managedFiles()
	var loaded []string
	hooksettings.Get(configuration, "/plugin", &loaded)
	if slices.Contains(loaded, fileURL(pluginFile)) {
		plugin.Plugin.Inspect(&setup, Host{}.Name(), pluginFile, false)
	}
	for i := range setup.Hooks {
		setup.Hooks[i].Managed = true
	}
	for i := range setup.Problems {
		setup.Problems[i].Cure = hosts.ManagedCure(Host{}.Name())
	}
	return setup
}
