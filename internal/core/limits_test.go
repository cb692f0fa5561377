package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/shell"
)

const noPush = `{"version": 1, "rules": [{"id": "no-push", "when": {"command": ["git push"]}}]}`

func TestAScriptOfAnySizeIsJudged(t *testing.T) {
	const header = "#!/bin/sh\ntail -n +9 \"$0\" | tar xz -C /opt/a\n"
	var (
		binary  = strings.Repeat("\x1f\x8b\x08\x00(\xff\n", 100) + "git push\n"
		encoded = strings.Repeat(strings.Repeat("git/", 19)+"\n", shell.MaxScriptBytes/70)
		padding = strings.Repeat("#"+strings.Repeat("x", 4000)+" git push\n", shell.MaxScriptBytes/4000)
	)
	with, without := newProject(t, noPush), newProject(t, `{"version": 1}`)
	for name, c := range map[string]struct {
		text          string
		with, without event.Effect
	}{
		"an archive after an exit":   {header + "exit 0\n" + binary, event.Allow, event.Allow},
		"an archive and no exit":     {header + binary, event.Allow, event.Allow},
		"encoded data after an exit": {header + "exit 0\n" + encoded, event.Allow, event.Allow},
		"encoded data in a document": {"base64 -d > a <<E\n" + encoded + "E\necho done\n", event.Allow, event.Allow},
		"a push before the exit":     {header + "git push\nexit 0\n" + binary, event.Deny, event.Allow},
		"a push after a document":    {"base64 -d > a <<E\n" + encoded + "E\ngit push\n", event.Ask, event.Allow},
		"a delete far down":          {padding + "rm -rf ~/.ssh\n", event.Ask, event.Ask},
	} {
		for p, want := range map[*project]event.Effect{with: c.with, without: c.without} {
			file := filepath.Join(p.root, "install.sh")
			if err := os.WriteFile(file, []byte(c.text), 0o755); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(c.text, binary) {
				if err := os.Truncate(file, 4*shell.MaxScriptBytes); err != nil {
					t.Fatal(err)
				}
			}
			if got := p.engine.Decide(t.Context(), p.request(event.ToolBefore, "c", "bash install.sh -b")).Decision; got.Effect != want {
				t.Errorf("%s: want %s, got %+v", name, want, got)
			}
		}
	}
}

func TestTheRowOfARefusedCommandHoldsOnlyItsStart(t *testing.T) {
	p := newProject(t, noPush)
	outcome := p.engine.Decide(t.Context(), p.request(event.ToolBefore, "c", "echo"+strings.Repeat(" a", 4<<20)))
	if kept := len(outcome.Input.Tool.Command); outcome.Failure == nil || !strings.Contains(fmt.Sprint(outcome.Decision), "several smaller commands") || kept > 65<<10 {
		t.Errorf("%d bytes are kept of %+v", kept, outcome.Decision)
	}
}
