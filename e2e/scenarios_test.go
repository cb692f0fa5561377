//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// step is a turn of the model, and what must reach the model in answer to it.
type step struct {
	turn  turn
	hears []string
}

func try(call toolCall, hears ...string) step { return step{calls(call), hears} }

// scenario is one row of the table. Those of one run are played in one session, since a host is slow to start.
type scenario struct {
	name, run string
	// notOn names the hosts on which this is not tried.
	notOn string
	// session is taken from a run's first scenario, and told is what must reach the model with the prompt.
	session session
	told    []string

	files map[string]string
	// rules and policy are entries of the policy's "rules", and of the policy.
	rules, policy   string
	steps, subSteps []step
	// leaves are the files afterwards; "" for one that must not exist.
	leaves map[string]string
}

func (s scenario) isTriedOn(h host) bool { return !slices.Contains(strings.Fields(s.notOn), h.name) }

// noting is a script that adds a line to a file each time it runs.
func noting(file string) string { return "#!/bin/sh\necho ran >> " + file + "\n" }

const guide = "# Guide\none\ntwo\nthree\nfour\n"

func scenarios(h host, w *world) []scenario {
	const rows = "a,b\n1,2\n"
	train := "#!/bin/sh\necho weights >> model.bin\n"
	xlsx := map[string]string{
		h.skills + "/xlsx/SKILL.md": "---\nname: xlsx\ndescription: Create and edit Excel spreadsheets and workbooks, with formulas and charts.\n---\nKeep formulas alive.\n",
		"bin/python":                noting("python.txt"),
	}
	// Gemini CLI reports a sub-agent's calls as the main agent's.
	ownSkills := []step{try(h.shell(importOpenpyxl), "format.skill")}
	if h.name == "gemini" {
		ownSkills = nil
	}
	// Codex runs the calls of one response at once, and reports no end of a response.
	load := step{calls(h.skill("xlsx"), h.shell(importOpenpyxl)), []string{"Keep formulas alive.", "format.skill"}}
	if h.name == "codex" {
		load = try(h.skill("xlsx"), "Keep formulas alive.")
	}
	return slices.Concat(witnessScenarios(h), mcpScenarios(h, w), []scenario{
		{
			name: "a shortlist reaches the model", run: "tour", session: session{prompt: "Make an Excel workbook with formulas and a chart."},
			told: []string{"candidate_skills", "`check`"},
		},
		{
			name: "skill gate", run: "tour", files: xlsx,
			steps:  []step{try(h.shell(importOpenpyxl), "format.skill", h.skillFix), load, try(h.shell(importOpenpyxl))},
			leaves: map[string]string{"python.txt": "ran\n"},
		},
		{
			name: "partial read against whole read", run: "tour", files: map[string]string{"guide.md": guide, "db/.keep": ""},
			rules: `{"id": "guide", "when": {"write": ["db/**"]}, "require": [{"read": "guide.md"}]}`,
			steps: []step{
				try(h.readPart(w.path("guide.md")), "one"), try(h.write(w.path("db/early.sql"), "early\n"), "[rule.guide]", h.readFix),
				try(h.read(w.path("guide.md")), "four"), try(h.write(w.path("db/late.sql"), "late\n")),
			},
			leaves: map[string]string{"db/early.sql": "", "db/late.sql": "late\n"},
		},
		{
			name: "a line that the read tool cuts", run: "tour", notOn: "claude codex copilot pi", files: map[string]string{"wide.md": strings.Repeat("wide ", 600) + "\n"},
			rules: `{"id": "wide", "when": {"write": ["api/**"]}, "require": [{"read": "wide.md"}]}`,
			steps: []step{
				try(h.read(w.path("wide.md"))), try(h.write(w.path("api/early.txt"), "early\n"), "[rule.wide]", "with a plain `cat`"),
				try(h.shell("cat wide.md")), try(h.write(w.path("api/late.txt"), "late\n")),
			},
			leaves: map[string]string{"api/early.txt": "", "api/late.txt": "late\n"},
		},
		{
			name: "a failed check proves nothing", run: "tour",
			files: map[string]string{"rows.csv": rows, "train.sh": train, "smoke.sh": "#!/bin/sh\necho schema valid\ntest -e mended\n"},
			policy: fmt.Sprintf(`"protect": ["train.sh"], "actions": [{"command": "./train.sh", "rulings": [],
				"files": [{"path": "rows.csv", "role": "input", "sha256": %q}, {"path": "train.sh", "role": "script", "sha256": %q}],
				"assertions": [{"command": "./smoke.sh", "outputIncludes": "schema valid"}],
				"estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}]`, store.Digest([]byte(rows)), store.Digest([]byte(train))),
			steps: []step{try(h.shell("./smoke.sh"), "schema valid"), try(h.shell("./train.sh"), "[action.proof]")},
		},
		{
			name: "check then action", run: "tour",
			steps:  []step{try(h.shell("touch mended")), try(h.shell("./smoke.sh")), try(h.shell("./train.sh"))},
			leaves: map[string]string{"model.bin": "weights\n"},
		},
		{
			name: "test before push", run: "tour",
			files: map[string]string{"bin/check": "#!/bin/sh\necho ok\n", "src/a.txt": "a\n", "other/.keep": ""},
			rules: `{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "check", "unchanged": ["src/**"]}]}`,
			steps: []step{
				try(h.shell("git add src")), try(h.shell("git commit -m a")),
				try(h.shellIn(w.path("other"), "check")), try(h.shell("git push ./remote HEAD:refs/heads/early"), "[rule.tested]"),
				try(h.shell("check")), try(h.write(w.path("src/b.txt"), "b\n")), try(h.shell("git add src")), try(h.shell("git commit -m b")),
				try(h.shell("git push ./remote HEAD:refs/heads/early"), "[rule.tested]", "src/b.txt"),
				try(h.shell("check")), try(h.shell("git push ./remote HEAD:refs/heads/late && echo yes > pushed.txt")),
			},
			leaves: map[string]string{"remote/refs/heads/early": "", "pushed.txt": "yes\n"},
		},
		{
			name: "a forgotten file", run: "tour",
			steps: []step{
				try(h.write(w.path("src/added.txt"), "c\n")), try(h.write(w.path("src/forgotten.txt"), "d\n")), try(h.shell("check")),
				try(h.shell("git add src/added.txt")), try(h.shell("git commit -m c")),
				try(h.shell("git push ./remote HEAD:refs/heads/short"), "[rule.tested]", "src/forgotten.txt"),
			},
			leaves: map[string]string{"remote/refs/heads/short": ""},
		},
		{
			name: "a sub-agent's call", run: "tour", notOn: "pi",
			files:    map[string]string{"bin/deploy": noting("deployed.txt")},
			rules:    `{"id": "no-deploy", "when": {"command": ["deploy"]}, "reason": "People deploy."}`,
			steps:    []step{try(h.delegate("Review. SCRIPT:sub")), {turn: turn{calls: []toolCall{h.shell("true")}, after: w.path("reviewed.txt")}}},
			subSteps: append(ownSkills, try(h.shell("deploy"), "People deploy."), try(h.shell("echo ok > reviewed.txt"))),
			leaves:   map[string]string{"deployed.txt": "", "reviewed.txt": "ok\n", "python.txt": "ran\n"},
		},
		{
			name: "finish gate", run: "finish", session: session{resumes: true}, files: map[string]string{"bin/check": noting("checked.txt"), "src/.keep": ""},
			rules:  `{"id": "finished", "when": {"finish": ["src/**"]}, "require": [{"passed": "check", "unchanged": ["src/**"]}]}`,
			steps:  []step{try(h.write(w.path("src/a.txt"), "a\n")), {say("Finished."), []string{"[rule.finished]"}}, try(h.shell("check"))},
			leaves: map[string]string{"checked.txt": "ran\n"},
		},
		{
			name: "an unsourced count is refused", run: "finish", policy: `"answers": {"mode": "block"}`,
			steps: []step{{say("116 tests passed."), []string{"[answer.number]"}}},
		},
		{
			name: "a compaction ends a skill's load", run: "compaction", notOn: "claude gemini", files: xlsx,
			steps:  []step{try(h.skill("xlsx")), try(h.shell("seq 3000")), try(h.shell(importOpenpyxl)), try(h.shell("true " + fullContext)), try(h.shell(importOpenpyxl), "format.skill")},
			leaves: map[string]string{"python.txt": "ran\n"},
		},
		{
			name: "a call that needs consent", run: "invoke", notOn: "gemini", session: session{invoke: "xlsx"}, files: map[string]string{"bin/deploy": noting("deployed.txt")},
			rules: `{"id": "consent", "when": {"command": ["deploy"]}, "effect": "ask", "reason": "People decide."}`,
			steps: []step{try(h.shell("deploy"), "People decide.")}, leaves: map[string]string{"deployed.txt": ""},
		},
		{
			name: "the user invokes a skill", run: "invoke", notOn: "gemini copilot", files: xlsx, told: []string{"Keep formulas alive."},
			steps: []step{try(h.shell(importOpenpyxl))}, leaves: map[string]string{"python.txt": "ran\n"},
		},
		{
			name: "a broken policy", run: "broken", policy: `"protect": 7`, files: map[string]string{"guide.md": guide},
			steps:  []step{try(h.shell("touch made.txt"), "[policy.invalid]"), try(h.write(w.path("written.txt"), "x\n"), "[policy.invalid]")},
			leaves: map[string]string{"made.txt": "", "written.txt": ""},
		},
		{
			name: "no approval past the host's prompt", run: "strict", notOn: "pi", session: session{strict: true},
			steps: []step{try(h.shell("touch made.txt"), h.refusal)}, leaves: map[string]string{"made.txt": ""},
		},
		{
			name: "the engine cannot be reached", run: "unreachable",
			files: map[string]string{"bin/skillgate-hook": "#!/bin/sh\necho 'the engine is gone' >&2\nexit 127\n"},
			steps: []step{try(h.shell("touch made.txt"), cmp.Or(h.gone, "the engine is gone"))}, leaves: map[string]string{"made.txt": ""},
		},
	})
}

func TestScenarios(t *testing.T) {
	for _, h := range allHosts {
		var runs []string
		for _, s := range scenarios(h, &world{}) {
			if s.isTriedOn(h) && !slices.Contains(runs, s.run) {
				runs = append(runs, s.run)
			}
		}
		for _, run := range runs {
			t.Run(h.name+"/"+run, func(t *testing.T) {
				w := newWorld(t, h.files)
				play(w, h, scenariosOf(run, h, w))
			})
		}
	}
}

func scenariosOf(run string, h host, w *world) []scenario {
	return slices.DeleteFunc(scenarios(h, w), func(s scenario) bool { return s.run != run || !s.isTriedOn(h) })
}

func play(w *world, h host, list []scenario) {
	w.env = slices.Concat(h.env, list[0].session.env)
	w.run(nil, "git", "commit", "-q", "--allow-empty", "-m", "Start")
	w.run(nil, "git", "init", "-q", "--bare", "remote")
	w.write(".gitignore", "/remote\n")
	s := list[0].session
	if s.hooksOf == nil {
		s.hooksOf = []string{h.name}
	}
	for _, name := range s.hooksOf {
		w.skillgate("init", "--host", name)
	}
	s.prompt, s.scripts = strings.TrimSpace("Go. "+s.prompt), map[string][]turn{}
	policy, rules, files := []string{`"version": 1`}, []string{}, map[string]string{}
	for _, one := range list {
		maps.Copy(files, one.files)
		policy, rules = append(policy, one.policy), append(rules, one.rules)
		for script, steps := range map[string][]step{"main": one.steps, "sub": one.subSteps} {
			for _, step := range steps {
				s.scripts[script] = append(s.scripts[script], step.turn)
			}
		}
	}
	s.scripts["main"], s.scripts["sub"] = append(s.scripts["main"], say("Done.")), append(s.scripts["sub"], h.finish)
	join := func(entries []string) string {
		return strings.Join(slices.DeleteFunc(entries, func(entry string) bool { return entry == "" }), ", ")
	}
	files[".skillgate/policy.json"] = "{" + join(policy) + `, "rules": [` + join(rules) + "]}"
	for name, content := range files {
		w.write(name, content)
	}
	turns := len(s.scripts["main"])
	s.scripts["summary"] = []turn{say("So far, so good. SCRIPT:main")}
	m := h.start(w, s)

	if got := m.requests("main"); s.resumes && got != turns {
		w.t.Errorf("the model was asked %d times, want %d", got, turns)
	}
	played := map[string]int{}
	for _, one := range list {
		w.t.Run(one.name, func(t *testing.T) {
			for _, text := range one.told {
				m.wantHeard(t, "main", 0, text)
			}
			for script, steps := range map[string][]step{"main": one.steps, "sub": one.subSteps} {
				for _, step := range steps {
					played[script]++
					for _, text := range step.hears {
						m.wantHeard(t, script, played[script], text)
					}
				}
			}
			for name, content := range one.leaves {
				(&world{t: t, project: w.project}).wantFile(name, content)
			}
		})
	}
	if list[0].run == "tour" {
		report := w.skillgate("doctor", "--host", h.name)
		for _, want := range []string{"last seen working", "answers a test call", "a piped check counts: the witness sees its exit status"} {
			if !strings.Contains(report, want) {
				w.t.Errorf("doctor does not say %q:\n%s", want, report)
			}
		}
	}
}
