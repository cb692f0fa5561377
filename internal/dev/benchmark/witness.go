package main

import (
	"fmt"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts/witness"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

// measureWitness times what the witness adds to a shell call, with an empty Go program as the check's program.
func measureWitness(l *lab) []row {
	p := l.newProject("witness", "project")
	idle := must(witness.New(settings.Variables{"SKILLGATE_HOME": p.home + "/idle"}))
	busy := must(witness.New(settings.Variables{"SKILLGATE_HOME": p.home + "/busy"}))
	check(idle.Prepare())
	call := &event.Event{Session: "s", Call: "c", Cwd: p.root, Tool: &event.Tool{Kind: event.KindShell, Command: "empty test"}}
	must(busy.Open(call, witness.Expectation{Runs: [][]string{{"empty", "test"}}, Root: p.root, Program: l.program("skillgate-hook")}))
	defer busy.EndSession("s")
	inShell := func(bashEnv, line string) *series {
		return &series{work: func() time.Duration { return p.spawn("", "", "/usr/bin/env", "BASH_ENV="+bashEnv, "bash", "-c", line) }}
	}
	empty := p.emptyProgram()
	plain := inShell("", "empty test")
	noCheck := inShell(idle.ShellVariables().BashEnv, "empty test")
	aCheck := inShell(busy.ShellVariables().BashEnv, "empty test")
	standIn := &series{work: func() time.Duration { return p.spawn("", "", p.home+"/busy/witness/stand-ins/empty/empty", "other") }}
	sideBySide(500, empty, plain, noCheck, aCheck, standIn)
	if runs, _ := busy.Close(call); len(runs) != 1 {
		check(fmt.Errorf("the witness noted %v", runs))
	}
	return []row{
		atMost(1, "the witness adds to a shell call without a check", noCheck.median()-plain.median(), empty.median(), emptyName),
		atMost(1, "a stand-in adds to another use of the check's program in the check's line", standIn.median()-empty.median(), empty.median(), emptyName),
		ratio("the witness adds to a shell call with a check", aCheck.median()-plain.median(), empty.median(), emptyName),
	}
}
