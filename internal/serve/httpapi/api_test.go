package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/base/validation"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/explain"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/schema"
)

const token = "a-token-for-the-tests"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newEngine(t testing.TB) (Engine, *store.Store) {
	s, err := store.OpenMemory(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	engine, err := core.New(s, time.Now)
	check(t, err)
	recorded := func(ctx context.Context, id string) (any, error) { return explain.Recorded(ctx, s, id) }
	return Engine{Decider: engine, Store: s, Explain: recorded}, s
}

func newHandler(t testing.TB) (*api, *store.Store) {
	engine, s := newEngine(t)
	engine.Environment.Layers = map[string]fs.FS{"project": fstest.MapFS{"policy.json": {
		Data: []byte(`{"version": 1, "rules": [{"id": "no-push", "when": {"command": ["git push"]}, "reason": "Not today."}]}`),
	}}}
	return newAPI(engine, token), s
}

func shellEvent(t testing.TB, command string) string {
	encoded, err := json.Marshal(event.Event{Event: event.ToolBefore, Session: "s", Cwd: t.TempDir(), Tool: &event.Tool{Kind: event.KindShell, Command: command}})
	check(t, err)
	return string(encoded)
}

func call(a *api, method, path, authorization, body string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	a.ServeHTTP(response, request)
	return response
}

func want(t *testing.T, a *api, method, path, body string, status int, parts ...string) {
	t.Helper()
	response := call(a, method, path, "bearer "+token, body)
	for _, part := range parts {
		if response.Code != status || !strings.Contains(response.Body.String(), part) {
			t.Fatalf("%s %s: want %d with %q, got %d %s", method, path, status, part, response.Code, response.Body)
		}
	}
}

func TestDecisionsAndTheirMetrics(t *testing.T) {
	a, _ := newHandler(t)
	want(t, a, "POST", "/v1/decide", "\uFEFF"+shellEvent(t, "ls"), 200, `"effect":"allow"`)
	want(t, a, "POST", "/v1/decide", shellEvent(t, "git push"), 200, `"effect":"deny"`, "Not today.")
	want(t, a, "POST", "/v1/decide", shellEvent(t, "ls")+shellEvent(t, "git push"), 200, `"effect":"deny"`, "event.invalid")
	want(t, a, "POST", "/v1/decide", strings.Repeat(" ", MaxBodyBytes+1), 413, "limit")
	want(t, a, "GET", "/v1/decide", "", 405, "POST")
	want(t, a, "GET", "/", "", 404, "openapi.json")
	want(t, a, "GET", "/metrics", "", 200,
		`skillgate_decisions_total{effect="allow"} 1`, `skillgate_decisions_total{effect="deny"} 2`, `skillgate_decisions_total{effect="ask"} 0`,
		`skillgate_findings_total{effect="deny",rule="rule.no-push"} 1`, `skillgate_decision_duration_seconds_count 3`,
		`skillgate_rejected_requests_total{code="413"} 1`, `skillgate_store_errors_total 0`)
}

func TestADryRunLeavesNothingBehind(t *testing.T) {
	a, s := newHandler(t)
	want(t, a, "POST", "/v1/dry-run", shellEvent(t, "git push"), 200, `"id":""`, `"effect":"deny"`, "Not today.")
	want(t, a, "POST", "/v1/dry-run", "{", 200, `"effect":"deny"`, "event.invalid")
	want(t, a, "GET", "/metrics", "", 200, `skillgate_decisions_total{effect="deny"} 0`)
	if rows, err := s.Newest(t.Context(), store.Filter{}, 1); len(rows) != 0 || err != nil {
		t.Errorf("recorded %v, %v", rows, err)
	}
}

// deniedPush gives the path that explains a new decision.
func deniedPush(t *testing.T, a *api) string {
	var decision event.Decision
	check(t, json.Unmarshal(call(a, "POST", "/v1/decide", "Bearer "+token, shellEvent(t, "git push")).Body.Bytes(), &decision))
	return "/v1/explain?id=" + decision.ID
}

func TestAnExplanationNamesTheRuleAndItsLine(t *testing.T) {
	a, s := newHandler(t)
	path := deniedPush(t, a)
	want(t, a, "GET", path, "", 200, `"rule":"rule.no-push"`, `"file":"policy.json","line":1`, `"understood":["runs git push"]`)
	want(t, a, "GET", "/v1/explain", "", 400, "id=ID")
	want(t, a, "GET", "/v1/explain?id=%27%00", "", 404, "no decision")
	check(t, s.Close())
	want(t, a, "GET", path, "", 503, "store memory")
}

func TestEveryPathNeedsTheToken(t *testing.T) {
	a, s := newHandler(t)
	for path, route := range a.routes {
		for _, authorization := range []string{"", "Bearer", "Bearer ", token, "Basic " + token, "Bearer " + token + "x", "Bearer " + token[:len(token)-1]} {
			if response := call(a, route.method, path, authorization, shellEvent(t, "ls")); response.Code != 401 {
				t.Errorf("%s with %q gave %d", path, authorization, response.Code)
			}
		}
	}
	if rows, err := s.Newest(t.Context(), store.Filter{}, 1); len(rows) != 0 || err != nil {
		t.Errorf("recorded %v, %v", rows, err)
	}
}

func TestABrokenStoreShowsEverywhere(t *testing.T) {
	a, s := newHandler(t)
	want(t, a, "GET", "/v1/health", "", 200, `{"status":"ok"}`)
	check(t, s.Close())
	want(t, a, "GET", "/v1/health", "", 503, "store memory")
	want(t, a, "GET", "/metrics", "", 200, "skillgate_store_errors_total 1")
	want(t, a, "POST", "/v1/decide", shellEvent(t, "ls"), 200, `"effect":"deny"`, "engine.error")
}

func TestAnOverloadIsTurnedAway(t *testing.T) {
	a, _ := newHandler(t)
	for range MaxInFlight {
		a.inFlight <- struct{}{}
	}
	a.Environment.Variables = settings.Variables{"SKILLGATE_DEADLINE_MS": "10"}
	want(t, a, "POST", "/v1/decide", shellEvent(t, "ls"), 503, "again")
	a.Environment.Variables = nil
	<-a.inFlight
	for range 2 {
		want(t, a, "POST", "/v1/decide", shellEvent(t, "ls"), 200, `"effect":"allow"`)
	}
}

func TestRuleLabelsAreBoundedAndStayText(t *testing.T) {
	a, _ := newHandler(t)
	for i := range maxRuleLabels + 3 {
		finding := event.Finding{Rule: fmt.Sprint("\"}\n\xff", i), Effect: event.Warn}
		a.metrics.observe(event.Decision{Effect: event.Warn, Findings: []event.Finding{finding, finding}}, 0)
	}
	want(t, a, "GET", "/metrics", "", 200, `{effect="warn",rule="(other)"} 3`, `{effect="warn",rule="\"}\n?0"} 1`)
}

func TestTheOpenAPIDocumentDescribesTheServer(t *testing.T) {
	a, _ := newHandler(t)
	served := call(a, "GET", "/v1/openapi.json", "Bearer "+token, "").Body.Bytes()
	var document struct {
		Paths      map[string]map[string]json.RawMessage
		Components struct{ Schemas map[string]json.RawMessage }
	}
	check(t, json.Unmarshal(served, &document))
	if !slices.Equal(slices.Sorted(maps.Keys(document.Paths)), slices.Sorted(maps.Keys(a.routes))) {
		t.Error("the paths differ")
	}
	for path, route := range a.routes {
		if document.Paths[path][strings.ToLower(route.method)] == nil {
			t.Errorf("%s lacks %s", path, route.method)
		}
	}
	for name, sample := range map[string]string{
		"Event":       shellEvent(t, "git push"),
		"Decision":    call(a, "POST", "/v1/decide", "Bearer "+token, shellEvent(t, "git push")).Body.String(),
		"Explanation": call(a, "GET", deniedPush(t, a), "Bearer "+token, "").Body.String(),
		"Health":      call(a, "GET", "/v1/health", "Bearer "+token, "").Body.String(),
		"Problem":     call(a, "GET", "/v1/health", "", "").Body.String(),
	} {
		compiled, err := validation.Compile(document.Components.Schemas[name])
		check(t, err)
		if err := validation.Validate(compiled, []byte(sample)); err != nil || validation.Validate(compiled, []byte("{}")) == nil {
			t.Errorf("%s: %v, or it takes an empty object", name, err)
		}
	}
}

func FuzzAnyBodyGetsADecision(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", "{", `{"event":7}`, "\xff\xfe{\x00}\x00", `{"event":"prompt","session":"s","cwd":"/nowhere"}`} {
		f.Add(seed)
	}
	a, _ := newHandler(f)
	f.Fuzz(func(t *testing.T, body string) {
		check(t, schema.Validate(schema.Decision, call(a, "POST", "/v1/decide", "Bearer "+token, body).Body.Bytes()))
	})
}
