package codex

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Codex has no skill tool. The user loads a skill by writing $name, and the model by printing its SKILL.md.

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[\w:-]+`) })

func (p *payload) skillsMentioned() []string {
	mentions := mention().FindAllString(p.Prompt, -1)
	if mentions == nil {
		return nil
	}
	return p.installed(func(skill catalog.Skill) bool { return slices.Contains(mentions, "$"+skill.Name) })
}

// skillsShown goes by what was printed, so that any command counts that shows the whole file.
func (p *payload) skillsShown(e *event.Event) []string {
	if !strings.Contains(e.Tool.Command, "SKILL.md") {
		return nil
	}
	output := strings.ReplaceAll(e.Result.Output, "\r", "")
	return p.installed(func(skill catalog.Skill) bool {
		content, _ := textfile.Read(skill.Dir+"/SKILL.md", catalog.MaxSkillBytes)
		content = strings.TrimSpace(strings.ReplaceAll(content, "\r", ""))
		return content != "" && strings.Contains(output, content)
	})
}

func (p *payload) installed(wanted func(catalog.Skill) bool) (names []string) {
	if !paths.IsAbs(p.Cwd) {
		return nil
	}
	// A call's folder may lie below that of the skills, in a project without a policy.
	roots := []string{core.FindRoot(p.Cwd)}
	if repository, found := paths.FindUp(paths.Real(paths.Clean(p.Cwd)), ".git"); found && repository != roots[0] {
		roots = append(roots, repository)
	}
	for _, root := range roots {
		for _, skill := range catalog.Scan(Host{}.Name(), root, p.variables) {
			if !slices.Contains(names, skill.Name) && wanted(skill) {
				names = append(names, skill.Name)
			}
		}
	}
	return names
}
