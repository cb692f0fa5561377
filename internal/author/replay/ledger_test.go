package replay_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/author/replay"
	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func must(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// record plays a check, and gives the store that it leaves.
func record(t *testing.T, check acceptance.Check) (*store.Store, *acceptance.World) {
	w := acceptance.NewWorld(t, check)
	s, err := store.OpenMemory(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	engine, err := core.New(s, time.Now)
	must(t, err)
	w.Play(func(e event.Event) event.Decision {
		return engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}}).Decision
	})
	return s, w
}

// encoded escapes what the ledger escapes.
func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(terminal.SafeJSON(text))
}

// The files are gone by the time of the replay, and all evidence is rebuilt: it must come out as it was recorded.
func TestTheAcceptanceSuiteReplaysExactly(t *testing.T) {
	checks, err := acceptance.LoadAgain("../../../testdata/acceptance")
	if err != nil || len(checks) == 0 {
		t.Fatalf("%d checks: %v", len(checks), err)
	}
	for _, check := range checks {
		t.Run(check.Name, func(t *testing.T) {
			t.Parallel()
			s, w := record(t, check)
			must(t, os.RemoveAll(w.Home))
			// These verdicts rest on values that the record leaves out. There a replay need only own up to what it cannot repeat.
			isLossy := strings.HasPrefix(check.Name, "file-values/")
			report := &replay.Report{Watch: func(step *replay.Step) {
				row, err := s.Row(t.Context(), step.ID)
				must(t, err)
				recorded, err := ledger.Decode(row)
				must(t, err)
				then, now := []any{step.Then, recorded.Input.Evidence}, []any{step.Now, step.Input.Evidence}
				if isLossy {
					then, now = then[:1], now[:1]
				}
				if !step.Approximate && encoded(then) != encoded(now) {
					t.Errorf("row %d was\n%s\nand is now\n%s", row.Seq, encoded(then), encoded(now))
				}
			}}
			must(t, replay.Ledger(t.Context(), s, store.Filter{}, nil, report))
			if report.Decisions+report.Failures == 0 || report.Unknown > 0 || (report.Changed > 0 && !isLossy) {
				t.Error(encoded(report))
			}
		})
	}
}

func layerOf(t *testing.T, rules string) *core.Location {
	path := filepath.Join(t.TempDir(), "draft.json")
	must(t, os.WriteFile(path, []byte(`{"version": 1, /* a draft */ "rules": [`+rules+`]}`), 0o644))
	return &core.Location{Name: policy.Project, Path: path, Named: true}
}

// summary has a line for each change: the rule, its two verdicts and the call.
func summary(report *replay.Report) (lines []string) {
	for _, group := range report.Groups {
		for _, change := range group.Changes {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s>%s %s", group.Rule, group.From, group.To, change.Subject)))
		}
	}
	return lines
}

const (
	tested      = `{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "go test ./..."}]}`
	testedAsIs  = `{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "go test ./...", "unchanged": ["**/*.go"]}]}`
	testedForOK = `{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "go test ./...", "outputIncludes": "ok"}]}`
	noForce     = `{"id": "no-force", "when": {"command": ["git push -f"]}}`
	once        = `{"id": "once", "when": {"command": ["git push"]}, "require": [{"atMost": 1}]}`
)

func history(rules string, steps ...acceptance.Step) acceptance.Check {
	return acceptance.Check{Case: acceptance.Case{Policy: new(`{"version": 1, "rules": [` + rules + `]}`)}, Steps: steps}
}

func TestAnotherPolicy(t *testing.T) {
	type step = acceptance.Step
	pushes := []step{{Shell: "git push a"}, {Shell: "go test ./..."}, {Shell: "git push b"}, {Shell: "git push -f c"}}
	for name, c := range map[string]struct {
		past  acceptance.Check
		rules string
		want  []string
	}{
		"evidence that the old policy never kept is rebuilt": {history("", pushes...), tested, []string{"rule.tested allow>deny git push a"}},
		"also of a check that is no known tool": {history("", pushes[0], step{Shell: "acme verify -x"}, pushes[2]),
			`{"id": "own", "when": {"command": ["git push"]}, "require": [{"passed": "acme verify -x"}]}`, []string{"rule.own allow>deny git push a"}},
		"a dropped rule": {history(noForce, step{Shell: "git push -f", Want: "deny"}), "", []string{"rule.no-force deny>allow git push -f"}},
		"a call that was denied never ran": {history(noForce, step{Shell: "git push -f", Want: "deny"}, step{Shell: "git push a"}, step{Shell: "git push b"}), once,
			[]string{"rule.no-force deny>allow git push -f", "rule.once allow>deny git push b"}},
		"a tree that was not hashed spoils one rule only": {history("", pushes...), testedAsIs + "," + noForce, []string{
			"rule.no-force allow>deny git push -f c", "rule.tested allow>unknown git push a", "rule.tested allow>unknown git push b", "rule.tested allow>unknown git push -f c"}},
		"also in the next session":        {history("", step{Shell: "go test ./..."}, step{Shell: "git push", Session: "next"}), testedAsIs, []string{"rule.tested allow>unknown git push"}},
		"output that was not searched":    {history("", pushes[1:3]...), testedForOK, []string{"rule.tested allow>unknown git push b"}},
		"a tree that was hashed is known": {history(testedAsIs, pushes[1:]...), testedAsIs + "," + noForce, []string{"rule.no-force allow>deny git push -f c"}},
		"a file that was not hashed": {history("", pushes[0]), `{"id": "doc", "when": {"command": ["git push"]}, "require": [{"read": "doc.md"}]}`,
			[]string{"rule.doc allow>unknown git push a"}},
		"a skill": {history("", pushes[0], step{Skill: "ship"}, pushes[2]), `{"id": "skill", "when": {"command": ["git push"]}, "require": [{"skill": "ship"}]}`,
			[]string{"rule.skill allow>deny git push a"}},
		"finishing": {history("", step{Prompt: new("go")}, step{Shell: "touch a.go"}, step{Answer: new("done")}),
			`{"id": "done", "when": {"finish": ["**/*.go"]}, "require": [{"passed": "go vet"}]}`, []string{"rule.done allow>unknown"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := record(t, c.past)
			report := &replay.Report{}
			must(t, replay.Ledger(t.Context(), s, store.Filter{}, layerOf(t, c.rules), report))
			if got := summary(report); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAFilterLimitsTheReportButNotTheEvidence(t *testing.T) {
	s, _ := record(t, history(testedAsIs, acceptance.Step{Shell: "go test ./..."}, acceptance.Step{Shell: "git push", Session: "next"}))
	report := &replay.Report{}
	must(t, replay.Ledger(t.Context(), s, store.Filter{Session: "next"}, layerOf(t, testedAsIs+","+noForce), report))
	if report.Decisions != 3 || len(report.Groups) > 0 {
		t.Error(encoded(report))
	}
	if err := replay.Ledger(t.Context(), s, store.Filter{Session: "other"}, nil, report); err == nil {
		t.Error("an unknown session was replayed")
	}
	if err := replay.Ledger(t.Context(), s, store.Filter{}, layerOf(t, `{"id": 1}`), report); err == nil || !strings.Contains(err.Error(), "draft.json") {
		t.Errorf("a broken policy: %v", err)
	}
}

func TestARedactedRowIsApproximate(t *testing.T) {
	s, _ := record(t, history("", acceptance.Step{Shell: "git push -f https://me:made-up-password@example.com/r"}, acceptance.Step{Shell: "ls"}))
	report := &replay.Report{}
	must(t, replay.Ledger(t.Context(), s, store.Filter{}, layerOf(t, noForce), report))
	if report.Approximate != 2 || report.Changed != 1 || !report.Groups[0].Changes[0].Approximate {
		t.Error(encoded(report))
	}
}

func TestARowThatLostAFilesValueIsApproximate(t *testing.T) {
	past := history("", acceptance.Step{Shell: "echo FLAG=--force > a.env; . ./a.env; git push $FLAG"}, acceptance.Step{Shell: "printf FLAG=--%s force > b.env; . ./b.env; git push $FLAG"})
	s, _ := record(t, past)
	report := &replay.Report{}
	must(t, replay.Ledger(t.Context(), s, store.Filter{}, nil, report))
	// The first line spells its value out.
	if report.Approximate != 1 {
		t.Error(encoded(report))
	}
}

func TestPrunedHistoryAndSwitchesStillReplay(t *testing.T) {
	type step = acceptance.Step
	s, w := record(t, history(testedAsIs+`, {"id": "skill", "when": {"command": ["git push"]}, "require": [{"skill": "ship"}]}`,
		step{Shell: "go test ./...", Session: "gone"}, step{Skill: "ship"}, step{Shell: "ls"}, step{Wait: 3600}, step{Shell: "git push"}))
	engine, err := core.New(s, time.Now)
	must(t, err)
	later := time.Now().Add(2 * time.Hour)
	for _, request := range []core.Request{
		{Control: &input.Control{Action: "off", Session: true}},
		{Event: event.Event{Event: event.ToolBefore, Tool: &event.Tool{Kind: event.KindShell, Command: "git push"}}},
	} {
		request.Event.Session, request.Event.Cwd, request.Event.Time = "off", w.Project, later
		engine.Decide(t.Context(), request)
	}
	if done, err := ledger.Prune(t.Context(), s, time.Now().Add(30*time.Minute).UnixMilli(), later, nil); err != nil || done.Sessions != 1 {
		t.Fatal(done, err)
	}
	report := &replay.Report{}
	must(t, replay.Ledger(t.Context(), s, store.Filter{}, nil, report))
	if report.Decisions != 5 || report.Approximate != 3 || len(report.Groups) > 0 {
		t.Error(encoded(report))
	}
}

func TestALayersOwnRegoIsUnknownAlone(t *testing.T) {
	s, _ := record(t, history("", acceptance.Step{Shell: "git push -f"}))
	location := layerOf(t, noForce)
	dir := filepath.Dir(location.Path)
	must(t, os.Rename(location.Path, filepath.Join(dir, policy.FileName)))
	must(t, os.WriteFile(filepath.Join(dir, "own.rego"), []byte("package skillgate.rules.own\n\n"+
		`needs contains {"kind": "file", "path": "LICENSE"} if input.event == "tool.before"`), 0o644))
	location.Path = dir
	report := &replay.Report{}
	must(t, replay.Ledger(t.Context(), s, store.Filter{}, location, report))
	if got, want := summary(report), []string{"custom Rego allow>unknown git push -f", "rule.no-force allow>deny git push -f"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// An earlier release is played by one whose Rego denies every prompt.
func TestTheRecordedBundleDecides(t *testing.T) {
	builtIn, err := evaluator.BuiltIn()
	must(t, err)
	source := maps.Clone(builtIn.Source)
	source["skillgate/gates/old/data.json"] = []byte(`{"route": {"events": ["prompt"]}}`)
	source["skillgate/gates/old/old.rego"] = []byte("package skillgate.gates.old\n\n" + `findings contains {"rule": "old.rule", "effect": "deny", "reason": "No."}`)
	body := fmt.Sprintf(`{"input":{"event":"prompt","session":"s","layers":[]},"bundle":%q,"decision":{"effect":"deny","findings":[{"rule":"old.rule","effect":"deny"}]}}`,
		store.Digest(source.Encode()))
	s, _ := record(t, history(""))
	for i, wantUnknown := range []int{1, 0} {
		commit := store.Commit{Row: &store.Row{ID: fmt.Sprint(i), Session: "s", Body: []byte(body)}, Version: store.AnyVersion}
		if wantUnknown == 0 {
			commit.Blobs = []store.Blob{{Kind: "bundle", Content: source.Encode()}}
		}
		must(t, s.Commit(t.Context(), commit))
		report := &replay.Report{}
		must(t, replay.Ledger(t.Context(), s, store.Filter{}, nil, report))
		if report.Changed > 0 || report.Unknown != wantUnknown {
			t.Error(encoded(report))
		}
	}
}
