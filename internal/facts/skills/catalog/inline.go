package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// inlinePlugins are those that Claude Code loads for one session. No file or payload lists them: only its variable and its command line do.
func inlinePlugins(root string, variables settings.Variables) (plugins []Plugin) {
	dirs := filepath.SplitList(variables["CLAUDE_CODE_PLUGIN_DIRS"])
	if id, err := strconv.Atoi(variables["CLAUDE_PID"]); err == nil {
		dirs = append(dirs, pluginDirs(commandLine(id))...)
	}
	// This is where it was started.
	start := cmp.Or(variables[PluginHost.ProjectVariable], root)
	for _, dir := range dirs {
		if dir != "" {
			// A folder of plugins stands for each of them.
			plugins = append(plugins, pluginsAt(paths.Expand(paths.Clean(start), variables.Home(), dir))...)
		}
	}
	return plugins
}

func pluginsAt(dir string) []Plugin {
	if plugin, is := readPlugin(dir, filepath.Base(dir)); is {
		return []Plugin{plugin}
	}
	var plugins []Plugin
	entries, _ := os.ReadDir(dir) // The host loads nothing from it either.
	for _, entry := range entries {
		if plugin, is := readPlugin(filepath.Join(dir, entry.Name()), entry.Name()); is {
			plugins = append(plugins, plugin)
		}
	}
	return plugins
}

func pluginDirs(words []string) (dirs []string) {
	const option = "--plugin-dir"
	for i, word := range words {
		joined, isJoined := strings.CutPrefix(word, option+"=")
		switch {
		case word == "--":
			return dirs
		case isJoined:
			dirs = append(dirs, joined)
		case word == option && i+1 < len(words):
			dirs = append(dirs, words[i+1])
		}
	}
	return dirs
}
