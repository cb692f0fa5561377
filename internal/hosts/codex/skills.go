package codex

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// Codex has no skill tool. The user loads a skill by writing $name, and the model by printing its SKILL.md.

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[\w:-]+`) })

func (p *payload) skillsMentioned() []string {
	mentions := mention().FindAllString(p.Prompt, -1)
	if mentions == nil {
		return nil
	}
	return hosts.SkillNames(p.skills(), func(skill catalog.Skill) bool { return slices.Contains(mentions, "$"+skill.Name) })
}

func (p *payload) skillsShown(e *event.Event) []string {
	if !strings.Contains(e.Tool.Command, hosts.SkillFile) {
		return nil
	}
	return hosts.SkillsShown(p.skills(), e.Result.Output)
}

func (p *payload) skills() []catalog.Skill {
	return hosts.InstalledSkills(Host{}.Name(), p.Cwd, p.variables)
}
