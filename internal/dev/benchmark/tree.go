package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

func measureTree(l *lab) []row {
	p := l.newProject("tree", "project")
	defer os.RemoveAll(p.home)
	defer p.stopEngine()
	p.write(policyFile, `{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "go test ./...", "unchanged": ["**/*.go"]}]}]}`)
	p.write(".gitignore", "*.log\n/build/\nnode_modules/\n")
	p.write("build/generated.go", "package build\n")
	for i := range 50_000 {
		p.write(fmt.Sprintf("area%d/package%d/file%d.go", i/1000, i/20, i), strings.Repeat(fmt.Sprintf("// line of file %d\n", i%100), 50))
	}
	p.run("git", "add", "-A")
	p.run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0", "commit", "-qm", "start")
	// Git rereads files that are as new as its index, until the index is written again.
	time.Sleep(time.Second)
	p.run("git", "status")
	p.run("sync", "-f", ".")
	p.hook("s", "PreToolUse", bash("git push"), denial)
	test := bash("go test ./...")
	first := p.hook("s", "PreToolUse", test, "")
	p.hook("s", "PostToolUse", test+succeeded, "")
	gitProgram := must(exec.LookPath("git"))
	git := &series{work: func() time.Duration { return p.spawn("", "clean", gitProgram, "status") }}
	same := &series{work: func() time.Duration { return p.hook("s", "PreToolUse", bash("git push"), "") }}
	sideBySide(20, git, same)
	changed := &series{work: func() time.Duration {
		p.write("main.go", "package main // "+time.Now().String())
		return p.hook("s", "PreToolUse", bash("git push"), "main.go changed")
	}}
	sideBySide(5, changed)
	return []row{
		atMost(1.5, "`unchanged` over 50,000 files, none changed, through `skillgate-hook`", same.median(), git.median(), "`git status`"),
		ratio("`unchanged` over 50,000 files, one changed", changed.median(), git.median(), "`git status`"),
		ratio("`unchanged` over 50,000 files, hashed for the first time", first, git.median(), "`git status`"),
	}
}
