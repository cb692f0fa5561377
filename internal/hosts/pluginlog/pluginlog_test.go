package pluginlog

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestWhereTheLogsGo(t *testing.T) {
	const trace, audit = "/h/.dsh/skill-gate-trace.ndjson", "/h/.dsh/skill-gate-compliance.ndjson"
	for _, c := range []struct{ host, name, value, trace, audit string }{
		{"dsh", "OTHER", "", trace, audit},
		{"dsh", "DSH_SKILL_GATE_TRACE", "", "", audit},
		{"dsh", "DSH_SKILL_GATE_TRACE", "0", "", audit},
		{"dsh", "DSH_SKILL_GATE_TRACE", "1", "/p/1", audit},
		{"dsh", "DSH_SKILL_GATE_COMPLIANCE_TRACE", "", trace, audit},
		{"claude", "OTHER", "", "", ""},
		{"claude", "SKILLGATE_TRACE", "/t", "/t", ""},
		{"codex", "DSH_SKILL_GATE_COMPLIANCE_TRACE", "/a", "", "/a"},
	} {
		trace, audit := logs(c.host, settings.Variables{"HOME": "/h", c.name: c.value}, "/p")
		if filepath.ToSlash(string(trace)) != c.trace || filepath.ToSlash(string(audit)) != c.audit {
			t.Errorf("%+v gives %q and %q", c, trace, audit)
		}
	}
}

func readLog(t *testing.T, path string) (rows []row, stages []string) {
	content, err := os.ReadFile(path)
	if err != nil || strings.Contains(string(content), secret) {
		t.Fatalf("%s (%v)", content, err)
	}
	for line := range strings.Lines(string(content)) {
		r := decode([]json.RawMessage{[]byte(line)})[0]
		if _, err := time.Parse(time.RFC3339, r.text("t")); err != nil || string(r["v"]) != "33" {
			t.Errorf("a row is %s", line)
		}
		rows, stages = append(rows, r), append(stages, r.text("stage"))
	}
	return rows, stages
}

const secret = "hunter2hunter2"

func TestASession(t *testing.T) {
	home := t.TempDir()
	put := func(name, content string) {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700)
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	put(".dsh/skills/xlsx/SKILL.md", "Spreadsheets.")
	put("p/.skillgate/policy.json", `{"version": 1, "protect": ["train"], "actions": [{"command": "train", "files": [], "rulings": [], "assertions": [],
		"estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}}]}`)
	s, err := store.OpenSQLite(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	engine, err := core.New(s, time.Now, Logs)
	if err != nil {
		t.Fatal(err)
	}
	send := func(name event.Name, tool *event.Tool) {
		e := event.Event{Event: name, Session: "session-0123456789", Cwd: filepath.Join(home, "p"), Tool: tool, Result: &event.Result{OK: new(true), Output: "password=" + secret}}
		engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Host: "dsh", Variables: settings.Variables{"HOME": home}}})
	}
	shell := func(command string) *event.Tool {
		return &event.Tool{Kind: event.KindShell, Name: "bash", Command: command}
	}
	skill := &event.Tool{Kind: event.KindSkill, Name: "skill", Skill: "xlsx"}
	send(event.SessionStart, nil)
	for _, tool := range []*event.Tool{shell("ls"), shell("python -c 'import openpyxl'"), shell("rm -rf ~/.dsh"), shell("train --password=" + secret)} {
		send(event.ToolBefore, tool)
	}
	for _, tool := range []*event.Tool{skill, shell("train")} {
		send(event.ToolBefore, tool)
		send(event.ToolAfter, tool)
	}
	put(".dsh/skill-gate.off", "")
	send(event.ToolBefore, shell("train more"))
	send(event.Prompt, nil)

	trace, stages := readLog(t, filepath.Join(home, ".dsh/skill-gate-trace.ndjson"))
	if want := []string{"apply", "gate-deny", "gate-deny", "compliance-deny", "skill-loaded", "kill-switch-file"}; !slices.Equal(stages, want) {
		t.Fatalf("the trace has %v", stages)
	}
	for _, field := range strings.Fields(`pid tracePath topK minScore judge judgeRoute judgeTimeoutMs judgeMaxTokens catalogDescMax catalogFallback suppressAfter promptVersion enabled`) {
		if trace[0][field] == nil {
			t.Errorf("the first row has no %s: %s", field, trace[0])
		}
	}
	if r := trace[1]; r.text("session") != "session-0123" || r.text("skill") != "xlsx" || r.text("tool") != "bash" || !strings.Contains(r.text("reason"), "openpyxl") {
		t.Errorf("the format gate's row is %s", r)
	}
	if string(trace[2]["skill"]) != "null" || string(trace[4]["loaded"]) != `["xlsx"]` {
		t.Errorf("the rows are %s and %s", trace[2], trace[4])
	}
	audit, stages := readLog(t, filepath.Join(home, ".dsh/skill-gate-compliance.ndjson"))
	if want := []string{"compliance-deny", "compliance-preflight", "compliance-result"}; !slices.Equal(stages, want) {
		t.Fatalf("the audit has %v", stages)
	}
	if r := audit[2]; r.text("session") != "session-0123456789" || r.text("commandSha256") != store.Digest([]byte("bash\ntrain")) || string(r["toolSuccess"]) != "true" {
		t.Errorf("the receipt is %s", r)
	}
}
