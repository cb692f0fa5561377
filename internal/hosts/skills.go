package hosts

import (
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

// SkillFile is the name of the file that a host without a skill tool reads.
const SkillFile = "SKILL.md"

// InstalledSkills lists those that a host finds from a folder.
func InstalledSkills(host, cwd string, variables settings.Variables) []catalog.Skill {
	if !paths.IsAbs(cwd) {
		return nil
	}
	root := core.FindRoot(cwd)
	skills := catalog.Scan(host, root, variables)
	// A call's folder may lie below that of the skills, in a project without a policy.
	repository, found := paths.FindUp(paths.Real(paths.Clean(cwd)), ".git")
	if found && repository != root {
		skills = append(skills, catalog.Scan(host, repository, variables)...)
	}
	return skills
}

// SkillsShown names the skills whose whole file is in an output, so that any way of printing it counts.
func SkillsShown(skills []catalog.Skill, output string) []string {
	output = strings.ReplaceAll(output, "\r", "")
	return SkillNames(skills, func(skill catalog.Skill) bool {
		content, _ := textfile.Read(skill.Dir+"/"+SkillFile, catalog.MaxSkillBytes) // What cannot be read was not shown.
		content = strings.TrimSpace(strings.ReplaceAll(content, "\r", ""))
		return content != "" && strings.Contains(output, content)
	})
}

// SkillNames names each wanted skill once.
func SkillNames(skills []catalog.Skill, wanted func(catalog.Skill) bool) (names []string) {
	for _, skill := range skills {
		if !slices.Contains(names, skill.Name) && wanted(skill) {
			names = append(names, skill.Name)
		}
	}
	return names
}
