package evaluator_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// The parts of generated commands. A hole such as FILE is filled from its list.
var grammar = map[string][]string{
	"LINE": {
		"CALL", "CALL", "CALL", "CALL", "WRAPPED", "WRAPPED", "INLINE", "INLINE", "CALL && CALL", "CALL | CALL", "cd FOLDER; CALL", "CALL > FILE",
		"x=$(CALL)", "for f in a b; do CALL; done", "if CALL; then CALL; fi", "CALL &", "CALL '",
	},
	"WRAPPED": {"sudo CALL", "env A=1 CALL", "timeout 5 CALL", "xargs CALL", "bash <<'E'\nCALL\nE", "mystery CALL", "mystery -x /usr/bin/CALL", "$RUN CALL", `mystery "CALL"`},
	"INLINE": {
		"LANGUAGE <<'E'\nCODE\nE", "LANGUAGE -e 'CODE'", "LANGUAGE -c 'CODE'", "echo 'CODE' | LANGUAGE", "LANGUAGE <<< 'CODE'", "c='CODE'; LANGUAGE -e \"$c\"",
	},
	"LANGUAGE": {"node", "perl", "ruby", "python3", "Rscript", "php", "bun", "deno"},
	"CODE":     {`require("fs").writeFileSync("FILE","{}")`, `unlink("FILE")`, `import openpyxl`, `open("FILE", "w")`, `read.csv("FILE")`, `print(1)`},
	"CALL": {
		"PROGRAM", "PROGRAM WORD", "PROGRAM WORD WORD", "PROGRAM FLAG WORD", "PROGRAM WORD FLAG", "PROGRAM FILE", "PROGRAM FLAG FOLDER", "PROGRAM FILE FILE",
	},
	"PROGRAM": {
		"git", "GIT", "git.exe", "/usr/bin/git", `"g"it`, "$G", "rm", "cat", "cp", "mv", "touch", "sed", "find", "sqlite3", "skillgate", "skill'gate'", "Skillgate-Hook",
		"make", "python3.12", "mafft", "IQTree", "pdftotext", "curl", "./deploy.sh", "sh", "fit", "go", "echo",
	},
	"WORD":   {"push", "./push", "'pu'sh", "$W", "status", "off", "waive", "check", "run", "fit.py", "'fit'.py", "deploy.sh", "./deploy.sh", "./cmd/skillgate"},
	"FLAG":   {"-f", "-rf", "-r", "-i", "--help", "--force", "-C sub", "-delete"},
	"FILE":   {".env", "link", "a.go", "sub/b.go", "notes.MD", "../up.txt", "$D/.env", ".skillgate/policy.json", ".claude/settings.json", "~/.dsh/skill-gate.off", "~/.local/state/skillgate/skillgate.db", "~/.claude/plugins/p/agents/a.md"},
	"FOLDER": {".", "sub", ".git", "~", "~/.ssh", "$D", "/tmp", ".skillgate"},
}

func generate(r *rand.Rand, text string) string {
	for _, hole := range []string{"LINE", "WRAPPED", "INLINE", "LANGUAGE", "CODE", "CALL", "PROGRAM", "WORD", "FLAG", "FILE", "FOLDER"} {
		for strings.Contains(text, hole) {
			text = strings.Replace(text, hole, grammar[hole][r.IntN(len(grammar[hole]))], 1)
		}
	}
	return text
}

// Each policy has little, so that one section's probes do not cover for another's.
var generatedPolicies = []string{
	``,
	`, "rules": [{"id": "a", "when": {"command": ["git push", "python fit.py"]}, "require": [{"passed": "make check", "unchanged": ["**/*.go"]}]}]`,
	`, "rules": [{"id": "a", "when": {"command": ["deploy.sh", "rm -f"]}, "require": [{"notAfter": {"command": ["curl"], "read": [".env"]}}]}]`,
	`, "rules": [{"id": "a", "when": {"write": ["sub/**", "~/.claude/**"], "tool": ["mcp__*"]}}, {"id": "b", "when": {"read": ["../*.txt"]}}]`,
	`, "rules": [{"id": "a", "when": {"finish": ["**/*.go"]}, "require": [{"passed": "make"}]}]`,
	`, "protect": ["python3.12 fit.py", "deploy"], "actions": [{"command": "fit run", "files": [], "rulings": [], "assertions": [{"command": "make check", "outputIncludes": "x"}],
		"estimates": {"wallSeconds": 1, "cpuSeconds": 1, "outputBytes": 1, "networkRequests": 1}}]`,
	`, "artifact": {"allowNew": ["sub/**"]}, "help": {"own": {"programs": ["fit"]}}`,
}

// SKILLGATE_TEST_SEED draws other commands.
func TestRoutesSkipOnlyIdleGatesOnGeneratedCommands(t *testing.T) {
	commands := 100
	if os.Getenv("CI") != "" && !testing.Short() {
		commands = 300
	}
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SKILLGATE_TEST_SEED"), "1"), 10, 64)
	for i, sections := range generatedPolicies {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			w := acceptance.NewWorld(t, acceptance.Check{Case: acceptance.Case{Policy: new(`{"version": 1` + sections + `}`), Links: map[string]string{"link": ".env"}}})
			w.Write(".env", "a.go", "sub/b.go", "../up.txt", "deploy.sh", "fit.py", "~/.ssh/key")
			decide, r := comparing(t, w), rand.New(rand.NewPCG(seed, uint64(i)))
			decide(event.Event{Event: event.SessionStart, Session: "s", Cwd: w.Project, Skills: []event.Skill{{Name: "xlsx"}, {Name: "pdf"}}})
			objections := 0
			for n := range commands {
				e := event.Event{Event: event.ToolBefore, Session: "s", Cwd: w.Project, Call: strconv.Itoa(n)}
				e.Tool = &event.Tool{Kind: event.KindShell, Name: "Bash", Command: generate(r, "LINE")}
				if r.IntN(8) == 0 {
					e.Agent = &event.Agent{ID: fmt.Sprint(n)}
				}
				decision := decide(e)
				objections += len(decision.Findings)
				if len(decision.Findings) > 0 && strings.HasPrefix(decision.Findings[0].Rule, "policy.") {
					t.Fatal(decision.Findings[0].Reason)
				}
				e.Event, e.Result = event.ToolAfter, &event.Result{OK: new(r.IntN(4) > 0)}
				decide(e)
			}
			if objections < commands/50 {
				t.Errorf("only %d objections: the commands no longer reach the gates", objections)
			}
		})
	}
}
