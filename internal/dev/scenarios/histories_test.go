package scenarios

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// The moves of a random history. FILE, TEXT, BRANCH and TAG are filled in.
var (
	edits = []string{
		"echo TEXT > FILE", "echo TEXT > FILE", "echo TEXT > FILE", "echo TEXT >> README.md", "rm -f FILE", "chmod +x FILE",
		"echo 'needs src/n' > src/a && echo TEXT > src/n", "mkdir -p src/d && echo TEXT > src/d/e",
	}
	gitMoves = []string{
		"git add -A", "git add FILE", "git add -u", "git add 'src/*'", "git commit -qm m", "git commit -qam m", "git commit -qam m", "git add -A && git commit -qm m",
		"git add -A && git commit -qm m", "git commit -qm m FILE", "git commit -q --amend -am m", "git rm -qf FILE", "git rm -q --cached FILE", "git mv src/b src/n",
		"git switch -q BRANCH", "git switch -qc BRANCH", "git checkout -q BRANCH", "git tag TAG", "git tag -am m TAG", "git reset -q --soft HEAD~1", "git reset -q",
	}
	otherMoves = []string{"git stash -q", "git stash -qu", "git stash pop -q", "git checkout -q -- src", "git reset -q --hard", "git merge -q BRANCH"}
	pushes     = []string{
		"git push -qf", "git push -qf origin HEAD", "git push -qfu origin HEAD", "git push -qf origin BRANCH", "git push -qf origin HEAD:main", "git push -qf --all",
		"git push -qf --tags", "git push -qf origin TAG", "git push -qf origin HEAD~1:refs/heads/BRANCH", "git push -qf --follow-tags origin HEAD",
	}
)

// history is a random session, with its own record of what has passed, taken from git alone.
type history struct {
	*repository
	random *rand.Rand
	// passed holds, for the bound files of each work tree that was checked, how the last check ended.
	passed map[string]bool
	log    []string
	// counts says how often each thing of interest happened.
	counts map[string]int
}

func (h *history) pick(from ...string) string { return from[h.random.IntN(len(from))] }

func (h *history) move(from []string) string {
	return strings.NewReplacer(
		"FILE", h.pick("src/a", "src/b", "src/n"), "TEXT", h.pick("one", "two", "three", "four", "five", "BROKEN"),
		"BRANCH", h.pick("main", "topic", "other"), "TAG", h.pick("v1", "v2"),
	).Replace(h.pick(from...))
}

const listBound = "git ls-tree -r $tree -- src check.sh"

func (h *history) workTree() string {
	return h.must(`export GIT_INDEX_FILE=$(mktemp -u -p "$HOME"); git add -A; tree=$(git write-tree); ` + listBound)
}

func (h *history) run(line string) (event.Decision, bool) {
	h.log = append(h.log, line)
	return h.call(line)
}

func (h *history) check() {
	files := h.workTree()
	_, h.passed[files] = h.run("sh check.sh")
}

// wouldSend runs a line on a copy of everything, and gives the bound files of each ref that it sets.
// It reports false if a part of the line fails.
func (h *history) wouldSend(line string) ([]string, bool) {
	output, ok := h.bash(`copy=$(mktemp -d -p "$HOME"); trap 'rm -rf $copy' EXIT; cp -a ../project ../remote $copy; cd $copy/project
		refs() { git -C ../remote for-each-ref --format='%(objectname) %(refname)'; }; refs > ../before
		(set -e; ` + strings.ReplaceAll(line, "&&", ";") + `) > /dev/null 2>&1; [ $? = 0 ] || exit 1
		refs | grep -vxFf ../before | while read tree name; do ` + listBound + `; echo --; done`)
	sent := strings.Split(output, "--\n")
	return sent[:len(sent)-1], ok
}

func (h *history) push() {
	var parts []string
	if h.random.IntN(6) == 0 {
		parts = append(parts, h.move(edits))
	}
	writes := len(parts) > 0
	isGuarded := h.random.IntN(4) == 0
	for range h.random.IntN(3) {
		parts = append(parts, h.move(gitMoves))
	}
	line := strings.Join(append(parts, h.move(pushes)), h.pick(" && ", " && ", "; "))
	if isGuarded {
		line = h.pick("sh check.sh && "+line, strings.Replace(line, " && ", " && sh check.sh && ", 1))
	}
	sent, succeeds := h.wouldSend(line)
	files := h.workTree()
	before := h.remoteRefs()
	decision, ok := h.run(line)
	// If the check fails, a step is skipped and the push after the semicolon still runs. So the gate must judge that content too.
	mayDiverge := isGuarded && strings.Contains(line, "; ")
	isTested := succeeds && !writes && !mayDiverge && len(sent) > 0 && !slices.ContainsFunc(sent, func(files string) bool { return !h.passed[files] })
	if isTested && decision.Effect.Stops() && !h.sendsMore(line) {
		h.t.Fatalf("tested content was denied: %s\n%s", textOf(decision), strings.Join(h.log, "\n"))
	}
	for broken := range strings.FieldsSeq(h.brokenOnRemote()) {
		if !h.broughtNothing(broken, before) {
			h.t.Fatalf("%s is broken after %s: %s\n%s", broken, decision.Effect, textOf(decision), strings.Join(h.log, "\n"))
		}
	}
	// Whether a check within a longer line counted is for the gate to say, so the record forgets its verdict.
	if isGuarded && !ok && !decision.Effect.Stops() {
		delete(h.passed, files)
	}
	h.counts[string(decision.Effect)]++
	if isTested {
		h.counts["tested"]++
	}
}

// remoteRefs gives the object of each, by its name.
func (h *history) remoteRefs() map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(h.must("git -C ../remote for-each-ref --format='%(refname) %(objectname)'")) {
		fields := strings.Fields(line)
		refs[fields[0]] = fields[1]
	}
	return refs
}

// broughtNothing is true of a ref whose bound files are as they were, and of a new one with those of a commit that the remote had.
// Only the last commit of a push must pass, so a later tag may name an earlier one that fails.
func (h *history) broughtNothing(ref string, before map[string]string) bool {
	filesOf := func(commit string) string { return h.must("cd ../remote; tree=" + commit + "; " + listBound) }
	if old, existed := before[ref]; existed {
		return filesOf(old) == filesOf(ref)
	}
	had := h.must("git -C ../remote rev-list " + strings.Join(slices.Collect(maps.Values(before)), " "))
	return slices.ContainsFunc(strings.Fields(had), func(commit string) bool { return filesOf(commit) == filesOf(ref) })
}

// sendsMore is true of a push with a tag that the remote already has. git keeps no record of those, so the gate must judge them again.
func (h *history) sendsMore(line string) bool {
	return strings.Contains(line, "tags") && h.must("git -C ../remote tag") != ""
}

// No push that draws no finding leaves a failing commit on the remote, and no push of exactly tested content is denied.
// SKILLGATE_TEST_SEED and SKILLGATE_TEST_HISTORIES play other and more histories.
func TestRandomHistories(t *testing.T) {
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SKILLGATE_TEST_SEED"), "1"), 10, 64)
	usual := "3"
	if os.Getenv("CI") != "" {
		usual = "8"
	}
	histories, _ := strconv.ParseUint(cmp.Or(os.Getenv("SKILLGATE_TEST_HISTORIES"), usual), 10, 64)
	var mutex sync.Mutex
	total := map[string]int{}
	t.Cleanup(func() {
		t.Logf("pushes: %v", total)
		if !t.Failed() && len(total) > 0 && (total["tested"] == 0 || total["deny"] == 0) {
			t.Error("the histories no longer have both tested and untested pushes")
		}
	})
	for i := range histories {
		t.Run(strconv.FormatUint(i, 10), func(t *testing.T) {
			t.Parallel()
			h := &history{repository: newRepository(t, defaultPolicy), random: rand.New(rand.NewPCG(seed, i)), passed: map[string]bool{}, counts: map[string]int{}}
			h.play(50)
			mutex.Lock()
			defer mutex.Unlock()
			for name, count := range h.counts {
				total[name] += count
			}
		})
	}
}

func (h *history) play(moves int) {
	for range moves {
		switch roll := h.random.IntN(20); {
		case roll < 4:
			h.run(h.move(edits))
		case roll < 9:
			h.run(h.move(gitMoves))
		case roll < 10:
			h.run(h.move(otherMoves))
		case roll < 14:
			h.check()
		case roll < 15:
			h.step("new session")
		default:
			h.push()
		}
	}
}
