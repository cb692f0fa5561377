package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// measureWindows is the one part that runs on Windows, or under Wine.
func measureWindows(l *lab) []row {
	p := l.newProject("windows", "project")
	defer p.stopEngine()
	p.startSession("s")
	through := func(every int, command ...string) *series {
		status := toolFields("PowerShell", `{"command":"git status"}`)
		return &series{every: every, work: func() time.Duration { return p.spawn(p.payload("s", "PreToolUse", status), "", command...) }}
	}
	empty := p.emptyProgram()
	fast := through(1, p.program("skillgate-hook"), "claude")
	slow := through(5, p.program("skillgate"), "hook", "claude")
	const rounds = 200
	sideBySide(rounds, empty, fast, slow)
	var engine struct{ Requests int }
	check(json.Unmarshal([]byte(p.run(p.program("skillgate"), "serve", "--status", "--json")), &engine))
	if engine.Requests < rounds {
		check(fmt.Errorf("the resident engine answered only %d calls", engine.Requests))
	}
	return []row{
		atMost(2.5, "`skillgate-hook claude`, `git status`, starter policy: median", fast.median(), empty.median(), emptyName),
		ratio("`skillgate hook`, the same without a resident engine", slow.median(), empty.median(), emptyName),
	}
}

// useBuilt takes the programs from a folder, since there is no Go under Wine.
func (l *lab) useBuilt(dir string) { check(os.CopyFS(l.folder(), os.DirFS(dir))) }
