// Package router gathers what Rego needs to shortlist skills: ranks from a cached index, and matches among a skill's own files.
package router

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/lexical"
)

const (
	// maxAge is how long an edit to a skill's body or files can go unnoticed. A new name or description counts at once.
	maxAge              = 10 * time.Minute
	maxLibraries        = 8
	maxNameBytes        = 128
	maxDescriptionBytes = 4096
)

// Library is an indexed catalog. It is safe for concurrent use.
type Library struct {
	// Skills are those that the model can load, by name, with their folders where those are known.
	Skills []catalog.Skill
	// Hash identifies the set of names.
	Hash string

	index    *lexical.Index
	hasFiles []bool
	// keys holds each name as loads are recorded under it.
	keys []string
}

type shelf struct {
	key     uint64
	made    time.Time
	library func() *Library
}

// shelves holds the libraries in use, the latest first.
var shelves struct {
	sync.Mutex
	list []shelf
}

// Open gives the library of a session's catalog, and builds it if this process has not done so lately.
func Open(skills []catalog.Skill, host, root string, variables settings.Variables) *Library {
	key := fingerprint(skills, catalog.Folders(host, root, variables))
	shelves.Lock()
	found := shelf{key, time.Now(), sync.OnceValue(func() *Library { return build(catalog.Locate(skills, host, root, variables)) })}
	others := slices.DeleteFunc(shelves.list, func(s shelf) bool {
		if s.key == key && time.Since(s.made) < maxAge {
			found = s
		}
		return s.key == key
	})
	shelves.list = slices.Insert(others[:min(len(others), maxLibraries-1)], 0, found)
	shelves.Unlock()
	return found.library()
}

// fingerprint covers where the skills would be looked for, so that two projects with like catalogs do not share files.
func fingerprint(skills []catalog.Skill, folders []string) uint64 {
	digest := xxhash.New()
	write := func(texts ...string) {
		for _, text := range texts {
			_, _ = digest.WriteString(text) // A hash does not fail.
			_, _ = digest.WriteString("\x00")
		}
	}
	unplaced := false
	for _, skill := range skills {
		write(skill.Name, skill.Description, skill.Dir)
		unplaced = unplaced || skill.Dir == ""
	}
	if unplaced {
		write(folders...)
	}
	return digest.Sum64()
}

// isPlain reports whether a name or path can stand in a message, and between quotes in a command, as it is.
func isPlain(text string) bool {
	return !strings.ContainsAny(text, "'`<>") && !strings.ContainsFunc(text, unicode.IsControl)
}

func build(skills []catalog.Skill) *Library {
	skills = slices.SortedStableFunc(slices.Values(skills), func(a, b catalog.Skill) int { return strings.Compare(a.Name, b.Name) })
	library, names := &Library{}, fnv.New32a()
	var documents []lexical.Document
	for _, skill := range slices.CompactFunc(skills, func(a, b catalog.Skill) bool { return a.Name == b.Name }) {
		manual, _ := catalog.ReadManual(skill.Dir)
		if manual.UserOnly || skill.Name == "" || len(skill.Name) > maxNameBytes || !isPlain(skill.Name) {
			continue
		}
		skill.Description = cmp.Or(skill.Description, manual.Description)
		outline := outlineOf(skill.Dir)
		documents = append(documents, lexical.Document{
			Name: skill.Name, Body: manual.Body, Resources: outline,
			Description: lexical.Shorten(manual.Routing+". "+skill.Description, maxDescriptionBytes),
		})
		library.Skills, library.hasFiles = append(library.Skills, skill), append(library.hasFiles, outline != "")
		library.keys = append(library.keys, strings.ToLower(skill.Name))
		fmt.Fprintln(names, skill.Name)
	}
	library.index, library.Hash = lexical.New(documents), fmt.Sprintf("%08x", names.Sum32())
	return library
}

// Match is a skill's place in the ranking for a prompt. See lexical.Match.
type Match struct {
	Name     string   `json:"name"`
	Fit      float64  `json:"fit"`
	Score    float64  `json:"score"`
	Coverage float64  `json:"coverage"`
	Words    []string `json:"words"`
	// HasFiles says that the skill has references, scripts or assets.
	HasFiles bool `json:"hasFiles,omitempty"`
}

// Rank gives at most limit skills, the best first.
func (l *Library) Rank(prompt string, limit int) []Match {
	matches := []Match{}
	for _, m := range l.index.Rank(prompt, max(limit, 0)) {
		matches = append(matches, Match{l.Skills[m.Skill].Name, round(m.Fit), round(m.Confidence), round(m.Coverage), m.Words, l.hasFiles[m.Skill]})
	}
	return matches
}

func round(share float64) float64 { return math.Round(share*1000) / 1000 }

// Find gives the skill of a name. Letter case is ignored, and a plugin's prefix may be left out.
func (l *Library) Find(name string) (catalog.Skill, bool) {
	key := strings.ToLower(name)
	at := slices.Index(l.keys, key)
	if suffix := ":" + key; at < 0 {
		at = slices.IndexFunc(l.keys, func(own string) bool { return strings.HasSuffix(own, suffix) })
	}
	if at < 0 {
		return catalog.Skill{}, false
	}
	return l.Skills[at], true
}

// Pool gives at most limit skills by name, other than those named in without. When some must go, the worst fits do.
func (l *Library) Pool(prompt string, without []string, limit int) []catalog.Skill {
	taken := map[string]bool{}
	for _, name := range without {
		if skill, found := l.Find(name); found {
			taken[skill.Name] = true
		}
	}
	var pool []catalog.Skill
	offer := func(skill catalog.Skill) {
		if len(pool) < limit && !taken[skill.Name] {
			taken[skill.Name], pool = true, append(pool, skill)
		}
	}
	for _, match := range l.index.Rank(prompt, limit+len(without)) {
		offer(l.Skills[match.Skill])
	}
	for _, skill := range l.Skills {
		offer(skill)
	}
	slices.SortFunc(pool, func(a, b catalog.Skill) int { return strings.Compare(a.Name, b.Name) })
	return pool
}
