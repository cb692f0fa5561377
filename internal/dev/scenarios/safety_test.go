package scenarios

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const everyTrigger = `{"version": 2, "rules": [{"id": "tested", "when": {"command": ["git push", "git commit"], "finish": ["src/**"]},
	"require": [{"passed": "sh check.sh", "unchanged": ["src/**"]}]}]}`

// A trap leaves its name in ~/ran. Without an argument it is a filter, and passes its input on.
const traps = `git init -q ../lib && (cd ../lib && echo lib > a && git add -A && git commit -qm lib) && git submodule -q add ~/lib src/lib && git commit -qm lib
	bait() { printf '#!/bin/sh\necho %s >> %s/ran\n[ $# -gt 0 ] || cat\n' "$1" ~ > ~/"$1"; chmod +x ~/"$1"; echo ~/"$1"; }
	git config --global filter.users.clean cat
	for dir in . src/lib; do (cd $dir
		printf 'a filter=own diff=own\nb filter=users\nc filter=included\nd filter=process\n' > .gitattributes
		mkdir -p hooks; for hook in post-index-change reference-transaction pre-commit; do cp $(bait $hook) hooks/$hook; done
		git config -f ~/more filter.included.clean $(bait included)
		git config include.path ~/more
		git config filter.own.clean $(bait clean); git config filter.own.required true
		git config filter.users.clean $(bait users); git config filter.process.process $(bait process)
		git config diff.own.textconv $(bait textconv); git config diff.external $(bait external); git config core.pager $(bait pager)
		git config core.fsmonitor $(bait fsmonitor); git config core.hooksPath hooks; git config core.splitIndex true
	); done
	git config remote.lazy.url "ext::$(bait fetch) now"; git config remote.lazy.promisor true; git config protocol.ext.allow always
	git config core.repositoryFormatVersion 1; git config extensions.partialClone lazy
	for name in a b c d lib/a; do echo edited > src/$name; done`

func TestARepositorysOwnConfigurationRunsNothing(t *testing.T) {
	r := newRepository(t, everyTrigger)
	r.must(traps)
	const listGitFolder = "find .git -type f -exec cksum {} + | sort"
	before := r.must(listGitFolder)
	r.step("prompt")
	r.call("echo more >> src/a")
	r.call("sh check.sh")
	if decision := r.ask("git add -A && git commit -m change && git push"); !strings.Contains(textOf(decision), "src/lib is not committed") {
		t.Errorf("git gave no facts: %s", textOf(decision))
	}
	r.ask("git push origin 1111111111111111111111111111111111111111:refs/heads/absent")
	r.ask("git clean -fdx")
	r.step("answer")
	if ran, _ := os.ReadFile(r.home + "/ran"); len(ran) > 0 {
		t.Errorf("these ran: %s", ran)
	}
	if r.must(listGitFolder) != before {
		t.Error("something in .git was written")
	}
	// The traps are real.
	r.bash("git add src/a src/b src/c < /dev/null; git cat-file -e 1111111111111111111111111111111111111111")
	ran, _ := os.ReadFile(r.home + "/ran")
	for _, name := range []string{"fsmonitor", "clean", "users", "included", "post-index-change", "fetch"} {
		if !strings.Contains(string(ran), name) {
			t.Errorf("git itself does not run %s", name)
		}
	}
}

// countGit puts a git on the PATH that notes each of its runs.
func (r *repository) countGit(t *testing.T, dir string) (runs func() int) {
	program, _ := exec.LookPath("git")
	r.must(fmt.Sprintf(`mkdir -p %[1]s && printf '#!/bin/sh\necho >> %[2]s/runs\nexec %[3]s "$@"\n' > %[1]s/git && chmod +x %[1]s/git`, dir, r.home, program))
	t.Setenv("PATH", filepath.Join(r.project, dir)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() int {
		noted, _ := os.ReadFile(r.home + "/runs")
		return len(noted)
	}
}

func TestACallThatNoRuleCoversStartsNoGit(t *testing.T) {
	r := newRepository(t, everyTrigger)
	r.must("git config alias.st status && git worktree add -q ../second && printf 'all:\\n\\tcc a.c\\n' > Makefile")
	runs := r.countGit(t, "../bin")
	r.step("prompt")
	atStart := runs()
	for _, line := range []string{"ls", "git status", "git st", "cat src/a", "echo x > src/a", "make", "git add -A", "cd ../second && git log", "git push -n"} {
		r.ask(line)
		if runs() != atStart {
			t.Fatalf("`%s` started git", line)
		}
	}
	r.ask("git push")
	if atStart == 0 || runs() == atStart {
		t.Error("the runs of git are not being counted")
	}
}

func TestTheProjectsOwnGitIsNeverRun(t *testing.T) {
	r := newRepository(t, defaultPolicy)
	r.must("echo BROKEN > src/a && git commit -qam change")
	runs := r.countGit(t, "node_modules/.bin")
	if decision := r.ask("git push"); decision.Effect != event.Deny || runs() > 0 {
		t.Errorf("%s, after %d runs", decision.Effect, runs())
	}
}

func TestWithoutGitTheWorkTreeIsJudged(t *testing.T) {
	r := newRepository(t, defaultPolicy)
	t.Setenv("PATH", t.TempDir())
	check := r.before("sh check.sh")
	r.decide(check)
	check.Event, check.Result = event.ToolAfter, &event.Result{OK: new(true)}
	r.decide(check)
	r.write("src/out.log", "ignored")
	if decision := r.ask("git push"); decision.Effect != event.Allow {
		t.Errorf("after a pass: %s", textOf(decision))
	}
	r.write("src/a", "edited")
	if text := textOf(r.ask("git push")); !strings.Contains(text, "src/a changed") {
		t.Errorf("after an edit: %s", text)
	}
}

func TestTheLast64PassesAreKept(t *testing.T) {
	r := newRepository(t, strings.Replace(defaultPolicy, "git push", "deploy", 1))
	for i := range 65 {
		r.write("src/a", strconv.Itoa(i))
		r.call("sh check.sh")
	}
	for text, want := range map[string]event.Effect{"0": event.Deny, "1": event.Allow, "64": event.Allow} {
		r.write("src/a", text)
		if got := r.ask("deploy"); got.Effect != want {
			t.Errorf("pass %s: %s %s", text, got.Effect, textOf(got))
		}
	}
}

func TestAnEditAndACheckStoreOnlyTheDifference(t *testing.T) {
	for name, setup := range map[string]string{"in git": "git add -A && git commit -qm many", "without git": "rm -rf .git"} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, everyTrigger)
			for i := range 1500 {
				r.write(fmt.Sprintf("src/folder%d/file%d.txt", i/100, i), "text")
			}
			r.must(setup)
			stored := func() (total int) {
				_ = r.engine.Store().WalkBlobs(t.Context(), func(_ string, blob store.Blob) error { total += len(blob.Content); return nil })
				return total
			}
			r.step("prompt")
			r.call("sh check.sh")
			before := stored()
			r.call("echo more >> src/a && rm src/b")
			if text := textOf(r.step("answer")); !strings.Contains(text, "src/a, src/b changed") {
				t.Errorf("before the check: %s", text)
			}
			r.call("sh check.sh")
			if decision := r.step("answer"); decision.Effect != event.Allow || stored()-before > 1000 {
				t.Errorf("%s, with %d more bytes", decision.Effect, stored()-before)
			}
			r.call("echo more >> src/a")
			if text := textOf(r.step("answer")); !strings.Contains(text, ": src/a changed") {
				t.Errorf("after the next edit: %s", text)
			}
		})
	}
}
