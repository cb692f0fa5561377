package routescore

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// session is one session on a real engine and store.
type session struct {
	testing.TB
	engine    *core.Engine
	id, root  string
	variables settings.Variables
	now       time.Time
}

func newSession(t testing.TB, skills []event.Skill) *session {
	kept, err := store.OpenSQLite(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = kept.Close() })
	s := &session{TB: t, id: "s", root: t.TempDir(), variables: settings.Variables{"SKILLGATE_SUPPRESS_AFTER": "1000000"}, now: time.Now()}
	if s.engine, err = core.New(kept, func() time.Time { return s.now }); err != nil {
		t.Fatal(err)
	}
	s.send(event.Event{Event: event.SessionStart, Skills: skills})
	return s
}

func (s *session) send(e event.Event) *core.Outcome {
	e.Session, e.Cwd = s.id, s.root
	outcome := s.engine.Decide(s.Context(), core.Request{Event: e, Environment: core.Environment{Variables: s.variables, Host: "claude"}})
	if len(outcome.Decision.Findings) > 0 {
		s.Fatalf("got %+v", outcome.Decision.Findings)
	}
	return outcome
}

// want sends a prompt, and looks for texts in the shortlist and the records.
func (s *session) want(text string, reply *event.JudgeReply, wanted ...string) {
	s.Helper()
	outcome := s.send(event.Event{Event: event.Prompt, Text: text, Judge: reply})
	got := fmt.Sprintf("%v %s", outcome.Decision.Skills, outcome.Records)
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			s.Errorf("%q: want %s in %s", text, want, got)
		}
	}
}

var office = []event.Skill{{Name: "pdf", Description: "Merge and split PDF files."}, {Name: "xlsx", Description: "Spreadsheets."}}

func TestTheJudgeDecidesAndItsFailureFallsBack(t *testing.T) {
	s := newSession(t, office)
	s.want("merge these PDFs", nil, "[{pdf matches pdf, merge}]", `"judgeReason":"judge-unavailable"`)
	s.want("merge these PDFs", &event.JudgeReply{Text: `{"skills":[{"name":"xlsx","why":"sums"}]}`}, "[{xlsx sums}]", `"via":"pick"`)
	s.want("merge these PDFs", &event.JudgeReply{Text: `{"skills":[]}`}, "[] [", `"decision":"none"`)
	s.want("merge these PDFs", &event.JudgeReply{Text: "Sorry."}, "[{pdf ", `"judgeReason":"no-json-object"`)
	s.variables["DSH_SKILL_GATE_JUDGE"] = "0"
	s.want("merge these PDFs", &event.JudgeReply{Text: `{"skills":[]}`}, "[{pdf ", `"judgeReason":"judge-disabled"`)
}

func TestTheBreakerStopsCallsToAHangingEndpoint(t *testing.T) {
	var calls atomic.Int32
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1); <-release }))
	defer server.Close()
	defer close(release)
	s := newSession(t, office)
	s.variables["SKILLGATE_JUDGE_URL"], s.variables["SKILLGATE_JUDGE_MODEL"], s.variables["SKILLGATE_JUDGE_TIMEOUT_MS"] = server.URL, "m", "500"
	for _, reason := range []string{"judge-timeout", "judge-timeout-banned", "judge-banned"} {
		s.want("merge these PDFs", nil, "[{pdf ", `"judgeReason":"`+reason+`"`)
	}
	if calls.Load() > 2 {
		t.Errorf("the endpoint got %d calls", calls.Load())
	}
	s.now = s.now.Add(301 * time.Second)
	s.want("hello", &event.JudgeReply{TimedOut: true}, `"judge-timeout-banned"`)
	s.now = s.now.Add(301 * time.Second)
	s.want("hello", &event.JudgeReply{Text: "junk"}, `"no-json-object"`)
	s.want("hello", &event.JudgeReply{TimedOut: true}, `"judge-timeout"`)
}

func TestThePromptStaysOutOfTheLedger(t *testing.T) {
	const prompt = "merge the PDFs about Wolfeschlegel's divorce"
	s := newSession(t, office)
	s.want(prompt, nil, "[{pdf ")
	s.want(prompt, &event.JudgeReply{Text: `{"skills":["divorce",{"name":"pdf","why":"about Wolfeschlegel's divorce"}]}`}, "chosen by the judge")
	s.want(prompt, &event.JudgeReply{Error: "refused: " + prompt}, "judge-error")
	rows, err := s.engine.Store().SessionRows(t.Context(), s.id, 0, 10)
	if err != nil || len(rows) < 3 {
		t.Fatalf("got %d rows and %v", len(rows), err)
	}
	for _, row := range rows {
		if body := strings.ToLower(string(row.Body)); strings.Contains(body, "wolfe") || strings.Contains(body, "divorce") {
			t.Errorf("the ledger holds %s", row.Body)
		}
	}
}

func TestTheCatalogIsListedOnceWhereTheHostDidNot(t *testing.T) {
	s := newSession(t, office)
	listed := func(unlisted bool) bool {
		return strings.Contains(s.send(event.Event{Event: event.Prompt, Text: "hello", Unlisted: unlisted}).Decision.Context, "- pdf: Merge and split")
	}
	got := []bool{listed(false), listed(true), listed(true)}
	s.send(event.Event{Event: event.SessionStart, Skills: office[:1]})
	if got := fmt.Sprint(got, listed(true)); got != "[false true false] true" {
		t.Errorf("got %s", got)
	}
}
