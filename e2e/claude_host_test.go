//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) read(r *http.Request, body []byte) (string, bool) {
	var request struct {
		Messages json.RawMessage
		Tools    []json.RawMessage
	}
	_ = json.Unmarshal(body, &request)
	return string(request.Messages), len(request.Tools) > 0 && r.URL.Path == "/v1/messages"
}

func (anthropic) write(w http.ResponseWriter, r *http.Request, reply turn, id string) {
	if strings.HasSuffix(r.URL.Path, "/count_tokens") {
		fmt.Fprint(w, `{"input_tokens":100}`)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(name, format string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(format, args...))
	}
	block := func(index int, start, delta string) {
		send("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		send("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		send("content_block_stop", `,"index":%d`, index)
	}
	send("message_start", `,"message":{"id":"msg_%s","type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":10,"output_tokens":1}}`, id)
	stopReason := "tool_use"
	for i, call := range reply.calls {
		block(i, fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s_%d","name":%q,"input":{}}`, id, i, call.name),
			`{"type":"input_json_delta","partial_json":`+encode(encode(call.input))+`}`)
	}
	if len(reply.calls) == 0 {
		stopReason = "end_turn"
		block(0, `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(reply.text)+`}`)
	}
	send("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":5}`, stopReason)
	send("message_stop", "")
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func claudeBash(command string) toolCall { return toolCall{"Bash", map[string]any{"command": command}} }
func claudeSkill(name string) toolCall   { return toolCall{"Skill", map[string]any{"skill": name}} }

var claudeAllowAll = []string{"--allowedTools", "Bash,Read,Write,Edit,Skill,Agent"}

func (w *world) claudeBinary() string {
	return w.installed("@anthropic-ai/claude-code-linux-*64/claude")
}

// claude runs Claude Code on the script "main", and gives the model for questions about what it heard.
func (w *world) claude(prompt string, scripts map[string][]turn, flags ...string) *model {
	w.t.Helper()
	m := newModel(w.t, anthropic{}, scripts)
	w.run([]string{
		"CLAUDE_CONFIG_DIR=" + w.home + "/.claude", "CLAUDE_CODE_TMPDIR=" + w.temp, "ANTHROPIC_BASE_URL=" + m.url, "ANTHROPIC_API_KEY=sk-ant-made-up",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
	}, w.claudeBinary(), append([]string{"-p", prompt + " SCRIPT:main", "--model", "claude-sonnet-4-5", "--output-format", "stream-json", "--verbose", "--permission-mode", "default"}, flags...)...)
	return m
}
