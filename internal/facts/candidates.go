package facts

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/router"
)

func init() {
	register(kind[resourcesNeed, resourcesFact]{
		name: "resources", provide: matchResources,
		about: "the files that the suggested skills point to",
	})
	register(kind[referencesNeed, []router.File]{
		name: "references", provide: matchReferences,
		about: "the skills' reference files",
	})
	register(kind[struct{}, []skip]{
		name: "skips", provide: findSkips,
		about: "the skills that the agent has set aside",
	})
}

type resourcesNeed struct {
	Skill string
	Limit int
	// Paths are files to look for in the skill's folder.
	Paths []string
}

type resourcesFact struct {
	Dir   string        `json:"dir"`
	Files []router.File `json:"files"`
	// Present are those of the need's paths that exist.
	Present []string `json:"present,omitempty"`
}

// matchResources gives the files of a skill that fit the prompt. It is missing for a skill that is not on disk.
func matchResources(ctx context.Context, s *Source, need resourcesNeed) (resourcesFact, error) {
	library, err := s.library(ctx)
	if err != nil {
		return resourcesFact{}, err
	}
	skill, _ := library.Find(need.Skill)
	if skill.Dir == "" {
		return resourcesFact{}, errMissing
	}
	files := router.FilesFor(skill.Dir, s.Event.Text)
	present := slices.DeleteFunc(need.Paths, func(file string) bool {
		_, err := os.Stat(path.Join(skill.Dir, file))
		return err != nil
	})
	return resourcesFact{skill.Dir, files[:min(len(files), max(need.Limit, 0))], present}, nil
}

type referencesNeed struct{ Dir, Target string }

// matchReferences gives the references in a skill's folder that fit the name and the new headings of a file being written.
func matchReferences(_ context.Context, s *Source, need referencesNeed) ([]router.File, error) {
	target := s.resolve(need.Target)
	// Content that is absent or unknown has no headings.
	before, _ := textfile.Read(target, maxTextBytes)
	after, _ := s.written(target)
	old, added := "\n"+router.Headings(before), ""
	for heading := range strings.Lines(router.Headings(after)) {
		if !strings.Contains(old, "\n"+heading) {
			added += heading
		}
	}
	return router.ReferencesFor(need.Dir, target, added), nil
}

const maxSkips = 64

var skipPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bSKIP[ \t]+([^\n'"=]{1,128}?)[ \t]+reason=["']?([\pL\pN_-]{1,64})`)
})

type skip struct {
	Skill  string `json:"skill"`
	Reason string `json:"reason"`
}

// findSkips gives the waivers in a command, or in the text that a write adds.
func findSkips(_ context.Context, s *Source, _ struct{}) ([]skip, error) {
	if s.Event.Tool == nil {
		return nil, errMissing
	}
	texts := []string{s.Event.Tool.Command}
	for _, change := range s.Event.Tool.Changes {
		for _, text := range []*string{change.Content, change.New} {
			if text != nil {
				texts = append(texts, *text)
			}
		}
	}
	skips := []skip{}
	for _, found := range skipPattern().FindAllStringSubmatch(strings.Join(texts, "\n"), maxSkips) {
		skips = append(skips, skip{found[1], found[2]})
	}
	return skips, nil
}
