package facts

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
)

func init() {
	register(kind[skillsNeed, []catalog.Skill]{
		name: "skills", provide: installedSkills, Traits: Traits{Replayable: true, OnlyWords: true}, open: openSkills,
		lookedFor: func(need skillsNeed, _ func(string) string) string {
			return "an installed skill named " + strings.Join(need.Names, " or ")
		},
	})
}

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

func openSkills(need json.RawMessage) (string, error) {
	var fields map[string]json.RawMessage
	var names []string
	if json.Unmarshal(need, &fields) != nil || len(fields) != 2 || json.Unmarshal(fields["names"], &names) != nil {
		return "", errors.New(`needs "names", a list of strings, and no other key`)
	}
	return "", nil
}
