//go:build unix

package scenarios

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

const boundToAll = `{"version": 2, "use": ["git-safety"], "rules": [
	{"id": "tested", "when": {"command": ["git push", "echo deploy"]}, "require": [{"passed": "sh check.sh", "unchanged": ["**"]}], "fix": "Test."},
	{"id": "done", "when": {"finish": ["**"]}, "require": [{"passed": "sh check.sh", "unchanged": ["**"]}]},
	{"id": "once", "when": {"command": ["echo once"]}, "require": [{"atMost": 1, "per": "content"}]},
	{"id": "no", "when": {"command": ["echo no"]}, "reason": "Never."}]}`

// grow makes a sparse file that no machine hashes in time.
func (r *repository) grow(name string) {
	r.must("mkdir -p data && touch " + name)
	if err := os.Truncate(r.project+"/"+name, 4<<40); err != nil {
		r.t.Skip("no sparse file:", err)
	}
}

func (r *repository) wantSaid(decision event.Decision, effect event.Effect, words ...string) {
	r.t.Helper()
	said := textOf(decision) + decision.Context
	if decision.Effect != effect {
		r.t.Fatalf("want %s, got %s: %s", effect, decision.Effect, said)
	}
	for _, word := range words {
		if !strings.Contains(said, word) {
			r.t.Fatalf("%q is not in: %s", word, said)
		}
	}
}

// cure makes the line that a fix spells out.
func cure(fix string) string {
	parts := regexp.MustCompile("add `(.*?)` to (\\S+gitignore)(?: and run `(.*?)`)?").FindStringSubmatch(fix)
	return "echo '" + parts[1] + "' >> " + parts[2] + "; " + parts[3]
}

func TestAHugeFileStopsOnlyWhatNeedsIt(t *testing.T) {
	for name, setUp := range map[string]string{
		"untracked":   "true",
		"tracked":     "mkdir data && echo x > data/x.bin && git add -A && git commit -qm data",
		"outside git": "rm -rf .git",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const named = "data/x.bin (4 TiB)"
			r := newRepository(t, boundToAll)
			r.must("echo new >> src/b && git commit -qam new && " + setUp)
			r.grow("data/x.bin")
			r.wantSaid(r.ask("ls"), event.Allow)
			r.wantSaid(r.decide(event.Event{Event: event.Prompt}), event.Allow)
			edit, _ := r.call("echo more >> src/a")
			r.wantSaid(edit, event.Allow)
			r.wantSaid(r.ask("echo once"), event.Deny, named)
			r.wantSaid(r.ask("echo deploy"), event.Deny, named, ".gitignore")
			r.wantSaid(r.ask("git push"), event.Deny, named, ".gitignore")

			check := r.before("sh check.sh")
			r.wantSaid(r.decide(check), event.Allow)
			check.Event, check.Result = event.ToolAfter, &event.Result{OK: new(true)}
			r.wantSaid(r.decide(check), event.Allow, "did not count", named, ".gitignore")

			finish := r.decide(event.Event{Event: event.Answer})
			r.wantSaid(finish, event.Deny, named)
			cured, ok := r.call(cure(finish.Findings[0].Fix))
			if !ok {
				t.Fatal("the cure fails:", finish.Findings[0].Fix, textOf(cured))
			}
			r.call("sh check.sh")
			r.wantSaid(r.ask("echo deploy"), event.Allow)
			r.wantSaid(r.decide(event.Event{Event: event.Answer}), event.Allow)
			// The file would take hours, so this bound measures nothing. It only lets a failure clean up.
			for giveUp := time.Now().Add(time.Minute); r.engine.Busy(); {
				if time.Now().After(giveUp) {
					t.Fatal("the file is still being hashed")
				}
				time.Sleep(10 * time.Millisecond)
			}
		})
	}
}

func TestAHugeInputStopsOnlyItsAction(t *testing.T) {
	t.Parallel()
	r := newRepository(t, `{"version": 1, "actions": [{"id": "a", "command": "sh align.sh", "rulings": [], "assertions": [], "estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0},
		"files": [{"path": "data/x.bin", "role": "input", "sha256": "`+strings.Repeat("0", 64)+`"}]}]}`)
	r.grow("data/x.bin")
	r.wantSaid(r.ask("sh align.sh"), event.Deny, "action.pin", "data/x.bin (4 TiB)", "`skillgate actions`")
	r.wantSaid(r.ask("rm data/x.bin"), event.Allow)
}

func TestAHungGitStopsOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	r := newRepository(t, boundToAll)
	r.ask("git push")
	r.session, r.deadlineMs = "hung", "10000"
	r.must("rm .git/index && mkfifo .git/index")
	r.wantSaid(r.ask("echo more >> src/a"), event.Allow)
	r.wantSaid(r.ask("echo no; echo deploy"), event.Deny, "rule.no: Never.", "rule.tested", "`git status` did not answer in time")
}
