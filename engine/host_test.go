package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/engine/agentspec"
	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/internal/author/replay"
	"github.com/skillgate-dev/skillgate/internal/store"
)

type provider = func(context.Context, engine.Event, json.RawMessage) (any, error)

// runtime is one session of a host, on a store that a test can look into.
type runtime struct {
	*engine.Engine
	t     *testing.T
	store *store.Store
	dir   string
	agent *engine.Agent
}

func newRuntime(t *testing.T, options engine.Options, host engine.Host) *runtime {
	var err error
	options.Store, err = evidence.OpenMemory(t.Context())
	check(t, err)
	t.Cleanup(func() { _ = options.Store.Close() })
	e, err := engine.OpenWith(t.Context(), options, host)
	check(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return &runtime{Engine: e, t: t, store: (*store.Store)(options.Store), dir: dir}
}

func (r *runtime) before(tool engine.Tool) engine.Event {
	return engine.Event{Event: engine.ToolBefore, Session: "s", Cwd: r.dir, Agent: r.agent, Tool: &tool}
}

// call expects an effect and some words of the reasons. It reports success for a call that is let through.
func (r *runtime) call(tool engine.Tool, want engine.Effect, says string) engine.Decision {
	r.t.Helper()
	event := r.before(tool)
	decision := r.Decide(r.t.Context(), event)
	if decision.Effect != want || !strings.Contains(fmt.Sprint(decision.Findings), says) {
		r.t.Errorf("%+v: want %s saying %q, got %+v", tool, want, says, decision)
	}
	if !decision.Effect.Stops() {
		event.Event = engine.ToolAfter
		event.Result = &engine.Result{OK: new(true)}
		r.Decide(r.t.Context(), event)
	}
	return decision
}

// replaysExactly decides the ledger again, without the host.
func (r *runtime) replaysExactly() {
	r.t.Helper()
	report := &replay.Report{}
	check(r.t, replay.Ledger(r.t.Context(), r.store, store.Filter{}, nil, report))
	if report.Decisions == 0 || report.Changed+report.Unknown+report.Approximate+report.Failures > 0 {
		r.t.Errorf("the replay gave %+v", report)
	}
}

func policyOf(text string) fstest.MapFS { return fstest.MapFS{"policy.json": {Data: []byte(text)}} }

func shell(command string) engine.Tool {
	return engine.Tool{Kind: engine.KindShell, Name: "exec", Command: command}
}

func read(name, path string) engine.Tool {
	return engine.Tool{Kind: engine.KindRead, Name: name, Path: path}
}

func write(name, path, content string) engine.Tool {
	return engine.Tool{Kind: engine.KindWrite, Name: name, Changes: []engine.Change{{Path: path, Content: &content}}}
}

func skill(name string) engine.Tool {
	return engine.Tool{Kind: engine.KindSkill, Name: "use", Skill: name}
}

func spawn(agentType string) engine.Tool {
	return engine.Tool{Kind: engine.KindAgent, Name: "spawn", Type: agentType}
}

func other(name string) engine.Tool { return engine.Tool{Kind: engine.KindOther, Name: name} }

func TestProfilesHoldForTheRuntimesOwnTools(t *testing.T) {
	entries := []string{"Read(docs/**)", "Edit(notes/**)", "Bash(git log:*)", "Skill(pdf)", "Agent(scout)", "search"}
	r := newRuntime(t, engine.Options{}, engine.Host{Profiles: map[string]agentspec.AgentSpec{
		"only": {Tools: entries}, "all-but": {DisallowedTools: entries}, "by-name": {Tools: []string{"read_file"}},
	}})
	covered := []engine.Tool{
		read("fs_read", "docs/a.md"), read("grep", "docs/a.md"), read("", "docs/a.md"), write("fs_write", "notes/a", ""), write("write_file", "notes/a", ""),
		write("Edit", "notes/a", ""), shell("git log -1"), skill("pdf"), spawn("scout"), other("search"),
	}
	rest := []engine.Tool{read("fs_read", "a.md"), write("fs_write", "a", ""), write("Write", "notes/a", ""), shell("git push"), skill("db"), spawn("fixer"), other("fetch")}
	for agentType, effects := range map[string][2]engine.Effect{
		"only": {engine.Allow, engine.Deny}, "All_But": {engine.Deny, engine.Allow}, "unknown": {engine.Allow, engine.Allow},
	} {
		r.agent = &engine.Agent{ID: agentType, Type: agentType}
		for i, tools := range [][]engine.Tool{covered, rest} {
			for _, tool := range tools {
				r.call(tool, effects[i], "")
			}
		}
	}
	r.agent = &engine.Agent{ID: "n", Type: "by-name"}
	r.call(read("read_file", "a"), engine.Allow, "")
	r.call(read("read_vault", "a"), engine.Deny, "does not allow the tool read_vault")
	r.replaysExactly()
}

func TestAGivenProfileForbidsMCPToolsByKindButDoesNotAllowThem(t *testing.T) {
	r := newRuntime(t, engine.Options{}, engine.Host{Profiles: map[string]agentspec.AgentSpec{
		"only": {Tools: []string{"Write"}}, "all-but": {DisallowedTools: []string{"Write"}},
	}})
	r.agent = &engine.Agent{ID: "1", Type: "all-but"}
	r.call(write("mcp__fs__put", "a", ""), engine.Deny, "Write in disallowedTools")
	r.call(read("mcp__fs__get", "a"), engine.Allow, "")
	r.agent = &engine.Agent{ID: "2", Type: "only"}
	r.call(write("mcp__fs__put", "a", ""), engine.Deny, "does not allow")
}

func TestAProfileFileHoldsByKindOnlyForNamesOfNoHost(t *testing.T) {
	r := newRuntime(t, engine.Options{}, engine.Host{})
	check(t, os.CopyFS(r.dir, fstest.MapFS{".claude/agents/a.md": {Data: []byte("---\nname: a\ndisallowedTools: Write, Read(.env)\n---\n")}}))
	r.agent = &engine.Agent{ID: "1", Type: "a"}
	r.call(read("fs_read", ".env"), engine.Deny, "Read(.env)")
	r.call(write("fs_write", "a", ""), engine.Deny, "Write")
	r.call(write("Edit", "a", ""), engine.Allow, "")
	r.call(write("replace", "a", ""), engine.Allow, "")
}

func TestAGivenProfileHasItsLimitsAndKeepsThePolicys(t *testing.T) {
	layer := policyOf(`{"version": 1, "agents": {"host": {"models": ["inherit"]}}, "rules": [{"id": "s", "when": {"tool": ["query"]}, "require": [{"skill": "db"}]}]}`)
	r := newRuntime(t, engine.Options{System: layer}, engine.Host{Profiles: map[string]agentspec.AgentSpec{
		"costly": {Model: "large"}, "brief": {MaxTurns: 1, Skills: []string{"db"}, OutputSchema: `{"type": "object"}`},
	}})
	r.call(spawn("costly"), engine.Deny, `restriction. "model" is "large"`)
	r.agent = &engine.Agent{ID: "1", Type: "brief"}
	r.call(other("query"), engine.Allow, "")
	r.Decide(t.Context(), engine.Event{Event: engine.Step, Session: "s", Cwd: r.dir, Agent: r.agent})
	r.call(other("query"), engine.Deny, "maxTurns")
	for text, want := range map[string]engine.Effect{"[]": engine.Deny, "{}": engine.Allow} {
		if got := r.Decide(t.Context(), engine.Event{Event: engine.Answer, Session: "s", Cwd: r.dir, Agent: r.agent, Text: text}); got.Effect != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestWhatCannotBeEnforcedIsRefusedAtOnce(t *testing.T) {
	with := func(spec agentspec.AgentSpec) engine.Host {
		return engine.Host{Profiles: map[string]agentspec.AgentSpec{"a": spec}}
	}
	for want, host := range map[string]engine.Host{
		"do not pair up":               with(agentspec.AgentSpec{DisallowedTools: []string{"Read(.env"}}),
		"a whole number":               with(agentspec.AgentSpec{MaxTurns: -1}),
		"the text of that file":        with(agentspec.AgentSpec{OutputSchema: "report.json"}),
		"is not JSON":                  with(agentspec.AgentSpec{OutputSchema: "{"}),
		`the fact "f" has no function`: {Facts: map[string]provider{"f": nil}},
	} {
		if _, err := engine.OpenWith(t.Context(), engine.Options{}, host); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// A tool named ask_NAME needs the fact NAME. The rule does not look for an error.
var asking = fstest.MapFS{"ask.rego": {Data: []byte(`package skillgate.rules.ask

import data.skillgate.lib.facts

need := facts.host(trim_prefix(input.tool.name, "ask_"), [1]) if startswith(input.tool.name, "ask_")

needs contains need if input.event == "tool.before"

findings contains {"rule": "mine.said", "effect": "warn", "reason": facts.value(need)}
`)}}

type explosive struct{}

func (explosive) MarshalJSON() ([]byte, error) { panic("in the encoder") }

func giving(value any, err error) provider {
	return func(context.Context, engine.Event, json.RawMessage) (any, error) { return value, err }
}

func TestAProviderCostsOnlyTheCallsThatAskIt(t *testing.T) {
	calls := 0
	var logged strings.Builder
	r := newRuntime(t, engine.Options{User: asking}, engine.Host{Logger: slog.New(slog.NewTextHandler(&logged, nil)), Facts: map[string]provider{
		"echo": func(_ context.Context, event engine.Event, argument json.RawMessage) (any, error) {
			calls++
			return fmt.Sprintf("%s %s %d", event.Session, argument, calls), nil
		},
		"panics":  func(context.Context, engine.Event, json.RawMessage) (any, error) { panic("boom") },
		"nothing": giving(nil, nil), "fails": giving(nil, fs.ErrNotExist), "huge": giving(strings.Repeat("x", 1<<20), nil),
		"channel": giving(make(chan int), nil), "explosive": giving(explosive{}, nil),
	}})
	first := r.call(other("ask_echo"), engine.Warn, "s [1] 1")
	for name, cause := range map[string]string{
		"panics": "panicked: boom", "fails": "file does not exist", "huge": "the limit is 65536", "channel": "as JSON", "explosive": "in the encoder",
		"misspelt": "no fact of that name",
	} {
		r.call(other("ask_"+name), engine.Deny, cause)
		r.call(shell("ls"), engine.Allow, "")
		if !strings.Contains(logged.String(), "rules=[engine.error] failedFacts=["+name+"]") {
			t.Errorf("the log lacks %s: %s", name, &logged)
		}
	}
	r.call(other("ask_nothing"), engine.Allow, "")
	r.call(other("ask_echo"), engine.Warn, "s [1] 2")
	explanation, err := r.Explain(t.Context(), first.ID)
	check(t, err)
	if !reflect.DeepEqual(explanation.Decision, first) || explanation.Lookups["the host's fact echo of [1]"] != `"s [1] 1"` {
		t.Errorf("got %+v", explanation)
	}
	r.replaysExactly()
	if calls != 2 {
		t.Errorf("the provider was called %d times for two decisions", calls)
	}
}

func TestAProviderThatHangsIsLeftBehind(t *testing.T) {
	asked := make(chan struct{})
	r := newRuntime(t, engine.Options{System: asking}, engine.Host{Facts: map[string]provider{
		"hangs": func(context.Context, engine.Event, json.RawMessage) (any, error) {
			close(asked)
			<-t.Context().Done()
			return nil, nil
		},
	}})
	decided := make(chan engine.Decision)
	go func() { decided <- r.Decide(t.Context(), r.before(other("ask_hangs"))) }()
	select {
	case <-asked:
		r.call(shell("ls"), engine.Allow, "")
	case early := <-decided:
		t.Fatalf("the provider was not asked: %+v", early)
	}
	if got := <-decided; got.Effect != engine.Deny || !strings.Contains(got.Findings[0].Reason, "did not answer in time") {
		t.Errorf("got %+v", got)
	}
}

func TestAProjectCannotReachTheHostsFacts(t *testing.T) {
	r := newRuntime(t, engine.Options{Project: asking}, engine.Host{Facts: map[string]provider{
		"private": func(context.Context, engine.Event, json.RawMessage) (any, error) {
			t.Error("the provider was called")
			return "secret", nil
		},
	}})
	r.call(other("ask_private"), engine.Deny, "open to a project's Rego")
	r.call(shell("ls"), engine.Allow, "")
}

func TestEvidenceAndADryRunThatChangesNone(t *testing.T) {
	r := newRuntime(t, engine.Options{System: policyOf(`{"version": 1, "rules": [
		{"id": "few", "when": {"tool": ["deploy"]}, "require": [{"atMost": 2}]},
		{"id": "read", "when": {"tool": ["edit"]}, "require": [{"read": "a.md"}]},
		{"id": "tested", "when": {"tool": ["ship"]}, "require": [{"passed": "make check", "unchanged": ["*.go"]}, {"passed": "make lint"}, {"passed": "make docs"}]}]}`)}, engine.Host{})
	check(t, os.WriteFile(filepath.Join(r.dir, "a.md"), []byte("a"), 0o600))
	r.DryRun(t.Context(), r.before(other("deploy")))
	if _, err := r.Evidence(t.Context(), "s"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a dry run began a session: %v", err)
	}
	for _, tool := range []engine.Tool{other("deploy"), skill("pdf"), read("fs_read", "a.md"), shell("make check")} {
		r.call(tool, engine.Allow, "")
	}
	lint := r.before(shell("make lint"))
	r.Decide(t.Context(), lint)
	lint.Event = engine.ToolAfter
	lint.Result = &engine.Result{OK: new(false)}
	last := r.Decide(t.Context(), lint)
	held, err := r.Evidence(t.Context(), "s")
	check(t, err)
	want := engine.Evidence{
		Skills: []string{"pdf"}, Reads: []string{filepath.ToSlash(r.dir) + "/a.md"}, Checks: map[string]bool{"make check": true, "make lint": false},
		Counts: map[string]int{"rule.few": 1}, Documents: held.Documents,
	}
	if !reflect.DeepEqual(held, want) || !strings.Contains(string(held.Documents["agent"]), "pdf") {
		t.Errorf("got %+v", held)
	}
	for _, event := range []engine.Event{r.before(other("deploy")), r.before(other("deploy")), r.before(shell("make docs")), lint, {Event: engine.SessionEnd, Session: "s", Cwd: r.dir}} {
		if got := r.DryRun(t.Context(), event); got.Effect != engine.Allow || got.ID != "" {
			t.Errorf("got %+v", got)
		}
	}
	if got := r.DryRun(t.Context(), engine.Event{}); got.Effect != engine.Deny {
		t.Errorf("got %+v", got)
	}
	after, err := r.Evidence(t.Context(), "s")
	check(t, err)
	rows, err := r.store.Newest(t.Context(), store.Filter{}, 1)
	check(t, err)
	if !reflect.DeepEqual(after, held) || rows[0].ID != last.ID {
		t.Errorf("the dry runs left %+v and the row %s", after, rows[0].ID)
	}
	if _, err := r.Explain(t.Context(), ""); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestTheLogHasNoTextOfTheUsers(t *testing.T) {
	var logged strings.Builder
	logger := slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	r := newRuntime(t, engine.Options{System: policyOf(`{"version": 1, "rules": [{"id": "no", "when": {"command": ["curl"]}}]}`), User: asking},
		engine.Host{Logger: logger, Facts: map[string]provider{"f": giving(nil, errors.New("private"))}})
	denied := r.call(shell("curl -u me:private example.com"), engine.Deny, "")
	r.call(write("private", "private.txt", "private"), engine.Allow, "")
	r.call(other("ask_f"), engine.Deny, "private")
	r.DryRun(t.Context(), engine.Event{Event: engine.Prompt, Session: "s", Cwd: r.dir, Text: "private"})
	r.Decide(t.Context(), engine.Event{Event: "private", Session: "s", Cwd: "private"})
	for _, want := range []string{
		`level=INFO msg="skillgate decision" id=` + denied.ID + ` session=s event=tool.before kind=shell effect=deny rules=[rule.no] took=`,
		`level=DEBUG msg="skillgate dry run" session=s event=prompt effect=allow`, "level=ERROR", "rules=[event.invalid]",
	} {
		if !strings.Contains(logged.String(), want) {
			t.Errorf("the log lacks %s", want)
		}
	}
	if strings.Contains(logged.String(), "private") || strings.Contains(logged.String(), r.dir) || t.Failed() {
		t.Error(&logged)
	}
}
