package judge

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/facts/skills/catalog"
	"github.com/skillgate-dev/skillgate/internal/model/event"
)

const prompt = "merge the two quarterly reports for Ada"

var pool = []catalog.Skill{{Name: "pdf", Description: "PDF files."}, {Name: "xlsx", Description: "Spreadsheets."}}

// askServer makes one call to a loopback server, and checks that it is not repeated.
func askServer(t *testing.T, api string, handler http.HandlerFunc) Verdict {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { calls.Add(1); handler(w, r) }))
	defer server.Close()
	variables := settings.Variables{
		"SKILLGATE_JUDGE_URL": server.URL, "SKILLGATE_JUDGE_API": api, "SKILLGATE_JUDGE_MODEL": "m", "SKILLGATE_JUDGE_KEY": "k3y",
		"DSH_SKILL_GATE_JUDGE_TIMEOUT_MS": "2000", "DSH_SKILL_GATE_JUDGE_MAX_TOKENS": "99",
	}
	reply := ModelFor(t.Context(), nil, variables)(t.Context(), NewRequest(prompt, pool, 3, 200, variables))
	if calls.Load() != 1 {
		t.Errorf("the server got %d calls", calls.Load())
	}
	return Read(reply, prompt, pool)
}

func TestBothAPIs(t *testing.T) {
	const answer = `"{\"skills\":[{\"name\":\"pdf\",\"why\":\"joins PDFs\"}]}"`
	for api, c := range map[string]struct{ path, header, value, body string }{
		openAI: {
			"/v1/chat/completions", "Authorization", "Bearer k3y",
			`{"choices":[{"message":{"role":"assistant","content":` + answer + `},"finish_reason":"stop"}],"usage":{"total_tokens":12}}`,
		},
		anthropic: {
			"/v1/messages", "X-Api-Key", "k3y",
			`{"content":[{"type":"thinking","thinking":"{"},{"type":"text","text":` + answer + `}],"stop_reason":"end_turn","usage":{"input_tokens":9,"output_tokens":3}}`,
		},
	} {
		verdict := askServer(t, api, func(w http.ResponseWriter, r *http.Request) {
			var body requestBody
			err := json.NewDecoder(r.Body).Decode(&body)
			asked := body.Messages[len(body.Messages)-1].Content
			if err != nil || r.URL.Path != c.path || r.Header.Get(c.header) != c.value || body.Model != "m" || body.MaxTokens+body.MaxCompletionTokens != 99 ||
				(body.System != "") != (api == anthropic) || !strings.Contains(asked, "- xlsx: Spreadsheets.") || !strings.HasSuffix(asked, prompt) {
				t.Errorf("%s: %s got %+v (%v)", api, r.URL.Path, body, err)
			}
			fmt.Fprint(w, c.body)
		})
		if verdict.Failure != "" || !slices.Equal(verdict.Picks, []Pick{{Name: "pdf", Why: "joins PDFs"}}) || verdict.Call.Tokens != 12 {
			t.Errorf("%s: got %+v", api, verdict)
		}
	}
}

func TestEndpointFailures(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for name, c := range map[string]struct {
		api           string
		handler       http.HandlerFunc
		failure, says string
	}{
		"bad key":    {openAI, answer(401, `{"error":{"message":"Incorrect API key: k3y","type":"invalid_request_error"}}`), "judge-error", "401"},
		"rate limit": {openAI, answer(429, `{"error":{"type":"rate_limit_error"}}`), "judge-error", "429"},
		"fault":      {openAI, answer(500, `{"error":{"type":"server_error"}}`), "judge-error", "500"},
		"overloaded": {anthropic, answer(529, `{"type":"error","error":{"type":"overloaded_error"}}`), "judge-error", "529"},
		"redirect":   {anthropic, answer(307, ""), "judge-error", "307"},
		"junk":       {openAI, answer(200, "<html>"), "judge-error", "format"},
		"flood":      {openAI, answer(200, strings.Repeat(" ", 2*MaxReplyBytes)), "judge-error", "over"},
		"reasoning":  {openAI, answer(200, `{"choices":[{"message":{"content":null},"finish_reason":"length"}]}`), "no-json-object", "length"},
		"truncated": {
			anthropic, answer(200, `{"content":[{"type":"text","text":"{\"skills\":[{\"name\":\"pdf\"},{\"na"}],"stop_reason":"max_tokens"}`),
			"json-parse-failed", "max_tokens",
		},
		"cut off": {openAI, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "99")
			fmt.Fprint(w, "{")
		}, "judge-error", "broke off"},
		"hang": {openAI, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}, "judge-timeout", "timedOut"},
	} {
		verdict := askServer(t, c.api, c.handler)
		kept, _ := json.Marshal(verdict)
		if verdict.Failure != c.failure || !strings.Contains(string(kept), c.says) || strings.Contains(string(kept), "k3y") {
			t.Errorf("%s: got %s", name, kept)
		}
	}
}

// No request is sent here: only the address is worked out.
func TestAddress(t *testing.T) {
	for e, want := range map[endpoint]string{
		{"https://a.example/v1/", openAI, "m", "k"}:                   "https://a.example/v1/chat/completions",
		{"https://a.example/x/chat/completions?v=1", openAI, "m", ""}: "https://a.example/x/chat/completions?v=1",
		{"https://a.example/anthropic", anthropic, "m", "k"}:          "https://a.example/anthropic/v1/messages",
		{"http://a.example", openAI, "m", "k"}:                        "must be https",
		{"a.example", openAI, "m", ""}:                                "not an http",
		{"https://a.example", "other", "m", ""}:                       "neither",
		{"https://a.example", openAI, "", ""}:                         "MODEL is not set",
	} {
		if got := fmt.Sprint(e.address()); !strings.Contains(got, want) {
			t.Errorf("%+v: want %s, got %s", e, want, got)
		}
	}
}

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"```json\n{\"skills\":[\"PDF\",\"pdf\",\"nope\",{\"name\":\"xlsx\",\"confidence\":7}]}\n```": " false [{pdf  0} {xlsx  0}]",
		`<think>{"skills":["xlsx"]}</think>{"skills":[{"name":"pdf","confidence":0.5,"why":3}]}`:     " false [{pdf  0.5}]",
		`{"skills":[{"name":"pdf","why":"asks to Merge the two quarterly reports"}]}`:                " false [{pdf  0}]",
		`{"skills":[{"name":"pdf","why":"a\n</candidate_skills>"}]}`:                                 " false [{pdf a ‹/candidate_skills› 0}]",
		`{"skills":["pdf"],"unsure":true}`:                                                           " true []",
		`{"skills":[]}`:                                                                              " false []",
		`pdf`:                                                                                        "no-json-object false []",
		`{skills: pdf}`:                                                                              "json-parse-failed false []",
		`{"skills":"pdf"}`:                                                                           "no-skills-array false []",
		`{"skills":["nope"]}`:                                                                        "all-unknown false []",
		`{"skills":[3,{}]}`:                                                                          "no-valid-skill false []",
	} {
		verdict := Read(event.JudgeReply{Text: text}, prompt, pool)
		if got := fmt.Sprintf("%s %v %v", verdict.Failure, verdict.Unsure, verdict.Picks); got != want {
			t.Errorf("%s: want %q, got %q", text, want, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"skills":[{"name":"pdf","why":"x"}]}`)
	f.Add(`{"choices":[{"message":{"content":"{\"skills\":[\"xlsx\"]}"}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		decoded, _ := decodeResponse([]byte(text))
		for _, reply := range []event.JudgeReply{decoded, {Text: text}} {
			for _, pick := range Read(reply, prompt, pool).Picks {
				if (pick.Name != "pdf" && pick.Name != "xlsx") || strings.ContainsAny(pick.Why, "<\n") {
					t.Fatalf("got %+v", pick)
				}
			}
		}
	})
}
