package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// rival is a hook that blocks destructive commands, for comparison.
const rival = "cc-safety-net@2.4.5"

// payload is what Claude Code sends. fields are more members of its JSON object.
func (p *project) payload(session, hook, fields string) string {
	return fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"cwd":%q,"permission_mode":"default","hook_event_name":%q,%s}`,
		session, p.home+"/transcript.jsonl", p.root, hook, fields)
}

func toolFields(name, input string) string {
	return fmt.Sprintf(`"tool_name":%q,"tool_input":%s,"tool_use_id":"toolu_%x"`, name, input, rand.Uint64())
}

func bash(command string) string { return toolFields("Bash", fmt.Sprintf(`{"command":%q}`, command)) }

func (p *project) writeTool() string {
	return toolFields("Write", fmt.Sprintf(`{"file_path":%q,"content":"package main\n"}`, p.root+"/new.go"))
}

func (p *project) hook(session, hook, fields, want string) time.Duration {
	return p.spawn(p.payload(session, hook, fields), want, p.program("skillgate-hook"), "claude")
}

func (p *project) startSession(session string) {
	p.hook(session, "SessionStart", `"source":"startup"`, anything)
	p.hook(session, "UserPromptSubmit", `"prompt":"Make the tests pass."`, anything)
}

const (
	forcePush = "git push --force"
	denial    = `"deny"`
	succeeded = `,"tool_response":{"stdout":"ok","stderr":"","interrupted":false}`
)

func measureHook(l *lab) []row {
	p := l.newProject("hook", "project")
	defer p.stopEngine()
	output(exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", l.dir, rival))
	rivalHook := []string{filepath.Join(l.dir, "node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"}
	p.spawn(p.payload("s", "PreToolUse", bash(forcePush)), denial, rivalHook...)
	p.startSession("s")
	through := func(every int, command ...string) *series {
		return &series{every: every, work: func() time.Duration { return p.spawn(p.payload("s", "PreToolUse", bash("git status")), "", command...) }}
	}
	empty, fast := p.emptyProgram(), through(1, p.program("skillgate-hook"), "claude")
	sideBySide(3000, empty, fast)
	// The others have rounds of their own: whatever follows a large process is slow, and would make up the p99.
	beside, usual := p.emptyProgram(), through(1, p.program("skillgate-hook"), "claude")
	slow, other := through(10, p.program("skillgate"), "hook", "claude"), through(10, rivalHook...)
	after := &series{work: func() time.Duration { return p.hook("s", "PostToolUse", bash("git status")+succeeded, "") }}
	write := &series{work: func() time.Duration { return p.hook("s", "PreToolUse", p.writeTool(), "") }}
	denied := &series{work: func() time.Duration { return p.hook("s", "PreToolUse", bash("rm -rf .git"), denial) }}
	sideBySide(500, beside, usual, slow, other, after, write, denied)
	first := &series{work: func() time.Duration { p.stopEngine(); return usual.work() }}
	sideBySide(10, first)
	const leastGain = 25
	gain := float64(other.median()) / float64(usual.median())
	return []row{
		atMost(3, "`skillgate-hook claude`, `git status`, starter policy: median", fast.median(), empty.median(), emptyName),
		atMost(2, "the same: p99", fast.percentile(99), fast.median(), "its median"),
		{"the same, against " + rival, fmt.Sprintf("%.0f× faster (%s)", gain, ms(other.median())), fmt.Sprintf("at least %d×", leastGain), gain >= leastGain},
		ratio("an empty Go program: p99", empty.percentile(99), empty.median(), "its median"),
		ratio("`skillgate-hook` after that call", after.median(), beside.median(), emptyName),
		ratio("`skillgate-hook` before a file is written", write.median(), beside.median(), emptyName),
		ratio("`skillgate-hook` denying `rm -rf .git`", denied.median(), beside.median(), emptyName),
		ratio("`skillgate-hook`, `git status`, when it has to start the engine", first.median(), beside.median(), emptyName),
		ratio("`skillgate hook`, `git status`, without a resident engine", slow.median(), beside.median(), emptyName),
	}
}

func measureMemory(l *lab) []row {
	const projects, sessions, limit = 20, 10, 100
	var p *project
	for i := range projects {
		p = l.newProject("memory", "project"+strconv.Itoa(i))
		if i == 0 {
			defer p.stopEngine()
		}
		for j := range sessions {
			session := fmt.Sprint(i, "-", j)
			p.startSession(session)
			for _, call := range []string{bash("git status"), bash("cat main.go"), bash("go test ./..."), p.writeTool(), bash("git push"), bash("rm -rf .git")} {
				p.hook(session, "PreToolUse", call, anything)
				p.hook(session, "PostToolUse", call+succeeded, anything)
			}
			p.hook(session, "Stop", `"last_assistant_message":"Done."`, anything)
		}
	}
	var engine struct{ PID int }
	check(json.Unmarshal([]byte(p.run(l.program("skillgate"), "serve", "--status", "--json")), &engine))
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", engine.PID)))
	peak := float64(must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1])))) * 1024 / 1e6
	return []row{{"resident engine, 20 projects, 200 sessions", fmt.Sprintf("%.0f MB resident at its peak", peak), fmt.Sprintf("under %d MB", limit), peak < limit}}
}
