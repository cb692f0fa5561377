//go:build unix

package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

// interrupter is a user who presses Ctrl-C at the first words.
type interrupter struct {
	heard     strings.Builder
	interrupt func()
}

func (i *interrupter) Write(p []byte) (int, error) {
	defer i.interrupt()
	return i.heard.Write(p)
}

func TestAFileThatKeepsACommandWaitingIsNamed(t *testing.T) {
	pinned := `{"version": 1, "actions": [{"command": "sh job.sh", "rulings": [], "assertions": [],
		"estimates": {"wallSeconds": 1, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0},
		"files": [{"path": "in.bin", "role": "input", "sha256": "` + strings.Repeat("0", 64) + `"}]}]}`
	bound := `{"version": 2, "rules": [{"id": "a", "when": {"command": ["deploy"]}, "require": [{"passed": "make", "unchanged": ["**"]}]}]}`
	for name, c := range map[string]struct{ command, policy, cure string }{
		"check on a pin":   {"check", pinned, "Ctrl-C"},
		"actions on a pin": {"actions", pinned, "Ctrl-C"},
		"check on a tree":  {"check", bound, ".gitignore"},
		"status on a tree": {"status", bound, ".gitignore"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("HOME", t.TempDir())
			t.Setenv("SKILLGATE_HOME", t.TempDir())
			// With this much time the file is not refused at once.
			t.Setenv("SKILLGATE_DEADLINE_MS", "600000")
			if err := errors.Join(os.WriteFile("p.json", []byte(c.policy), 0o600), os.WriteFile("in.bin", nil, 0o600), os.Truncate("in.bin", 200<<30)); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			user, app := &interrupter{interrupt: cancel}, newApp()
			app.Writer, app.ErrWriter = io.Discard, user
			_ = app.RunContext(ctx, []string{"skillgate", c.command, "--policy", "p.json"}) // It is interrupted.
			if heard := user.heard.String(); !strings.Contains(heard, "in.bin (200 GiB)") || !strings.Contains(heard, c.cure) {
				t.Errorf("the user heard %q", heard)
			}
		})
	}
}
