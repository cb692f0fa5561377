package starter

import (
	"path"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/places"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

// documents go by their place as well as their ending: Markdown elsewhere may be a fixture or a template, and
// a .txt may be requirements.txt or CMakeLists.txt.
var documents = []string{
	"*.{md,rst,adoc}",
	"{doc,docs,.github}/**/*.{md,mdx,rst,adoc,png,jpg,gif,svg}",
	"{*,*/*}/{README,CHANGELOG,AGENTS,CLAUDE,GEMINI}.md",
	"{README,CHANGELOG,LICENSE,LICENCE,COPYING,NOTICE,AUTHORS}{,.txt}",
}

// unbound gives the globs of what a pass does not depend on.
func (p project) unbound() []string {
	globs := append(slices.Clone(documents), "{"+strings.Join(agentFolders(), ",")+"}/**")
	// The check itself writes these, so where git does not ignore them no run would count.
	if p.has(pythonManifests...) {
		globs = append(globs, "**/__pycache__/**")
	}
	return globs
}

// agentFolders are skillgate's and the hosts' own, in a project.
func agentFolders() []string {
	folders := []string{policy.FolderName}
	for _, host := range places.Hosts {
		if host.SharesFolder {
			continue
		}
		if host.Folder != "" {
			folders = append(folders, host.Folder)
		}
		for _, skills := range host.Skills {
			// A deeper one, such as .config/opencode/skills, lies among other programs' settings.
			if folder := path.Dir(skills); !strings.Contains(folder, "/") {
				folders = append(folders, folder)
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}
