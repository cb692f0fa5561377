package facts

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillgate-dev/skillgate/internal/facts/skills/judge"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/router"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func init() {
	register(kind[rankingNeed, Ranking]{
		name: "ranking", provide: rankSkills,
		about: "the skills that fit the prompt",
	})
	register(kind[routeNeed, bool]{
		name: "route", provide: matchRoute,
		about: "a route's words in the prompt",
	})
	register(kind[judgeNeed, judge.Verdict]{
		name: "judge", provide: askJudge,
		about: "the judge's choice of skills",
	})
	register(kind[listingNeed, string]{
		name: "listing", provide: listSkills,
		about: "the list of skills",
	})
}

// library is the session's indexed catalog. Its error only becomes a fact, since a router failure never blocks.
func (s *Source) library(ctx context.Context) (*router.Library, error) {
	skills, err := s.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	return router.Open(skills, s.Input.Host, s.Input.Root, s.Variables), nil
}

type rankingNeed struct {
	Limit int
	// Names are those that routes name.
	Names []string
}

// Ranking is the fact that every routed prompt starts from.
type Ranking struct {
	Matches []router.Match `json:"matches"`
	// Installed gives the catalog's name for each of the need's names that it has.
	Installed map[string]string `json:"installed"`
	// NoJudge says why no model can be asked.
	NoJudge string `json:"noJudge,omitempty"`
	// Own says that the prompt holds a shortlist of ours.
	Own      bool       `json:"own,omitempty"`
	Unlisted bool       `json:"unlisted,omitempty"`
	Trace    routeTrace `json:"trace"`
}

// routeTrace holds the fields that the router's records share.
type routeTrace struct {
	Catalog       int    `json:"catalog"`
	CatalogHash   string `json:"catalogHash"`
	QueryLen      int    `json:"queryLen"`
	QueryHash     string `json:"queryHash"`
	Script        string `json:"script"`
	PromptVersion string `json:"promptVersion"`
}

func rankSkills(ctx context.Context, s *Source, need rankingNeed) (Ranking, error) {
	library, err := s.library(ctx)
	if err != nil {
		return Ranking{}, err
	}
	prompt := strings.TrimSpace(s.Event.Text)
	ranking := Ranking{
		Matches: library.Rank(prompt, need.Limit), Installed: map[string]string{},
		Own: strings.Contains(prompt, "<candidate_skills>"), Unlisted: s.Event.Unlisted,
		Trace: routeTrace{
			len(library.Skills), library.Hash, utf8.RuneCountInString(prompt), store.Digest([]byte(prompt))[:8], scriptOf(prompt), judge.PromptVersion,
		},
	}
	for _, name := range need.Names {
		if skill, found := library.Find(name); found {
			ranking.Installed[name] = skill.Name
		}
	}
	if judge.IsOff(s.Variables) {
		ranking.NoJudge = "judge-disabled"
	} else if judge.ModelFor(ctx, s.Event.Judge, s.Variables) == nil {
		ranking.NoJudge = "judge-unavailable"
	}
	return ranking, nil
}

func scriptOf(text string) string {
	latin := strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
	switch han := strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }); {
	case latin && han:
		return "mixed"
	case han:
		return "cjk"
	case latin:
		return "ascii_latin"
	}
	return "none"
}

type routeNeed struct{ Patterns, Unless []string }

func matchRoute(_ context.Context, s *Source, need routeNeed) (bool, error) {
	return router.Matches(s.Event.Text, need.Patterns, need.Unless)
}

type judgeNeed struct {
	TopK, Characters int
	// Without names the skills that are not on offer.
	Without []string
}

func askJudge(ctx context.Context, s *Source, need judgeNeed) (judge.Verdict, error) {
	library, err := s.library(ctx)
	if err != nil {
		return judge.Verdict{}, err
	}
	prompt, model := s.Event.Text, judge.ModelFor(ctx, s.Event.Judge, s.Variables)
	pool := library.Pool(prompt, need.Without, judge.MaxSkills)
	if model == nil || len(pool) == 0 {
		return judge.Verdict{}, errMissing
	}
	return judge.Read(model(ctx, judge.NewRequest(prompt, pool, need.TopK, need.Characters, s.Variables)), prompt, pool), nil
}

type listingNeed struct{ Characters int }

func listSkills(ctx context.Context, s *Source, need listingNeed) (string, error) {
	library, err := s.library(ctx)
	if err != nil {
		return "", err
	}
	return router.Listing(library.Skills, need.Characters), nil
}
