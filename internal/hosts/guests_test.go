package hosts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/hosts"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func TestCopilotIsJudgedOnceThroughClaudesSettings(t *testing.T) {
	target, _ := newTarget(t)
	target.Variables["COPILOT_PROJECT_DIR"] = target.Root
	judged := func() (events []event.Event) {
		for _, payload := range payloads("../../testdata/hosts/copilot/claude-settings.jsonl") {
			exchange := must(adapter("claude").Translate(payload, target.Variables))
			if exchange.Host != "copilot" {
				t.Errorf("%s is taken for one of %q", payload, exchange.Host)
			}
			events = append(events, exchange.Events...)
		}
		return events
	}
	const captured = 13
	if got := judged(); len(got) != captured {
		t.Errorf("with no hooks of its own, the events are %s", summary(got))
	}
	for _, target.User = range []bool{false, true} {
		file := must(adapter("copilot").Install(target))[0]
		if got := judged(); got != nil {
			t.Errorf("beside %s, the events are %s", file, summary(got))
		}
		write(t, file, "{")
		if got := judged(); len(got) != captured {
			t.Errorf("beside a broken %s, the events are %s", file, summary(got))
		}
	}
}

func TestClaudeIsNotTakenForAnotherHost(t *testing.T) {
	variables := settings.Variables{"HOME": "/home/user", "COPILOT_CLI": "1"}
	for _, more := range []string{``, `"timestamp": 1, "transcript_path": "/home/user/.claude/projects/p/s.jsonl", `} {
		payload := heads["claude"] + more + `"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "a"}}`
		exchange := must(adapter("claude").Translate([]byte(payload), variables))
		if got := summary(exchange.Events); got != `tool.before read "a"` || exchange.Host != "" {
			t.Errorf("%s gives %s of %q", payload, got, exchange.Host)
		}
	}
}

func TestAnUnsupportedHostIsToldAndNotStopped(t *testing.T) {
	const cursor = `{"conversation_id": "c", "cursor_version": "2.4", "workspace_roots": ["/p"], "transcript_path": null, `
	for _, c := range []struct {
		payload, want string
		status        int
	}{
		{cursor + `"hook_event_name": "sessionStart"}`, `{"additional_context":"skillgate: Cursor is not supported`, 0},
		{cursor + `"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}}`, "skillgate: Cursor is not supported", 1},
		{cursor + `"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": "a"}`, "skillgate: Cursor is not supported", 1},
		{`{"hook_event_name": "PreToolUse", "timestamp": "now", "tool_name": "run_in_terminal", "tool_use_id": "1"}`, `{"systemMessage":"skillgate: This host is not supported`, 0},
		{`{"hook_event_name": "Stop", "timestamp": "now", "transcript_path": "/home/user/.qwen/chats/s.jsonl"}`, `{"systemMessage":"skillgate: This host is not supported`, 0},
	} {
		for _, host := range []string{"claude", "copilot"} {
			exchange := must(adapter(host).Translate([]byte(c.payload), nil))
			reply := exchange.Reply(event.Decision{Effect: event.Allow})
			if exchange.Events != nil || reply.Status != c.status || !strings.HasPrefix(reply.Stdout+reply.Stderr, c.want) {
				t.Errorf("%s gives %s and %+v", c.payload, summary(exchange.Events), reply)
			}
		}
	}
}

func TestCursorIsToldThroughEveryHostsHook(t *testing.T) {
	const payload = `{"conversation_id": "c", "cursor_version": "2.4", "hook_event_name": "beforeShellExecution", "command": "git push"}`
	for name := range heads {
		reply := hosts.Serve(t.Context(), nil, hosts.Call{Host: adapter(name), Payload: []byte(payload)})
		if reply.Status != 1 || !strings.HasPrefix(reply.Stderr, "skillgate: Cursor is not supported") {
			t.Errorf("%s gives %+v", name, reply)
		}
	}
}

func TestCopilotsNestedAgentBelongsToTheMainSession(t *testing.T) {
	target, home := newTarget(t)
	write(t, home+"/.copilot/session-state/other/events.jsonl", `{"agentId":"stranger"}`)
	write(t, home+"/.copilot/session-state/main/events.jsonl", `{"agentId":"child"}`)
	for _, parent := range []string{"main", "child"} {
		payload := fmt.Sprintf(`{"sessionId": "own", "agentId": "own", "parentAgentId": %q, "cwd": "/p", "toolName": "glob"}`, parent)
		e := must(adapter("copilot").Translate([]byte(payload), target.Variables)).Events[0]
		if e.Session != "main" || e.Agent.ID != "own" {
			t.Errorf("a child of %s is %s in %s", parent, e.Agent.ID, e.Session)
		}
	}
}

func TestCopilotsMCPNames(t *testing.T) {
	target, home := newTarget(t)
	write(t, home+"/.copilot/mcp-config.json", `{"mcpServers": {"my": {}, "my-files": {}}}`)
	for name, want := range map[string][]string{
		"my-files-read-it": {"mcp__my-files__read-it"}, "a-b-c": {"mcp__a__b-c", "mcp__a-b__c"}, "read_bash": nil,
	} {
		payload := fmt.Sprintf(`%s"toolName": %q}`, heads["copilot"], name)
		if got := must(adapter("copilot").Translate([]byte(payload), target.Variables)).ToolAliases; !slices.Equal(got, want) {
			t.Errorf("%s is also %v", name, got)
		}
	}
}
