package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/evidence/postgres"
)

const pipelinePolicy = `{"version": 2, "actions": [
	{"id": "first", "command": "first", "files": [{"path": "mid", "role": "output"}], ` + freeAction + `},
	{"id": "second", "command": "second", "files": [{"path": "mid", "role": "input", "from": "first"}, {"path": "out", "role": "output"}], ` + freeAction + `}]}`

const freeAction = `"rulings": [], "assertions": [], "estimates": {"wallSeconds": 0, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}`

// runAt plays a call that is let through and writes a file.
func runAt(t *testing.T, e *engine.Engine, at time.Time, session, project, command, output string) {
	t.Helper()
	call := shellCall(session, project, command)
	call.Time = at
	wantDecision(t, e.Decide(t.Context(), call), "allow")
	check(t, os.MkdirAll(filepath.Dir(filepath.Join(project, output)), 0o700))
	check(t, os.WriteFile(filepath.Join(project, output), []byte(command), 0o600))
	call.Event, call.Result, call.Time = engine.ToolAfter, &engine.Result{OK: new(true)}, at.Add(time.Second)
	wantDecision(t, e.Decide(t.Context(), call), "allow")
}

func TestReceiptsOutliveRetentionUntilTheyAreNamed(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		project, e := newProject(t, pipelinePolicy), at.engine(t, "")
		old := time.Now().AddDate(-1, 0, 0)
		for i, step := range [][3]string{
			{"plain", "ls", "a"}, {"work", "ls", "a"}, {"work", "ls", "a"}, {"work", "first", "mid/part"}, {"work", "ls", "a"}, {"work", "second", "out"},
		} {
			runAt(t, e, old.Add(time.Duration(i)*time.Minute), step[0], project, step[1], step[2])
		}
		checkpoint := filepath.Join(t.TempDir(), "checkpoint")
		check(t, os.WriteFile(checkpoint, []byte(at.run(t, project, "audit", "checkpoint")), 0o600))
		for _, step := range [][2]string{
			{"audit prune", "Removed 6 rows, 1 whole session"},
			{"audit prune", "Removed 0 rows"},
			{"provenance out", "Run 2 of 2"},
			{"audit prune --receipts second", "Kept 1"},
			{"audit prune --receipts mid", "Removed 1 receipt"},
			{"audit prune", "Removed"},
			{"provenance out", "no longer in the ledger"},
			{"actions first", "1 ready"},
			{"audit prune --receipts all", "Removed 1 receipt"},
		} {
			if output := at.run(t, project, strings.Fields(step[0])...); !strings.Contains(output, step[1]) {
				t.Fatalf("%s does not say %q:\n%s", step[0], step[1], output)
			}
			at.run(t, project, "audit", "verify", "--checkpoint", checkpoint)
		}
	})
}

func TestTheNodesOfAClusterShareReceipts(t *testing.T) {
	at, project := postgresSite(t), newProject(t, pipelinePolicy)
	on := func(machine string) *engine.Engine {
		opened, err := postgres.Open(t.Context(), at.url, machine)
		check(t, err)
		t.Cleanup(func() { _ = opened.Close() })
		e, err := engine.Open(t.Context(), engine.Options{Store: opened})
		check(t, err)
		return e
	}
	runAt(t, on("node7/home"), time.Now(), "job", project, "first", "mid")
	wantDecision(t, on("login/elsewhere").Decide(t.Context(), shellCall("theirs", project, "second")), "deny action.stale")
	wantDecision(t, on("login/home").Decide(t.Context(), shellCall("ours", project, "second")), "allow")
}
