package acceptance_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/dev/acceptance"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// writer lays out a project with an artifact section, and gives a function that asks to write a file there.
func writer(t *testing.T, section string) (*acceptance.World, func(path, content string) event.Decision) {
	policy := `{"version": 1, "artifact": ` + section + `}`
	w := acceptance.NewWorld(t, acceptance.Check{Case: acceptance.Case{Policy: &policy}})
	s, err := store.OpenMemory(t.Context())
	engine := newEngine(t, s, err)
	t.Cleanup(func() { _ = s.Close() })
	decide := func(e event.Event) event.Decision {
		e.Session, e.Cwd = "s", w.Project
		return engine.Decide(t.Context(), core.Request{Event: e, Environment: core.Environment{Variables: w.Variables}}).Decision
	}
	decide(event.Event{Event: event.Prompt, Text: "Go on.", Loaded: []string{"claim-check"}})
	return w, func(path, content string) event.Decision {
		tool := &event.Tool{Kind: event.KindWrite, Name: "Write", Changes: []event.Change{{Path: path, Content: &content}}}
		return decide(event.Event{Event: event.ToolBefore, Tool: tool})
	}
}

const claimRecord = "CLAIM: a\nCOUNTER: b\nCHECK: curl -H 'Authorization: Bearer abcdef0123456789abcdef'\nVERDICT: 已验\n"

func TestClaimLedgerHoldsOnlyCallsLetThrough(t *testing.T) {
	w, write := writer(t, `{"allowNew": ["*.md"], "claimGate": {"ledger": "logs/claims.ndjson"}}`)
	write("denied.txt", claimRecord)
	write("a.md", claimRecord)
	write("b.md", claimRecord)
	content, err := os.ReadFile(filepath.Join(w.Project, "logs/claims.ndjson"))
	rows := strings.Split(strings.TrimSpace(string(content)), "\n")
	if err != nil || len(rows) != 2 || !strings.Contains(rows[0], `/a.md","claim":"a","counter":"b"`) || strings.Contains(rows[0], "abcdef") {
		t.Errorf("got %s (%v)", content, err)
	}
}

func TestAProjectsClaimLedgerHarmsNoOtherFile(t *testing.T) {
	for ledger, lands := range map[string]string{"../out": "../out", "~/out": "../out", "up/out": "../out", ".git/hooks/x": ".git/hooks/x", "run.sh": "run.sh"} {
		w, write := writer(t, `{"registerNew": false, "claimGate": {"ledger": `+strconv.Quote(ledger)+`}}`)
		if os.Symlink(w.Home, filepath.Join(w.Project, "up")) != nil || os.WriteFile(filepath.Join(w.Project, "run.sh"), []byte("ls\n"), 0o600) != nil {
			t.Fatal("cannot lay out the project")
		}
		effect := write("a.md", claimRecord).Effect
		if content, _ := os.ReadFile(filepath.Join(w.Project, lands)); effect != event.Allow || strings.Contains(string(content), "verdict") {
			t.Errorf("%s: %s, and the file holds %q", ledger, effect, content)
		}
	}
}

func TestHardLinksAndNetworkPathsAreAliases(t *testing.T) {
	w, write := writer(t, `{"registerNew": false}`)
	if err := os.WriteFile(filepath.Join(w.Home, "a"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(filepath.Join(w.Home, "a"), filepath.Join(w.Project, "a")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"a", "//server/share/a"} {
		if findings := write(path, "x").Findings; len(findings) != 1 || findings[0].Rule != "artifact.alias" {
			t.Errorf("%s: got %v", path, findings)
		}
	}
}
