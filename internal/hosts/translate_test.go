package hosts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/mcp"
)

// heads start a payload of each host.
var heads = map[string]string{
	"claude":   `{"session_id": "s", "cwd": "/home/user/project", `,
	"codex":    `{"session_id": "s", "cwd": "/home/user/project", `,
	"gemini":   `{"session_id": "s", "cwd": "/home/user/project", `,
	"dsh":      `{"session": {"id": "s", "cwd": "/home/user/project"}, `,
	"opencode": `{"cwd": "/home/user/project", "root": "s", `,
	"copilot":  `{"sessionId": "s", "cwd": "/home/user/project", `,
	"pi":       `{"session": "s", "cwd": "/home/user/project", `,
}

func translated(t *testing.T, host, fields string) string {
	t.Helper()
	exchange, err := adapter(host).Translate([]byte(heads[host]+fields+"}"), nil)
	if err != nil {
		return err.Error()
	}
	return summary(exchange.Events)
}

func TestWhatTheCapturesLack(t *testing.T) {
	geminiShell := func(content string) string {
		return fmt.Sprintf(`"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": {"command": "x"}, "tool_response": {"llmContent": %q}`, content)
	}
	copilotResult := func(tool, arguments, text string) string {
		return fmt.Sprintf(`"toolName": %q, "toolArgs": %s, "toolResult": {"resultType": "success", "textResultForLlm": %q}`, tool, arguments, text)
	}
	const dshShell = `"event": "tools/post-execute", "name": "bash", "arguments": {"command": "x"}, "result": `
	for _, c := range []struct{ host, fields, want string }{
		{"gemini", geminiShell("Output: a\nProcess Group PGID: 1\nExit Code: 2\nProcess Group PGID: 7"), `tool.after shell "x" failed "a"`},
		{"gemini", geminiShell("Output: Exit Code: 2\nfine\nProcess Group PGID: 7"), `tool.after shell "x" ok "Exit Code: 2\nfine"`},
		{"gemini", geminiShell("Output: (empty)\nSignal: 9\nBackground PIDs: 3, 4\nProcess Group PGID: 7"), `tool.after shell "x" failed ""`},
		{"gemini", geminiShell("Command was cancelled by user"), `tool.after shell "x" unknown "Command was cancelled by"`},
		{"gemini", geminiShell("Output: " + strings.Repeat("a", 50_000)), `tool.after shell "x" ok truncated "` + strings.Repeat("a", 24) + `"`},
		{"gemini", `"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": {"command": "x", "dir_path": "a"}`, `tool.before in /home/user/project/a shell "x"`},
		{"gemini", `"cwd": "C:\\p", "hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": {"command": "x"}`, `tool.before in C:\p shellpowershell "x"`},
		{"gemini", `"hook_event_name": "BeforeAgent", "prompt": "skillgate [rule.a]: No."`, `prompt from-host "skillgate [rule.a]: No."`},
		{"gemini", `"hook_event_name": "PreCompress", "trigger": "manual"`, `session.compact`},
		{"dsh", dshShell + `{"value": {"exitCode": 0, "timedOut": true}}`, `tool.after shell "x" unknown ""`},
		{"dsh", dshShell + `{"value": "from a persistent shell"}`, `tool.after shell "x" unknown ""`},
		{"dsh", dshShell + `{"content": [{"type": "text", "text": "a preview"}], "value": {"exitCode": 0, "stdout": {"text": "all"}}}`, `tool.after shell "x" ok truncated "all"`},
		{"dsh", `"event": "jobs/done", "name": "bash", "arguments": {"command": "x", "run_in_background": true}, "job": {"status": "completed", "detail": "exit code: 4"}`, `tool.after shell "x" failed truncated ""`},
		{"dsh", `"event": "jobs/done", "name": "bash", "arguments": {"command": "x"}, "job": {"status": "killed"}`, `tool.after shell "x" unknown truncated ""`},
		{"dsh", `"event": "tools/pre-execute", "name": "pwsh", "arguments": {"command": "x", "workdir": "/a"}`, `tool.before in /a shellpowershell "x"`},
		{"dsh", `"event": "tools/pre-execute", "name": "str_replace_editor", "arguments": {"command": "view", "path": "a", "view_range": [1, 2]}`, `tool.before read "a" partial`},
		{"dsh", `"event": "tools/pre-execute", "name": "str_replace_editor", "arguments": {"command": "str_replace", "path": "a", "old_str": "b"}`, `tool.before write "" [{"path":"a","old":"b","new":""}]`},
		{"dsh", `"event": "agent/pre-step", "messages": [{"source": {"kind": "user"}, "content": [{"type": "text", "text": "<skill_content name=\"pdf\">"}]}]`, `prompt "<skill_content name=\"pdf\">"`},
		{"dsh", `"event": "tools/pre-execute", "name": "bash", "arguments": {"command": "x", "Command": "y", "Workdir": "/a"}`, `tool.before shell "x"`},
		{"dsh", `"event": "tools/pre-execute", "name": "run_code", "arguments": {"code": "x", "command": "y"}`, `tool.before shelljavascript "x"`},
		{"dsh", dshShell + `{"value": {"kind": "promoted", "jobId": "bash-1"}}`, `tool.after shell "x" background unknown ""`},
		{"dsh", `"event": "tools/pre-execute", "name": "create_file", "arguments": {"path": "a", "text": "b"}`, `tool.before write "" [{"path":"a","content":"b"}]`},
		{"dsh", `"event": "tools/pre-execute", "name": "read_file", "arguments": {"filePath": "a", "limit": 2}`, `tool.before read "a" partial`},
		{"dsh", `"event": "compaction/summary"`, `session.compact + session.start`},
		{"dsh", `"event": "agent/session-start", "session": {"parentSession": "forked-from"}`, `session.start`},
		{"opencode", `"hook": "chat.message", "first": true, "input": {"sessionID": "s"}, "output": {"parts": [{"type": "text", "text": "ours", "synthetic": true}]}`, `session.start + prompt from-host`},
		{"opencode", `"hook": "command.execute.before", "input": {"sessionID": "s", "command": "pdf"}, "output": {"parts": [{"type": "text", "text": "A plain command."}]}`, `-`},
		{"opencode", `"hook": "tool.execute.after", "input": {"sessionID": "s", "tool": "bash", "args": {"command": "x"}}, "output": {"metadata": {"exit": null}}`, `tool.after shell "x" unknown ""`},
		{"opencode", `"hook": "tool.execute.before", "input": {"sessionID": "s", "tool": "apply_patch"}, "output": {"args": {"patchText": "*** Delete File: a"}}`, `tool.before write "" [{"path":"a","delete":true}]`},
		{"opencode", `"hook": "session.idle", "agent": "reviewer", "input": {"sessionID": "child"}, "output": {"text": "Done."}`, `answer sub(reviewer) "Done."`},
		{"copilot", copilotResult("bash", `{"command": "x"}`, "<shellId: 1 completed with exit code 0>\n<shellId: 1 completed with exit code 2>"), `tool.after shell "x" failed "<shellId: 1 completed wi"`},
		{"copilot", copilotResult("bash", `{"command": "x"}`, "a\n<command with shellId: 1 is still running after 30 seconds.>"), `tool.after shell "x" background unknown "a\n<command with shellId:"`},
		{"copilot", copilotResult("bash", `{"command": "x"}`, "Output too large to read at once (1 MB).\n<shellId: 1 completed with exit code 0>"), `tool.after shell "x" ok truncated "Output too large to read"`},
		{"copilot", copilotResult("view", `{"path": "a"}`, "File too large to read at once (164.9 KB)."), `tool.after read "a" ok truncated`},
		{"copilot", copilotResult("view", `{"path": "a", "view_range": [1, -1]}`, "1"), `tool.after read "a" ok`},
		{"copilot", copilotResult("view", `{"path": "a", "view_range": [2, -1]}`, "2"), `tool.after read "a" ok truncated`},
		{"copilot", `"toolName": "skill", "toolArgs": {"skill": "nope"}, "error": "Skill not found: nope"`, `tool.after skill "nope" failed`},
		{"copilot", `"toolName": "powershell", "toolArgs": "{\"command\": \"x\"}"`, `tool.before shellpowershell "x"`},
		{"copilot", `"toolName": "apply_patch", "toolArgs": "*** Delete File: a"`, `tool.before write "" [{"path":"a","delete":true}]`},
		{"copilot", `"toolName": "edit", "toolArgs": {"path": "a", "old_str": "b", "new_str": "c"}`, `tool.before write "" [{"path":"a","old":"b","new":"c"}]`},
		{"copilot", `"toolName": "grep", "toolArgs": {"pattern": "x", "paths": ["a", ".env"]}`, `tool.before read "a" partial + tool.before read ".env" partial`},
		{"copilot", `"toolName": "grep", "toolArgs": {"pattern": "x", "paths": "a"}`, `tool.before read "a" partial`},
		{"copilot", `"agentName": "reviewer", "agent_id": "a", "agent_type": "reviewer", "parent_agent_id": "s"`, `agent.start sub(reviewer)`},
		{"copilot", `"trigger": "auto"`, `session.compact`},
		{"claude", `"timestamp": "2026-01-01T00:00:00Z", "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"input": "*** Delete File: a"}`, `tool.before write "" [{"path":"a","delete":true}]`},
		{"pi", `"event": {"type": "tool_call", "toolName": "edit", "input": {"path": "@a", "edits": [{"oldText": "b", "newText": "c"}]}}`, `tool.before write "" [{"path":"a","old":"b","new":"c"}]`},
		{"pi", `"event": {"type": "tool_call", "toolName": "write", "input": {"path": "file:///a%20b", "content": ""}}`, `tool.before write "" [{"path":"/a b","content":""}]`},
		{"pi", `"event": {"type": "tool_result", "toolName": "bash", "input": {"command": "x"}, "isError": true}`, `tool.after shell "x" unknown ""`},
		{"pi", `"event": {"type": "tool_result", "toolName": "read", "input": {"path": "a", "offset": 3}}`, `tool.after read "a" ok truncated`},
		{"pi", `"event": {"type": "tool_result", "toolName": "read", "input": {"path": "a"}, "parentToolCallId": "script"}`, `tool.after read "a" ok truncated`},
		{"pi", `"event": {"type": "before_agent_start", "prompt": "<skill name=\"pdf\" location=\"a\">\nText.\n</skill>\n\nGo."}, "first": true`, `session.start + prompt "Go." loaded[pdf]`},
		{"codex", `"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": "junk"}`, `the PreToolUse payload: the patch has no "*** Add File:", "*** Update File:" or "*** Delete File:" line`},
	} {
		if got := translated(t, c.host, c.fields); got != c.want {
			t.Errorf("%s %.200s\n got %s\nwant %s", c.host, c.fields, got, c.want)
		}
	}
}

func TestSearchFiltersAndMCPNames(t *testing.T) {
	hook := func(name, tool, input string) string {
		return fmt.Sprintf(`"hook_event_name": %q, "tool_name": %q, "tool_input": %s`, name, tool, input)
	}
	opencode := func(tool, arguments string) string {
		return fmt.Sprintf(`"hook": "tool.execute.before", "input": {"sessionID": "s", "tool": %q}, "output": {"args": %s}`, tool, arguments)
	}
	for _, c := range []struct{ host, fields, want string }{
		{"claude", hook("PreToolUse", "Grep", `{"glob": ".env,*.pem *.{a,b}", "output_mode": "content"}`), "[] [.env *.pem *.{a,b}] false"},
		{"claude", hook("PreToolUse", "Grep", `{"path": ".env", "output_mode": "count"}`), "[] [] true"},
		{"gemini", hook("BeforeTool", "grep_search", `{"include_pattern": ".env", "names_only": true}`), "[] [.env] true"},
		{"gemini", hook("BeforeTool", "read_many_files", `{"include": ["a/*"], "exclude": [".env"]}`), "[] [a/* !.env] false"},
		{"dsh", `"event": "tools/pre-execute", "name": "grep", "arguments": {"include": ".env"}`, "[] [.env] false"},
		{"opencode", opencode("grep", `{"include": ".env"}`), "[] [.env] false"},
		{"gemini", hook("BeforeTool", "mcp_a_b_c", `{}`) + `, "mcp_context": {"server_name": "a b", "tool_name": "c"}`, "[mcp__a_b__c] [] false"},
		{"opencode", opencode("a_b_c", `{}`) + `, "servers": ["a.b", "a"]`, "[mcp__a_b__c] [] false"},
		{"opencode", opencode("a_b_c", `{}`) + `, "servers": []`, "[] [] false"},
		{"opencode", opencode("a_b_c", `{}`), "[mcp__a__b_c mcp__a_b__c] [] false"},
	} {
		exchange := must(adapter(c.host).Translate([]byte(heads[c.host]+c.fields+"}"), nil))
		globs, showsOnlyNames := mcp.Search(exchange.Events[0].Tool.Input)
		if got := fmt.Sprint(exchange.ToolAliases, globs, showsOnlyNames); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.host, c.fields, got, c.want)
		}
	}
}

func TestCodexTakesTheStatusFromTheTranscript(t *testing.T) {
	captured := "../../testdata/transcripts/codex.jsonl"
	long := filepath.Join(t.TempDir(), "long.jsonl")
	write(t, long, string(must(os.ReadFile(captured)))+strings.Repeat(`{"type": "other", "mentions": "call_012"}`+"\n", 10_000))
	for _, c := range []struct{ transcript, call, cwd, want string }{
		{captured, "call_012", "/home/user/project", `tool.after shell "x" ok ""`},
		{long, "call_012", "/home/user/project", `tool.after shell "x" ok ""`},
		{captured, "call_014", "/home/user/project", `tool.after shell "x" failed ""`},
		{captured, "call_01", "/home/user/project", `tool.after shell "x" unknown ""`},
		{captured, "call_012", "/home/user/elsewhere", `tool.after shell "x" unknown ""`},
		{"", "call_012", "/home/user/project", `tool.after shell "x" unknown ""`},
	} {
		got := translated(t, "codex", fmt.Sprintf(`"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "x"}, "tool_response": "",
			"transcript_path": %q, "tool_use_id": %q, "cwd": %q`, c.transcript, c.call, c.cwd))
		if got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestCodexSkillLoads(t *testing.T) {
	const skill = "---\nname: pdf\ndescription: PDFs.\n---\nFirst.\nLast.\n"
	root := paths.Real(paths.Clean(t.TempDir()))
	write(t, root+"/.git/HEAD", "")
	write(t, root+"/.agents/skills/pdf/SKILL.md", skill)
	printed := func(output string) string {
		return fmt.Sprintf(`"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "sed -n 1,9p SKILL.md"}, "tool_response": %q`, output)
	}
	for fields, loads := range map[string]bool{
		printed(skill): true,
		printed(strings.ReplaceAll(skill, "\n", "\r\n")):                    true,
		printed(strings.TrimSuffix(skill, "Last.\n")):                       false,
		`"hook_event_name": "UserPromptSubmit", "prompt": "Use $pdf, now."`: true,
		`"hook_event_name": "UserPromptSubmit", "prompt": "pdf $pdfs $x"`:   false,
	} {
		if got := translated(t, "codex", fmt.Sprintf(`%s, "cwd": %q`, fields, root+"/.agents/skills/pdf")); strings.Contains(got, "loaded[pdf]") != loads {
			t.Errorf("%s gives %s", fields, got)
		}
	}
}

func TestGeminiJudgesOnlyTheLastAnswer(t *testing.T) {
	transcript := filepath.Join(t.TempDir(), "chat.jsonl")
	write(t, transcript, `{"type":"gemini","content":"First."}`+"\n"+`{"type":"gemini","content":"Second."}`+"\n"+`{"$set":{}}`+"\n")
	for response, want := range map[string]string{"First.\nSecond.": `answer "Second."`, "First.\nThird.": `answer "First.\nThird."`} {
		got := translated(t, "gemini", fmt.Sprintf(`"hook_event_name": "AfterAgent", "stop_hook_active": true, "transcript_path": %q, "prompt_response": %q`, transcript, response))
		if got != want {
			t.Errorf("%q gives %s", response, got)
		}
	}
}

func TestAnAskIsADenialWhereTheHostCannotAsk(t *testing.T) {
	ask := event.Decision{Effect: event.Ask, Findings: []event.Finding{{Rule: "r", Effect: event.Ask, Reason: "Sure?"}}}
	for _, host := range adapters {
		reply := must(host.Translate(encode(host.Probe("s", "/p", "true")), nil)).Reply(ask).Stdout
		// The probe of pi has no user.
		cannot := host.Name() == "codex" || host.Name() == "opencode" || host.Name() == "pi"
		if strings.Contains(reply, `"ask"`) == cannot || strings.Contains(reply, `"deny"`) != cannot || strings.Contains(reply, "Ask the user") != cannot || !strings.Contains(reply, "Sure?") {
			t.Errorf("%s replies %s", host.Name(), reply)
		}
	}
}

func TestAUserIsToldThatAFixIsForTheAgent(t *testing.T) {
	const plain, labelled = "Why. Do this.", "Why. Advice for the agent: Do this."
	for effect, want := range map[event.Effect][]string{
		event.Deny: {`"permissionDecisionReason":"skillgate [r]: ` + plain},
		event.Ask:  {`"permissionDecisionReason":"skillgate [r]: ` + labelled},
		event.Warn: {`"systemMessage":"skillgate [r]: ` + labelled, `"additionalContext":"skillgate [r]: ` + plain},
	} {
		decision := event.Decision{Effect: effect, Findings: []event.Finding{{Rule: "r", Effect: effect, Reason: "Why.", Fix: "Do this."}}}
		reply := hosts.ClaudeStyleReply("PreToolUse", decision).Stdout
		for _, text := range want {
			if !strings.Contains(reply, text) {
				t.Errorf("on %s the reply lacks %s: %s", effect, text, reply)
			}
		}
	}
}
