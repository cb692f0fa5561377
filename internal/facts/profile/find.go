package profile

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/frontmatter"
	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

// Finder knows where a host keeps profiles. Without a Host it looks in the folders of all.
type Finder struct {
	Host, Root string
	Variables  settings.Variables
}

// builtIn agents give way only to a host profile of exactly their name.
var builtIn = []string{"general-purpose", "Explore", "Plan"}

// Find gives the profile of a type of sub-agent; nil if it has no file. The project's comes first, then the user's, then a plugin's.
func (f Finder) Find(agentType string) *Profile {
	pluginName, _, isScoped := strings.Cut(agentType, ":")
	if !isScoped {
		if p := named(agentType, Host, f.folders()); p != nil || slices.Contains(builtIn, agentType) {
			return p
		}
	}
	if f.Host != "" && f.Host != catalog.PluginHost.Name {
		return nil
	}
	for _, plugin := range append(catalog.Plugins(f.Root, f.Variables), catalog.Plugin{Dir: f.Root}) {
		manifest, hasManifest := readManifest(plugin.Dir)
		isInstalled := plugin.Name != ""
		if isScoped && (looseName(pluginName) == looseName(plugin.Name) || (hasManifest && pluginName == manifest.Name)) || (!isScoped && isInstalled) {
			if p := named(agentType[strings.LastIndexByte(agentType, ':')+1:], Plugin, manifest.places(plugin.Dir)); p != nil {
				return p
			}
		}
	}
	return nil
}

func (f Finder) folders() (found []string) {
	var user []string
	for _, host := range places.Hosts {
		if f.Host != "" && f.Host != host.Name {
			continue
		}
		projects := []string{f.Root}
		if dir := f.Variables[host.ProjectVariable]; paths.IsAbs(dir) && dir != f.Root {
			projects = []string{dir, f.Root}
		}
		home := host.User(f.Variables)
		for _, name := range host.Profiles {
			for _, project := range projects {
				found = append(found, paths.Join(project, host.Folder+"/"+name))
			}
			if home != "" {
				user = append(user, paths.Join(home, name))
			}
		}
	}
	return append(found, user...)
}

// named prefers the exact name to one that differs in letter case or separators, which hosts also accept.
func named(name string, source Source, folders []string) (near *Profile) {
	for _, place := range folders {
		files, _ := Files(place) // What we cannot read, the host cannot load.
		for _, file := range files {
			p, err := ReadFile(file, source)
			if err != nil {
				continue
			}
			for _, own := range p.names() {
				if own == name {
					return p
				}
				if near == nil && looseName(own) == looseName(name) && !slices.Contains(builtIn, name) {
					near = p
				}
			}
		}
	}
	return near
}

// names lists what a host could call the profile.
func (p *Profile) names() (names []string) {
	for _, field := range p.Fields {
		if field.Key == "name" && field.Text != "" {
			names = append(names, field.Text)
		}
	}
	// A host that fails to read a plugin's front matter loads the file all the same, under its own name.
	isUnread := p.State == frontmatter.Unclosed || p.State == frontmatter.TooLarge || len(p.Stray)+len(p.Loose) > 0
	if isUnread || (names == nil && p.State == frontmatter.Present && (p.Source == Plugin || p.Dialect == openCode)) {
		names = append(names, stem(p.Path))
	}
	if p.Dialect == copilot {
		names = append(names, copilotName(p.Path))
	}
	return names
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func looseName(name string) string { return separators.Replace(strings.ToLower(name)) }

// IsMarkdown reports whether a file's name is that of a profile.
func IsMarkdown(file string) bool { return strings.EqualFold(filepath.Ext(file), ".md") }

// Files lists the Markdown files in a folder and below it, following links; or the one file that place is.
func Files(place string) ([]string, error) {
	info, err := os.Stat(place)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{place}, nil
	}
	return filesBelow(place, map[string]bool{})
}

func filesBelow(dir string, visited map[string]bool) (files []string, err error) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || visited[resolved] {
		return nil, err
	}
	visited[resolved] = true
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch name, file := entry.Name(), filepath.Join(dir, entry.Name()); {
		// macOS keeps a file's attributes in "._name".
		case name == ".git", name == "node_modules", strings.HasPrefix(name, "._"):
		case paths.IsDir(file):
			below, errBelow := filesBelow(file, visited)
			files, err = append(files, below...), cmp.Or(err, errBelow)
		case IsMarkdown(name):
			files = append(files, file)
		}
	}
	return files, err
}

type manifest struct {
	Name string
	// Agents is a path or a list of them.
	Agents json.RawMessage
}

const manifestFolder = ".claude-plugin"

func readManifest(dir string) (m manifest, exists bool) {
	content, err := textfile.Read(filepath.Join(dir, manifestFolder, "plugin.json"), MaxBytes)
	_ = json.Unmarshal([]byte(content), &m) // A broken manifest names no further places.
	return m, err == nil
}

// places lists where the plugin in dir keeps its profiles.
func (m manifest) places(dir string) []string {
	var listed []string
	if json.Unmarshal(m.Agents, &listed) != nil {
		_ = json.Unmarshal(slices.Concat([]byte("["), m.Agents, []byte("]")), &listed)
	}
	folders := make([]string, 0, len(listed)+1)
	for _, place := range append(listed, "agents") {
		folders = append(folders, paths.Join(dir, place))
	}
	return folders
}

// SourceOf says whose profile a file at an absolute path is, or would be.
func (f Finder) SourceOf(file string) Source {
	holds := func(place string) bool {
		_, inside := paths.Rel(strings.ToLower(place), strings.ToLower(file))
		return inside
	}
	for dir := paths.Dir(file); dir != paths.Dir(dir); dir = paths.Dir(dir) {
		if m, exists := readManifest(dir); exists && slices.ContainsFunc(m.places(dir), holds) {
			return Plugin
		}
	}
	if !strings.Contains(strings.ToLower(file), "/agents/") {
		return Host
	}
	// A plugin needs no manifest.
	host := catalog.PluginHost
	folders := []string{paths.Join(f.Root, host.Folder+"/"+host.Marketplace)}
	if home := host.User(f.Variables); home != "" {
		folders = append(folders, paths.Real(paths.Join(home, host.Marketplace)))
	}
	if slices.ContainsFunc(folders, holds) && !strings.Contains(file, "/skills/") {
		return Plugin
	}
	for _, plugin := range catalog.Plugins(f.Root, f.Variables) {
		if holds(paths.Real(paths.Join(plugin.Dir, "agents"))) {
			return Plugin
		}
	}
	return Host
}
