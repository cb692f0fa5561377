package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	treeFiles = 100_000
	gitConfig = "[user]\nname = a\nemail = a@example.com\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
)

func measureTree(l *lab) []row {
	p := l.newLargeProject()
	defer os.RemoveAll(p.home)
	defer p.stopEngine()
	p.startSession("s")
	p.editThree()
	p.passCheck()
	rows := []row{p.againstStatus("the same in one line, `git add -A && git commit -m x && git push`", "git add -A && git commit -m x && git push", "")}
	p.run("git", "commit", "-qam", "three files")
	rows = append([]row{p.againstStatus("allowing a push in 100,000 files, 3 changed, through `skillgate-hook`", "git push", "")}, rows...)
	p.editThree()
	p.run("git", "commit", "-qam", "not tested")
	return append(rows, p.againstStatus("denying such a push, and naming the files", "git push", "file0.go"), p.storedForACheck())
}

func treeFile(i int) string { return fmt.Sprintf("area%d/package%d/file%d.go", i/1000, i/20, i) }

// newLargeProject has treeFiles bound files, all of which its remote is known to have.
func (l *lab) newLargeProject() *project {
	p := l.newProject("tree", "project")
	p.write(policyFile, `{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"], "finish": ["**/*.go"]},
		"require": [{"passed": "go test ./...", "unchanged": ["**/*.go"]}]}]}`)
	p.write("../.gitconfig", gitConfig)
	p.write(".gitignore", "*.log\n/build/\nnode_modules/\n")
	p.write("build/generated.go", "package build\n")
	for i := range treeFiles {
		p.write(treeFile(i), fmt.Sprintf("package p // %d\n", i%100))
	}
	p.run("git", "add", "-A")
	p.run("git", "commit", "-qm", "start")
	p.run("git", "repack", "-adq") // As in a clone.
	p.run("git", "branch", "-M", "main")
	p.run("git", "remote", "add", "origin", "../remote")
	p.run("git", "update-ref", "refs/remotes/origin/main", "HEAD")
	return p
}

func (p *project) edit(file int) { p.write(treeFile(file), "package p // "+time.Now().String()) }

func (p *project) editThree() {
	for _, file := range []int{0, treeFiles / 2, treeFiles - 1} {
		p.edit(file)
	}
}

func (p *project) passCheck() {
	test := bash("go test ./...")
	p.hook("s", "PreToolUse", test, "")
	p.hook("s", "PostToolUse", test+succeeded, "")
}

// againstStatus times the decision on a line, whose reply must hold want.
func (p *project) againstStatus(work, line, want string) row {
	// Git rereads files that are as new as its index, until the index is written again.
	time.Sleep(time.Second)
	p.run("git", "status")
	p.run("sync", "-f", ".")
	program := must(exec.LookPath("git"))
	status := &series{work: func() time.Duration { return p.spawn("", anything, program, "status") }}
	decision := &series{work: func() time.Duration { return p.hook("s", "PreToolUse", bash(line), want) }}
	sideBySide(15, status, decision)
	return atMost(2, work, decision.median(), status.median(), "`git status`")
}

// storedForACheck is the mean growth of the state folder, ledger and all. SQLite grows by whole pages, so it takes several rounds.
func (p *project) storedForACheck() row {
	const rounds, limit = 10, 30_000
	before := p.stateBytes()
	for i := range rounds {
		write := toolFields("Write", fmt.Sprintf(`{"file_path":%q,"content":"package p"}`, p.root+"/"+treeFile(i)))
		p.hook("s", "PreToolUse", write, "")
		p.edit(i)
		p.hook("s", "PostToolUse", write+succeeded, "")
		p.passCheck()
	}
	each := (p.stateBytes() - before) / rounds
	return row{"stored for an edit and a check in 100,000 files", fmt.Sprintf("%.1f kB", float64(each)/1000), "under 30 kB", each < limit}
}

// stateBytes stops the engine first, which folds SQLite's log into its file.
func (p *project) stateBytes() (total int64) {
	p.stopEngine()
	check(filepath.WalkDir(p.home+"/.local/state/skillgate", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			total += must(entry.Info()).Size()
		}
		return err
	}))
	return total
}
