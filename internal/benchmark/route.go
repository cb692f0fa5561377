package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// measureRoute times a prompt that gets a shortlist, over a catalog whose words are as unevenly frequent as a language's.
func measureRoute(l *lab) []row {
	const skills, promptWords = 341, 25
	p := l.newProject("route", "project")
	defer p.stopEngine()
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
		p.write(fmt.Sprintf(".claude/skills/skill-%d/SKILL.md", i),
			fmt.Sprintf("---\ndescription: %s\n---\n%s\n", strings.Join(description, " "), strings.Join(words(400), " ")))
	}
	// The catalog reads a file again each time until it is two seconds old.
	time.Sleep(3 * time.Second)
	// A skill is suggested twice in a session at most, so a session takes only a few prompts, each for another skill.
	const promptsPerSession = 20
	sent, session := 0, ""
	routed := &series{work: func() time.Duration {
		if sent%promptsPerSession == 0 {
			session = fmt.Sprint("s", sent)
			p.startSession(session)
		}
		sent++
		return p.hook(session, "UserPromptSubmit", prompts[sent%skills], "candidate_skills")
	}}
	p.startSession("plain")
	plain := &series{work: func() time.Duration { return p.hook("plain", "PreToolUse", bash("git status"), "") }}
	sideBySide(1000, plain, routed)
	return []row{atMost(2, fmt.Sprintf("`skillgate-hook` routing a prompt over %d skills, index warm", skills), routed.median(), plain.median(), "`git status`")}
}
