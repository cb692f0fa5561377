//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// fullContext, in a call, makes the model report so many tokens that the host compacts the conversation.
const fullContext = "FULL-CONTEXT"

func inputTokens(reply turn) int {
	if len(reply.calls) > 0 && strings.Contains(encode(reply.calls[0].input), fullContext) {
		return 990_000
	}
	return 10
}

// asksForSummary knows the words with which the hosts start a compaction.
var asksForSummary = regexp.MustCompile(`CONTEXT CHECKPOINT COMPACTION|### Checkpoint Title|acting as a compaction engine|summarization (assistant|agent)`)

// conversation gives one field of a request, and whether the request offers tools.
func conversation(body []byte, field string) (string, bool) {
	if asksForSummary.Match(body) {
		return "SCRIPT:summary", true
	}
	var request map[string]json.RawMessage
	_ = json.Unmarshal(body, &request)
	return string(request[field]), len(request["tools"]) > len("null")
}

func eventStream(w http.ResponseWriter) func(format string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	return func(format string, args ...any) { fmt.Fprintf(w, "data: "+format+"\n\n", args...) }
}

// chatCompletions is the API of DeepSeek, and of the providers of OpenCode, Copilot CLI and pi.
type chatCompletions struct{}

func (chatCompletions) read(_ *http.Request, body []byte) (string, bool) {
	messages, hasTools := conversation(body, "messages")
	// The router's judge is told the form of its reply, and has a script of its own.
	if !hasTools && strings.Contains(messages, `{\"skills\":`) {
		return "SCRIPT:judge " + messages, true
	}
	return messages, hasTools
}

func (chatCompletions) write(w http.ResponseWriter, _ *http.Request, reply turn, id string) {
	send := eventStream(w)
	delta, finish := `{"role":"assistant","content":`+encode(reply.text)+`}`, "stop"
	var list []string
	for i, call := range reply.calls {
		list = append(list, fmt.Sprintf(`{"index":%d,"id":"%s_%[1]d","type":"function","function":{"name":%[3]q,"arguments":%s}}`, i, id, call.name, encode(encode(call.input))))
		delta, finish = `{"role":"assistant","tool_calls":[`+strings.Join(list, ",")+`]}`, "tool_calls"
	}
	send(`{"id":%q,"choices":[{"index":0,"delta":%s}]}`, id, delta)
	send(`{"id":%q,"choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":0,"total_tokens":%[3]d}}`, id, finish, inputTokens(reply))
	send("[DONE]")
}

// responses is the API of Codex.
type responses struct{}

func (responses) read(_ *http.Request, body []byte) (string, bool) {
	// In code mode the tools are listed among the input, so every request is scripted.
	items, _ := conversation(body, "input")
	return items, true
}

func (responses) write(w http.ResponseWriter, _ *http.Request, reply turn, id string) {
	send := eventStream(w)
	item := func(format string, args ...any) {
		send(`{"type":"response.output_item.done","item":`+format+`}`, args...)
	}
	send(`{"type":"response.created","response":{"id":%q}}`, id)
	for i, call := range reply.calls {
		namespace, name, isNamespaced := strings.Cut(call.name, ".")
		switch text, isFreeform := call.input.(string); {
		case isFreeform:
			item(`{"type":"custom_tool_call","call_id":"%s_%d","name":%q,"input":%s}`, id, i, call.name, encode(text))
		case isNamespaced:
			item(`{"type":"function_call","call_id":"%s_%d","namespace":%q,"name":%q,"arguments":%s}`, id, i, namespace, name, encode(encode(call.input)))
		default:
			item(`{"type":"function_call","call_id":"%s_%d","name":%q,"arguments":%s}`, id, i, call.name, encode(encode(call.input)))
		}
	}
	if len(reply.calls) == 0 {
		item(`{"type":"message","id":"msg_%s","role":"assistant","content":[{"type":"output_text","text":%s}]}`, id, encode(reply.text))
	}
	send(`{"type":"response.completed","response":{"id":%q,"usage":{"input_tokens":%d,"output_tokens":0,"total_tokens":%[2]d}}}`, id, inputTokens(reply))
}

// generateContent is the API of Gemini.
type generateContent struct{}

func (generateContent) read(_ *http.Request, body []byte) (string, bool) {
	return conversation(body, "contents")
}

func (generateContent) write(w http.ResponseWriter, r *http.Request, reply turn, _ string) {
	var parts []string
	for _, call := range reply.calls {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.name, encode(call.input)))
	}
	if parts == nil {
		parts = []string{`{"text":` + encode(reply.text) + `}`}
	}
	response := `{"candidates":[{"content":{"role":"model","parts":[` + strings.Join(parts, ",") + `]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":5,"totalTokenCount":15}}`
	if strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		eventStream(w)("%s", response)
	} else {
		fmt.Fprint(w, response)
	}
}
