package core_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/settings"
	"github.com/skillgate-dev/skillgate/internal/core"
	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/store"
)

// BenchmarkDecide is for profiling. The figures against the targets come from internal/dev/benchmark.
func BenchmarkDecide(b *testing.B) {
	const policy = `{"version": 1, "rules": [{"id": "tested", "when": {"command": ["git push"], "finish": ["**/*.go"]},
		"require": [{"passed": "go test ./...", "unchanged": ["**/*.go"]}]}]}`
	for _, command := range []string{"git status", "cat main.go", "touch new.go", "git push"} {
		b.Run(command, func(b *testing.B) {
			root := b.TempDir()
			_ = os.Mkdir(filepath.Join(root, ".skillgate"), 0o700)
			for name, content := range map[string]string{".skillgate/policy.json": policy, "main.go": "package main\n"} {
				if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
					b.Fatal(err)
				}
			}
			variables := settings.Variables{"HOME": b.TempDir()}
			s, err := store.OpenSQLite(b.Context(), variables.StateDir())
			if err != nil {
				b.Fatal(err)
			}
			defer s.Close()
			engine, _ := core.New(s, time.Now)
			core.Warm()
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				e := event.Event{Event: event.ToolBefore, Session: "s", Cwd: root, Call: strconv.Itoa(i), Tool: &event.Tool{Kind: event.KindShell, Name: "Bash", Command: command}}
				if outcome := engine.Decide(b.Context(), core.Request{Event: e, Environment: core.Environment{Variables: variables}}); outcome.Failure != nil {
					b.Fatal(outcome.Failure)
				}
			}
		})
	}
}
