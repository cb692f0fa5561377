package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const policyFile = ".skillgate/policy.json"

// session is a project's session in an embedded engine with a store on disk.
type session struct {
	*project
	store  *evidence.Store
	engine *engine.Engine
	calls  int
}

func (p *project) embed() *session {
	s := &session{project: p, store: must(evidence.Open(context.Background(), p.root+".state"))}
	s.engine = must(engine.Open(context.Background(), engine.Options{Store: s.store}))
	s.decide(event.Event{Event: event.SessionStart}, event.Allow)
	s.decide(event.Event{Event: event.Prompt, Text: "Make the tests pass."}, event.Allow)
	return s
}

func (s *session) decide(e event.Event, want event.Effect) time.Duration {
	e.Session, e.Cwd = "s", s.root
	var decision event.Decision
	took := timed(func() { decision = s.engine.Decide(context.Background(), e) })
	if decision.Effect != want {
		check(fmt.Errorf("%s %+v: %+v where %s was due", e.Event, e.Tool, decision, want))
	}
	return took
}

func (s *session) shell(name event.Name, command string) event.Event {
	return event.Event{Event: name, Call: strconv.Itoa(s.calls), Tool: &event.Tool{Kind: event.KindShell, Name: "Bash", Command: command}}
}

func (s *session) before(command string, want event.Effect) time.Duration {
	s.calls++
	return s.decide(s.shell(event.ToolBefore, command), want)
}

// pass is a call that is let through and succeeds. It gives the time of the first of its two decisions.
func (s *session) pass(command string) time.Duration {
	took, after := s.before(command, event.Allow), s.shell(event.ToolAfter, command)
	after.Result = &event.Result{OK: new(true), Output: "ok"}
	s.decide(after, event.Allow)
	return took
}

func (s *session) repeating(command string, want event.Effect) *series {
	return &series{burst: 10, work: func() time.Duration { return s.before(command, want) }}
}

func action(command, file, digest string) string {
	return fmt.Sprintf(`{"command": %q, "files": [{"path": %q, "role": "input", "sha256": %q}], "rulings": [], "assertions": [],
		"estimates": {"wallSeconds": 1, "cpuSeconds": 1, "outputBytes": 0, "networkRequests": 0}}`, command, file, digest)
}

// largePolicy has rules of each kind, a quarter of them about git.
func largePolicy() string {
	var protect, actions, rules []string
	for i := range 128 {
		script := fmt.Sprintf("job%d.py", i)
		protect, actions = append(protect, strconv.Quote(script)), append(actions, action("python "+script, script, store.Digest(nil)))
	}
	whens := []string{`"command": ["git task%d"]`, `"command": ["tool%d deploy"]`, `"write": ["area%d/**"]`, `"tool": ["mcp__server%d__*"]`}
	for i := range 99 {
		rules = append(rules, fmt.Sprintf(`{"id": "r%d", "when": {`+whens[i%len(whens)]+`}, "require": [{"passed": "make check%d"}]}`, i, i, i))
	}
	rules = append(rules, `{"id": "tested", "when": {"command": ["git push"], "finish": ["**/*.go"]}, "require": [{"passed": "go test ./...", "unchanged": ["**/*.go"]}]}`)
	return fmt.Sprintf(`{"version": 1, "protect": [%s], "actions": [%s], "rules": [%s]}`, strings.Join(protect, ", "), strings.Join(actions, ",\n"), strings.Join(rules, ",\n"))
}

func measureEmbedded(l *lab) []row {
	crowded := l.newProject("embedded", "large")
	crowded.write(policyFile, largePolicy())
	small, long, large := l.newProject("embedded", "small").embed(), l.newProject("embedded", "long").embed(), crowded.embed()
	for _, s := range []*session{small, long, large} {
		defer s.store.Close()
	}
	for i := range 50_000 {
		command := fmt.Sprintf("grep -n word%d main.go", i)
		if i%100 == 0 {
			command = "go test ./..."
		}
		long.pass(command)
	}
	empty, denied := small.emptyProgram(), large.repeating("git push", event.Deny)
	base, late, wide := small.repeating("git status", event.Allow), long.repeating("git status", event.Allow), large.repeating("git status", event.Allow)
	denied.every = 10
	sideBySide(300, empty, base, late, wide, denied)
	return []row{
		atMost(0.3, "embedded `Decide`, `git status`, store on disk", base.median(), empty.median(), emptyName),
		atMost(1.5, "the same after 100,000 events in the session", late.median(), base.median(), "the small case"),
		atMost(1.5, "the same with 128 actions and 100 rules", wide.median(), base.median(), "the small case"),
		ratio("embedded `Decide` denying `git push`, 128 actions and 100 rules", denied.median(), empty.median(), emptyName),
	}
}

func measurePin(l *lab) []row {
	p := l.newProject("pin", "project")
	defer os.RemoveAll(p.home)
	p.run("sh", "-c", "head -c 1073741824 /dev/urandom > input.bin && sync input.bin")
	digest, _, _ := strings.Cut(p.run("sha256sum", "input.bin"), " ")
	const command = "python train.py"
	p.write(policyFile, `{"version": 1, "protect": ["train.py"], "actions": [`+action(command, "input.bin", digest)+`]}`)
	s := p.embed()
	defer s.store.Close()
	first, second := s.pass(command), s.pass(command)
	share := 100 * float64(second) / float64(first)
	return []row{{"a pinned 1 GiB input, second decision", fmt.Sprintf("%s, %.2f%% of the first (%s)", ms(second), share, ms(first)), "at most 1%", share <= 1}}
}
