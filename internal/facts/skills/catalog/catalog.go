// Package catalog finds the skills that are installed for a host.
package catalog

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

// MaxSkillBytes limits a SKILL.md. A larger one is listed by its name alone.
const MaxSkillBytes = 1 << 20

// Skill is one that the model can load.
type Skill struct {
	// Name is what the host calls it; a plugin's skill is "plugin:skill".
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Dir holds its SKILL.md. It is empty when the host gave a catalog without folders.
	Dir string `json:"dir,omitempty"`
}

// Scan lists a host's skills by name; with no host, those of all hosts. A project's skill hides the user's of that name.
func Scan(host, root string, variables settings.Variables) []Skill {
	var skills []Skill
	for _, folder := range Folders(host, root, variables) {
		skills = append(skills, readFolder(folder, "", places.Of(host).NamesSkillsByFolder)...)
	}
	if HasPlugins(host) {
		for _, plugin := range Plugins(root, variables) {
			for _, folder := range plugin.skillFolders() {
				skills = append(skills, readFolder(folder, plugin.Name+":", false)...)
			}
		}
	}
	slices.SortStableFunc(skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(skills, func(a, b Skill) bool { return a.Name == b.Name })
}

// Folders lists where a host looks for skills, the project's folders first. Plugins are not among them.
func Folders(host, root string, variables settings.Variables) (found []string) {
	type folder struct {
		name string
		host places.Host
	}
	var all []folder
	hosts := places.For(host)
	for _, h := range hosts {
		for _, name := range h.Skills {
			all = append(all, folder{name, h})
		}
	}
	if len(hosts) > 1 {
		slices.SortStableFunc(all, func(a, b folder) int { return strings.Compare(a.name, b.name) })
	}
	add := func(path string) {
		if path != "" && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	for _, f := range all {
		add(filepath.Join(root, f.name))
	}
	for _, f := range all {
		add(f.host.InHome(variables, f.name))
	}
	return found
}

// Locate gives a host's catalog with the folders that it left out, where a skill of that name is on disk.
func Locate(skills []Skill, host, root string, variables settings.Variables) []Skill {
	if !slices.ContainsFunc(skills, func(skill Skill) bool { return skill.Dir == "" }) {
		return skills
	}
	dirs := map[string]string{}
	for _, installed := range Scan(host, root, variables) {
		dirs[installed.Name] = installed.Dir
	}
	located := slices.Clone(skills)
	for i, skill := range located {
		located[i].Dir = cmp.Or(skill.Dir, dirs[skill.Name])
	}
	return located
}
