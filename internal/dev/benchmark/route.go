package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// measureRoute times a prompt that gets a shortlist, over a catalog whose words are as unevenly frequent as a language's.
func measureRoute(l *lab) []row {
	const skills, promptWords = 341, 25
	bare, starter := l.newProject("route", "bare"), l.newProject("route", "starter")
	defer bare.stopEngine()
	check(os.RemoveAll(filepath.Join(bare.root, ".skillgate")))
	random := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 20, 8000)
	words := func(count int) (list []string) {
		for range count {
			list = append(list, fmt.Sprint("w", random.Uint64()))
		}
		return list
	}
	prompts := make([]string, skills)
	for i := range prompts {
		description := words(60)
		prompts[i] = fmt.Sprintf(`"prompt":%q`, strings.Join(description[:promptWords], " "))
		// These are the user's skills, in the home that both projects share.
		bare.write(fmt.Sprintf("../.claude/skills/skill-%d/SKILL.md", i),
			fmt.Sprintf("---\ndescription: %s\n---\n%s\n", strings.Join(description, " "), strings.Join(words(400), " ")))
	}
	// The catalog reads a file again each time until it is two seconds old.
	time.Sleep(3 * time.Second)
	bare.startSession("plain")
	plain := &series{work: func() time.Duration { return bare.hook("plain", "PreToolUse", bash("git status"), "") }}
	routed, withBaseline := bare.prompting(prompts), starter.prompting(prompts)
	sideBySide(1000, plain, routed, withBaseline)
	const plainName = "a hook call for `git status`"
	return []row{
		atMost(2, fmt.Sprintf("`skillgate-hook` routing a prompt over %d skills, index warm, no policy", skills), routed.median(), plain.median(), plainName),
		ratio("routing under the starter policy, whose finish rule also hashes the project", withBaseline.median(), plain.median(), plainName),
	}
}

func (p *project) prompting(prompts []string) *series {
	// A skill is suggested twice in a session at most, so a session takes only a few prompts, each for another skill.
	const promptsPerSession = 20
	sent, session := 0, ""
	return &series{work: func() time.Duration {
		if sent%promptsPerSession == 0 {
			session = fmt.Sprint(p.root, sent)
			p.startSession(session)
		}
		sent++
		return p.hook(session, "UserPromptSubmit", prompts[sent%len(prompts)], "candidate_skills")
	}}
}
