package compat

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

const storedPolicy = `{"version": 1, "rules": [
	{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make check"}]},
	{"id": "skilled", "when": {"command": ["psql"]}, "require": [{"skill": "db"}]},
	{"id": "once", "when": {"command": ["deploy"]}, "require": [{"atMost": 1}]}]}`

// session sends calls to an engine on the store in dir, always at the same moment and in the same place.
type session struct {
	t      *testing.T
	engine *engine.Engine
	store  *evidence.Store
}

func openSession(t *testing.T, dir, policy string) session {
	s, err := evidence.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	e, err := engine.Open(t.Context(), engine.Options{
		Project: fstest.MapFS{"policy.json": {Data: []byte(policy)}}, Store: s,
		Clock: func() time.Time { return time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return session{t, e, s}
}

func (s session) call(tool engine.Tool) engine.Decision {
	event := engine.Event{Event: engine.ToolBefore, Session: "kept", Cwd: "/home/user/project", Tool: &tool}
	decision := s.engine.Decide(s.t.Context(), event)
	if !decision.Effect.Stops() {
		event.Event, event.Result = engine.ToolAfter, &engine.Result{OK: new(true)}
		s.engine.Decide(s.t.Context(), event)
	}
	return decision
}

func shell(command string) engine.Tool { return engine.Tool{Kind: engine.KindShell, Command: command} }

func TestEveryFormatVersionOpens(t *testing.T) {
	if current := fmt.Sprintf("%sstore-v%d", snapshots, store.FormatVersion); *update {
		if _, err := os.Stat(current); err != nil {
			s := openSession(t, current, storedPolicy)
			for _, tool := range []engine.Tool{shell("git push"), shell("make check"), {Kind: engine.KindSkill, Skill: "db"}, shell("deploy")} {
				s.call(tool)
			}
			_ = s.store.Close()
		}
	}
	for version := 1; version <= store.FormatVersion; version++ {
		dir := filepath.Join(t.TempDir(), "state")
		if err := os.CopyFS(dir, os.DirFS(fmt.Sprintf("%sstore-v%d", snapshots, version))); err != nil {
			t.Fatal(err)
		}
		// With the policy broken, the last good one must come from the store too.
		s := openSession(t, dir, "{")
		for command, want := range map[string]string{"git push": "policy.stale", "psql": "policy.stale", "deploy": "rule.once policy.stale"} {
			var rules []string
			for _, finding := range s.call(shell(command)).Findings {
				rules = append(rules, finding.Rule)
			}
			if got := strings.Join(rules, " "); got != want {
				t.Errorf("version %d, %s: got %s, want %s", version, command, got, want)
			}
		}
		if verdict, err := ledger.Verify(t.Context(), (*store.Store)(s.store)); err != nil || !verdict.Intact {
			t.Errorf("version %d does not verify: %+v, %v", version, verdict, err)
		}
	}
}

// The release wrote this store and its checkpoint. Its rows stay as they are, and new ones join their chain.
func TestTheReleasedCheckpointHoldsAfterTheMigration(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	if err := os.CopyFS(dir, os.DirFS(snapshots+"store-v1")); err != nil {
		t.Fatal(err)
	}
	checkpoint, err := os.ReadFile(snapshots + "store-v1.checkpoint")
	if err != nil {
		t.Fatal(err)
	}
	s := openSession(t, dir, storedPolicy)
	s.call(shell("ls"))
	migrated := (*store.Store)(s.store)
	verdict, err := ledger.Verify(t.Context(), migrated)
	if err == nil {
		err = verdict.Compare(t.Context(), migrated, bytes.NewReader(checkpoint), 0)
	}
	if err != nil || !verdict.Intact {
		t.Errorf("%+v, %v", verdict, err)
	}
	rows, err := migrated.Oldest(t.Context(), store.Filter{Project: "/home/user/project", Since: 1, Mentions: `"command":`}, 100)
	if err != nil || len(rows) != 7 {
		t.Errorf("%d shell decisions are found, of five old ones and two new: %v", len(rows), err)
	}
}
