package evaluator_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/internal/core/evaluator"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
)

const (
	header   = "package skillgate.rules.mine\nimport data.skillgate.lib.facts\n"
	userRule = header + `findings contains {"rule": "user.no-reads", "reason": "No."} if input.tool.kind == "read"`
)

func moduleLayer(module string) fstest.MapFS {
	return fstest.MapFS{"mine.rego": {Data: []byte(module)}}
}

func openLayers(t *testing.T, user, project fstest.MapFS) *engine.Engine {
	t.Helper()
	e, err := engine.Open(t.Context(), engine.Options{User: user, Project: project})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func readEvent(dir string) engine.Event {
	return engine.Event{Event: "tool.before", Session: "s", Cwd: dir, Tool: &engine.Tool{Kind: "read", Path: "a.txt"}}
}

func finding(decision engine.Decision, rule string) engine.Finding {
	if i := slices.IndexFunc(decision.Findings, func(f engine.Finding) bool { return f.Rule == rule }); i >= 0 {
		return decision.Findings[i]
	}
	return engine.Finding{}
}

// A read is the test, since a failure of the whole decision would let it pass.
func TestBrokenModuleIsReportedAndSilencesNothing(t *testing.T) {
	raising := func(fields string) string { return header + "findings contains " + fields }
	computing := func(body string) string { return raising(`{"rule": "mine.x", "reason": "x"} if { ` + body + ` }`) }
	doubling := header + "double(x) := [x, x]\nmany(x) := " + strings.Repeat("double(", 8) + "x" + strings.Repeat(")", 8) + "\n"
	for name, c := range map[string]struct{ module, rule, says string }{
		"built-in package": {"package skillgate.main\noff := true", "policy.invalid", "mine.rego:1: `package skillgate.main` is outside"},
		"library package":  {"package skillgate.lib.facts\nanswered(_) := true", "policy.invalid", "outside skillgate.rules"},
		"parent package":   {"package skillgate\nmain.off := true", "policy.invalid", "outside skillgate.rules"},
		"similar package":  {"package skillgate.rulesx\nx := 1", "policy.invalid", "outside skillgate.rules"},
		"syntax":           {header + "\nx := {", "policy.invalid", "mine.rego:"},
		"unsafe variable":  {header + "x if y > 1", "policy.invalid", "mine.rego:3: var y is unsafe"},
		"network":          {computing(`http.send({})`), "policy.invalid", "mine.rego:3: the built-in http.send is not available"},
		"clock":            {computing(`time.now_ns() > 0`), "policy.invalid", "time.now_ns"},
		"environment":      {computing(`opa.runtime().env`), "policy.invalid", "opa.runtime"},
		"template":         {computing(`strings.render_template("", {})`), "policy.invalid", "strings.render_template"},
		"swapped function": {computing(`trim("a", "b") with trim as concat`), "policy.invalid", "may only replace input"},
		"forged layer":     {raising(`{"rule": "mine.x", "reason": "x", "layer": "user"}`), "engine.error", `has the key "layer"`},
		"forged muting":    {raising(`{"rule": "user.no-reads", "reason": "No.", "muted": "waived"}`), "engine.error", `has the key "muted"`},
		"built-in id":      {raising(`{"rule": "format.skill", "reason": "x"}`), "engine.error", "built-in rules"},
		"allow":            {raising(`{"rule": "mine.x", "reason": "x", "effect": "allow"}`), "engine.error", `needs an "effect"`},
		"no reason":        {raising(`{"rule": "mine.x"}`), "engine.error", `mine.rego:3: the finding {"rule":"mine.x"} needs a "reason"`},
		"plain text":       {raising(`"no"`), "engine.error", "is not an object"},
		"no set":           {header + `findings := {"rule": "mine.x"}`, "engine.error", "findings is not a set"},
		"built-in error":   {computing(`to_number(input.event)`), "engine.error", "mine.rego:3"},
		"range":            {computing(`count(numbers.range(1, 1e10)) > 0`), "engine.error", "numbers.range would take"},
		"shift":            {computing(`bits.lsh(1, 99999999999)`), "engine.error", "bits.lsh would take"},
		"replace":          {computing(`s := sprintf("%999999d", [1]); replace(s, "", s)`), "engine.error", "replace would take"},
		"exponent":         {computing(`x := json.unmarshal("1e9999"); x * x`), "engine.error", "mul would take"},
		"shared values":    {doubling + "findings contains many(many(many(many(input.event))))", "engine.error", "the project policy's Rego failed"},
		"long loop":        {computing(`r := numbers.range(1, 9999); r[a]; r[b]; r[c]; a == -1 - b - c`), "engine.error", "the project policy's Rego failed"},
		"unknown need":     {header + `needs contains {"kind": "nothing"}`, "engine.error", "not of a kind that is open"},
		"malformed need":   {header + `needs contains {"kind": "file", "path": 1}`, "engine.error", "is not an object of strings"},
		"need in capitals": {header + `needs contains {"kind": "file", "path": "a", "Path": "/b"}`, "engine.error", `has the key "Path"`},
		"shared evidence":  {header + `needs contains facts.document("shared", "read/a")`, "engine.error", "not open to a project's Rego"},
		"endless needs":    {header + `needs contains facts.file(sprintf("%d", [count(input.facts)]))`, "engine.error", "after 2 rounds"},
	} {
		t.Run(name, func(t *testing.T) {
			decision := openLayers(t, moduleLayer(userRule), moduleLayer(c.module)).Decide(t.Context(), readEvent(t.TempDir()))
			if got := finding(decision, c.rule).Reason; !strings.Contains(got, c.says) {
				t.Errorf("%s does not say %q: %+v", c.rule, c.says, decision)
			}
			if got := finding(decision, "user.no-reads"); decision.Effect != "deny" || got.Layer != "user" || got.Muted != "" {
				t.Errorf("the user's rule no longer denies: %+v", decision)
			}
		})
	}
}

func TestLayersShareNoPackage(t *testing.T) {
	user := header + "default exempt := false\n" + `findings contains {"rule": "user.x", "reason": "x"} if not exempt`
	project := moduleLayer(header + "exempt := true\n" + `findings contains {"rule": "mine.x", "reason": "x"}`)
	project["policy.json"] = &fstest.MapFile{Data: []byte(`{"version": 1, "mode": "observe"}`)}
	decision := openLayers(t, moduleLayer(user), project).Decide(t.Context(), readEvent(t.TempDir()))
	if finding(decision, "user.x").Effect != "deny" || finding(decision, "mine.x").Muted != "observe" {
		t.Errorf("got %+v", decision)
	}
}

func TestOnlyHigherLayersSeeFilesOutsideTheProject(t *testing.T) {
	outside, root := t.TempDir(), t.TempDir()
	for _, dir := range []string{outside, root} {
		if err := os.WriteFile(filepath.Join(dir, "a.txt"), []byte("hello"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(outside, filepath.Join(root, "link")); err != nil {
		t.Skip("no symbolic links:", err)
	}
	for path, seen := range map[string]bool{"a.txt": true, "link/a.txt": false, filepath.ToSlash(outside) + "/a.txt": false, "../001/a.txt": false} {
		asking := func(rule string) fstest.MapFS {
			return moduleLayer(header + `needs contains {"kind": "quote", "path": "` + path + `", "text": "hello"}
				findings contains {"rule": "` + rule + `", "reason": "x"} if input.facts[_].value == true`)
		}
		decision := openLayers(t, asking("user.saw"), asking("project.saw")).Decide(t.Context(), readEvent(root))
		if finding(decision, "user.saw").Rule == "" || (finding(decision, "project.saw").Rule != "") != seen || finding(decision, "engine.error").Rule != "" {
			t.Errorf("%s: %+v", path, decision)
		}
	}
}

func TestRuleCanRequireARead(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.txt"), []byte("hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	e := openLayers(t, moduleLayer(header), moduleLayer(`package skillgate.rules.deep.er
		import data.skillgate.lib.reads
		needs contains need if { input.shell; some need in reads.needs_for("a.txt") }
		findings contains {"rule": "mine.read", "reason": "x"} if { input.shell; not reads.done("a.txt") }`))
	ok := true
	shell, read := readEvent(root), readEvent(root)
	shell.Tool = &engine.Tool{Kind: "shell", Command: "make"}
	after := func(e engine.Event) engine.Event {
		e.Event, e.Result = "tool.after", &engine.Result{OK: &ok}
		return e
	}
	for i, step := range []struct {
		event    engine.Event
		findings int
	}{{shell, 1}, {after(shell), 0}, {read, 0}, {after(read), 0}, {shell, 0}} {
		if got := e.Decide(t.Context(), step.event).Findings; len(got) != step.findings || (len(got) > 0 && got[0].Rule != "mine.read") {
			t.Errorf("step %d: %+v", i, got)
		}
	}
}

func FuzzModule(f *testing.F) {
	f.Add(userRule)
	f.Add("\ufeffpackage skillgate.rules\r\nneeds[x].y contains 1 if x := input.a with input as {}\r\n")
	bundle, err := evaluator.BuiltIn()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, module string) {
		_, err := bundle.Compile(policy.Source{"mine.rego": []byte(module)}, func(file string) string { return "layer/" + file }, "")
		if err != nil && err.Error() == "" {
			t.Error("an error without a message")
		}
	})
}
