package transcript

import (
	"fmt"
	"strings"
	"testing"
)

// withoutRecords gives a rollout as older versions keep it, with no record of how a command or a patch ended.
func withoutRecords(rollout string) string {
	var kept strings.Builder
	for line := range strings.Lines(rollout) {
		if !strings.Contains(line, `"CommandExecution"`) && !strings.Contains(line, `"FileChange"`) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

const codexStart = `{"type":"session_meta","payload":{"id":"s","cwd":"/p"}}` + "\n"

// exchange gives the lines of a call and its output.
func exchange(name, arguments, output string) string {
	return fmt.Sprintf(`{"type":"response_item","payload":{"type":"function_call","name":%q,"call_id":"c","arguments":%q}}
		{"type":"response_item","payload":{"type":"function_call_output","call_id":"c","output":%q}}`+"\n", name, arguments, output)
}

func scripted(source, printed string) string {
	return exchange("exec", source, "Script completed\nWall time 1 seconds\nOutput:\n"+printed)
}

func result(member string) string {
	return `{"wall_time_seconds":1,` + member + `,"output":"a"}` + "\n"
}

func TestRolloutsWithoutRecords(t *testing.T) {
	expect(t, "polling", load(t, withoutRecords(sample(t, "codex-poll"))), outlines["codex-poll"])
	session := load(t, withoutRecords(sample(t, "codex-code")))
	expect(t, "code mode", session,
		"prompt shell false shell unknown shell unknown write true shell true shell true shell unknown shell? unknown write unknown other? unknown answer", hiddenStatus, mayNotHaveRun, hiddenStatus, mayNotHaveRun)
	if first := session.Items[1]; first.Tool.Command != "echo out; exit 3" || first.Cwd != "/home/user/project/sub" {
		t.Error(first.Tool, first.Cwd)
	}
}

func TestCommandsThatArePolled(t *testing.T) {
	const running, passed = "Process running with session ID 7\nOutput:\none\n", "Process exited with code 0\nOutput:\ntwo\n"
	started := codexStart + exchange("exec_command", `{"cmd":"make"}`, running)
	poll := func(id, output string) string { return exchange("write_stdin", `{"session_id":`+id+`}`, output) }
	session := load(t, started+poll("7", running)+poll("7", "write_stdin failed: stdin is closed")+poll("7", passed))
	expect(t, "to its end", session, "shell true")
	if got := session.Items[1].Result.Output; got != "one\none\ntwo\n" {
		t.Errorf("the output is %q", got)
	}
	expect(t, "another's end", load(t, started+poll("8", passed)), "shell")
	expect(t, "a status in the output", load(t, started+poll("7", running+passed)), "shell")
	expect(t, "typing", load(t, started+exchange("write_stdin", `{"session_id":7,"chars":"git push\n"}`, running)), "shell", typedText)
}

func TestScripts(t *testing.T) {
	const check, push = `await tools.exec_command({cmd: "make"})`, `await tools.exec_command({cmd: "git push"})`
	const guarded = `const r = ` + check + `; text(r); if (r.exit_code === 0) text(` + push + `)`
	const patch = `await tools.apply_patch("*** Begin Patch\n*** Delete File: a\n*** End Patch")`
	passed, failed, running := result(`"exit_code":0`), result(`"exit_code":1`), result(`"session_id":7`)
	beforeOutput := func(lines, record string) string { return strings.Replace(lines, "\n", "\n"+record+"\n", 1) }
	const record = `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["sh","-c","make"],"exit_code":1}}}`
	for name, c := range map[string]struct {
		lines, want string
		causes      []Cause
	}{
		"two results":        {scripted(check+";"+push, failed+passed), "shell false shell true", nil},
		"one of two":         {scripted(check+";"+push, passed), "shell unknown shell unknown", []Cause{hiddenStatus}},
		"guard holds":        {scripted(guarded, passed+passed), "shell true shell true", nil},
		"guard fails":        {scripted(guarded, failed), "shell false", nil},
		"guard, recorded":    {beforeOutput(scripted(guarded, ""), record), "shell false", nil},
		"words of its own":   {scripted(`const r = `+check+"; text(`exit=${r.exit_code}`)", "exit=2"), "shell false", nil},
		"the output's words": {scripted(`text((`+check+`).output)`, `exit code 0 {"exit_code": 0}`), "shell unknown", []Cause{hiddenStatus}},
		"the older tool":     {scripted(`text(await tools.shell_command({command: "make"}))`, "Exit code: 0\nWall time: 1 seconds\nOutput:\na"), "shell true", nil},
		"polled within":      {scripted(`let r = `+check+`; while (r.session_id) r = await tools.write_stdin({session_id: r.session_id}); text(r)`, passed), "shell true", nil},
		"polled later":       {scripted(check, running) + scripted(`text(await tools.write_stdin({session_id: 7}))`, failed), "shell false", nil},
		"polled unannounced": {scripted(check, "") + scripted(`text(await tools.write_stdin({session_id: 7}))`, passed), "shell true", nil},
		"untold":             {scripted(`await tools.exec_command({cmd: load("c")})`, passed), "", []Cause{untoldCall}},
		"partly told":        {scripted(`await tools.exec_command({cmd: "git push origin " + load("b")})`, passed), "shell? true", []Cause{partlyTold}},
		"blocked":            {exchange("exec", push, "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: no"), "refused", nil},
		"never parsed":       {exchange("exec", push+"(", "Script failed\nOutput:\nScript error:\nSyntaxError: Unexpected end"), "", nil},
		"a patch in its turn": {
			beforeOutput(scripted(check+";"+patch, passed), `{"type":"event_msg","payload":{"type":"patch_apply_end","call_id":"exec-1","changes":{"/p/a":{"type":"delete"}}}}`),
			"shell true write false", nil,
		},
	} {
		expect(t, name, load(t, codexStart+c.lines), c.want, c.causes...)
	}
}

func TestOlderRollouts(t *testing.T) {
	const said = `{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"text":"Done."}]}}` + "\n"
	for text, want := range map[string]string{
		codexStart + exchange("shell", `{"command":["bash","-lc","ls"]}`, `{"output":"","metadata":{"exit_code":2}}`) + said:         "shell false answer",
		codexStart + exchange("shell", `{"command":["apply_patch","*** Delete File: a"]}`, `{"metadata":{"exit_code":0}}`):           "write true",
		codexStart + exchange("shell_command", `{"command":"ls"}`, "exec command rejected by user"):                                  "refused",
		codexStart + said + `{"type":"event_msg","payload":{"type":"turn_aborted"}}`:                                                 "",
		codexStart + `{"type":"response_item","payload":{"type":"local_shell_call","call_id":"c","action":{"command":["ls", "a"]}}}`: "shell",
		`{"id":"s","timestamp":"2025-08-01T00:00:00Z","instructions":null}
		{"record_type":"state"}
		{"type":"message","role":"user","content":[{"text":"<environment_context><cwd>/p</cwd></environment_context>"}]}
		{"type":"message","role":"user","content":[{"text":"Go."}]}
		{"type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"ls\"]}"}`: "prompt shell",
	} {
		expect(t, text, load(t, text), want)
	}
}

func TestCodexSubAgentsAndForks(t *testing.T) {
	meta := func(second int, fields string) string {
		return fmt.Sprintf(`{"type":"session_meta","timestamp":"2026-01-01T00:00:0%dZ","payload":{"cwd":"/p",%s}}`+"\n", second, fields)
	}
	spawned := func(second int, id, parent string) string {
		return meta(second, `"id":"`+id+`","source":{"subagent":{"thread_spawn":{"parent_thread_id":"`+parent+`","agent_role":"`+id+`"}}}`)
	}
	run := func(command string) string {
		return exchange("shell", `{"command":"`+command+`"}`, "Exit code: 0\nOutput:\n")
	}
	history := meta(1, `"id":"s"`) + run("a")
	sessions := loadAll(t, history, spawned(2, "child", "s")+history+run("b"), spawned(3, "grandchild", "child")+run("c"), meta(4, `"id":"f","forked_from_id":"s"`)+history+run("d"))
	if len(sessions) != 2 {
		t.Fatal(len(sessions), "sessions")
	}
	expect(t, "with its sub-agents", sessions[0], "shell true child/shell child/true grandchild/shell grandchild/true")
	expect(t, "fork", sessions[1], "copy:shell copy:true shell true")
	if inner, forked := sessions[0].Items[5].Session, sessions[1].Items[3].Session; inner != "s" || forked != "f" {
		t.Error(inner, forked)
	}
}
