package facts

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

func init() { register("skills", installedSkills) }

type skillsNeed struct {
	// Names are looked for without letter case, with or without a plugin's prefix.
	Names []string
}

// installedSkills gives the catalog's entries of certain names, so that a ledger row need not hold a whole catalog.
func installedSkills(ctx context.Context, s *Source, need skillsNeed) ([]catalog.Skill, error) {
	skills, err := s.Catalog(ctx)
	if err != nil {
		return nil, fatal{err}
	}
	found := []catalog.Skill{}
	for _, skill := range skills {
		bare := skill.Name[strings.LastIndexByte(skill.Name, ':')+1:]
		if slices.ContainsFunc(need.Names, func(name string) bool { return strings.EqualFold(name, bare) || strings.EqualFold(name, skill.Name) }) {
			found = append(found, catalog.Skill{Name: skill.Name, Dir: skill.Dir})
		}
	}
	return found, nil
}
