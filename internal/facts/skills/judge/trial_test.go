package judge

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
)

const (
	chatAnswer     = `{"choices":[{"message":{"content":"{\"skills\":[\"pdf\"]}"}}]}`
	messagesAnswer = `{"content":[{"type":"text","text":"{\"skills\":[\"pdf\"]}"}]}`
)

// strictAPI answers only a request that has the needed parameter and none of the refused ones.
type strictAPI struct {
	needed  string
	refused []string
	status  int
	answer  string
	calls   *atomic.Int32
}

func (s strictAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.calls.Add(1)
	var body map[string]json.RawMessage
	_ = json.NewDecoder(r.Body).Decode(&body) // What does not decode lacks the needed parameter.
	for _, name := range s.refused {
		if body[name] != nil {
			http.Error(w, `{"error":{"type":"invalid_request_error","param":"`+name+`"}}`, s.status)
			return
		}
	}
	if string(body[s.needed]) != "1200" {
		http.Error(w, `{"error":{"type":"invalid_request_error"}}`, s.status)
		return
	}
	fmt.Fprint(w, s.answer)
}

func TestEachKindOfServerGetsWhatItTakes(t *testing.T) {
	for name, c := range map[string]struct {
		api    string
		server strictAPI
		calls  int32
	}{
		"OpenAI":    {openAI, strictAPI{needed: "max_completion_tokens", refused: []string{"max_tokens", "temperature"}, status: 400, answer: chatAnswer}, 1},
		"Anthropic": {anthropic, strictAPI{needed: "max_tokens", refused: []string{"max_completion_tokens", "temperature"}, status: 400, answer: messagesAnswer}, 1},
		"older":     {openAI, strictAPI{needed: "max_tokens", refused: []string{"max_completion_tokens"}, status: 422, answer: chatAnswer}, 2},
	} {
		c.server.calls = new(atomic.Int32)
		server := httptest.NewServer(c.server)
		model, err := Try(t.Context(), settings.Variables{"SKILLGATE_JUDGE_URL": server.URL, "SKILLGATE_JUDGE_API": c.api, "SKILLGATE_JUDGE_MODEL": "m"})
		server.Close()
		if model != "m" || err != nil || c.server.calls.Load() != c.calls {
			t.Errorf("%s: got %q and %v after %d calls", name, model, err, c.server.calls.Load())
		}
	}
}

func TestATrialNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		status    int
		body      string
		variables settings.Variables
		want      string
	}{
		{401, "", nil, "SKILLGATE_JUDGE_KEY"},
		{404, "", nil, "SKILLGATE_JUDGE_MODEL is wrong"},
		{400, "max_completion_tokens is too large", nil, "objects to max_completion_tokens"},
		{200, `{"choices":[{"finish_reason":"length"}]}`, nil, "used up the 1200 tokens"},
		{200, `{"choices":[{"message":{"content":"Hello."}}]}`, nil, "no-json-object"},
		{200, chatAnswer, settings.Variables{"SKILLGATE_JUDGE_URL": ""}, "SKILLGATE_JUDGE_URL is not"},
		{500, "", settings.Variables{"SKILLGATE_JUDGE": "0"}, "<nil>"},
		{500, "", settings.Variables{"SKILLGATE_JUDGE_URL": "", "SKILLGATE_JUDGE_MODEL": ""}, "<nil>"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, c.body, c.status) }))
		variables := settings.Variables{"SKILLGATE_JUDGE_URL": server.URL, "SKILLGATE_JUDGE_MODEL": "m"}
		maps.Copy(variables, c.variables)
		model, err := Try(t.Context(), variables)
		server.Close()
		if model != "" || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("want %s, got %q and %v", c.want, model, err)
		}
	}
}
