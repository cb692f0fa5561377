package scenarios

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

type scenario struct {
	Name, Policy, Recipe, Setup, Says string
	Steps                             []string
	Allow, Clean, Warn, Stop          string
}

func TestCases(t *testing.T) {
	files, _ := filepath.Glob("../../../testdata/git/*.toml")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	for _, file := range files {
		var document struct{ Case []scenario }
		meta, err := toml.DecodeFile(file, &document)
		if err != nil || len(meta.Undecoded()) > 0 {
			t.Fatal(file, err, meta.Undecoded())
		}
		for _, s := range document.Case {
			t.Run(filepath.Base(file)+"/"+s.Name+s.Recipe, func(t *testing.T) {
				t.Parallel()
				if s.Recipe == "" {
					s.play(newRepository(t, cmp.Or(s.Policy, defaultPolicy)))
					return
				}
				r := newRepository(t, recipes(t)[s.Recipe])
				r.must("mkdir ../bin && for name in " + strings.Join(stubs, " ") + "; do echo '#!/bin/sh' > ../bin/$name; done && chmod +x ../bin/*")
				s.Says = "rule." + s.Recipe
				s.play(r)
			})
		}
	}
}

func (s scenario) play(r *repository) {
	r.must(cmp.Or(s.Setup, "true"))
	for _, step := range s.Steps {
		if decision := r.step(step); decision.Effect.Stops() {
			r.t.Fatalf("stopped early at `%s`: %s", step, textOf(decision))
		}
	}
	last := s.Allow + s.Clean + s.Warn + s.Stop
	decision := r.step(last)
	text := textOf(decision)
	isRight := map[event.Effect]bool{
		event.Allow: s.Allow+s.Clean != "", event.Warn: s.Allow+s.Warn != "", event.Ask: s.Stop != "", event.Deny: s.Stop != "",
	}[decision.Effect]
	if !isRight || !strings.Contains(text, s.Says) || (text != "" && !strings.Contains(text, "rule.")) {
		r.t.Fatalf("`%s` got %s, and must say %q: %s", last, decision.Effect, s.Says, text)
	}
	if s.Clean != "" && s.Policy == "" && r.brokenOnRemote() != "" {
		r.t.Fatalf("`%s` has broken %s", last, r.brokenOnRemote())
	}
}

func (r *repository) step(step string) event.Decision {
	if line, isUsers := strings.CutPrefix(step, "user: "); isUsers {
		r.must(line)
		return event.Decision{Effect: event.Allow}
	}
	if name, isSkill := strings.CutPrefix(step, "skill: "); isSkill {
		load := event.Event{Event: event.ToolBefore, Call: step, Tool: &event.Tool{Kind: event.KindSkill, Name: "Skill", Skill: name}}
		r.decide(load)
		load.Event, load.Result = event.ToolAfter, &event.Result{OK: new(true)}
		return r.decide(load)
	}
	switch step {
	case "prompt":
		return r.decide(event.Event{Event: event.Prompt, Text: "Go on."})
	case "answer":
		return r.decide(event.Event{Event: event.Answer, Text: "Done."})
	case "new session":
		r.session += "+"
		return r.decide(event.Event{Event: event.SessionStart})
	}
	decision, _ := r.call(step)
	return decision
}
