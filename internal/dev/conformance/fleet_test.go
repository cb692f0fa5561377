package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/facts/hashing"
	"github.com/skillgate-dev/skillgate/internal/serve/ui"
)

const testedPolicy = `{"version": 1, "rules": [
	{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "ls main.go", "unchanged": ["*.go"]}]},
	{"id": "no-deploy", "when": {"command": ["deploy"]}, "reason": "Not from here."}]}`

// run gives what a command that must succeed printed.
func (s site) run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	output, err := s.command(t, dir, args...).CombinedOutput()
	if err != nil || strings.Contains(string(output), pgtest.Password) {
		t.Fatalf("skillgate %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (s site) decide(t *testing.T, session, project, line string) (decision engine.Decision) {
	t.Helper()
	command := s.command(t, project, "decide")
	command.Stdin = strings.NewReader(encode(shellCall(session, project, line)))
	output, _ := command.Output() // A denial is a status too.
	check(t, json.Unmarshal(output, &decision))
	return decision
}

// Both machines have the project at the same path, with the same files.
func TestEvidenceAboutPathsStaysOnItsMachine(t *testing.T) {
	here := postgresSite(t)
	there, project := here.neighbour(t), newProject(t, testedPolicy)
	check(t, os.WriteFile(filepath.Join(project, "main.go"), nil, 0o644))

	here.run(t, project, "run", "--", "ls", "main.go")
	wantDecision(t, there.decide(t, "theirs", project, "git push"), "deny rule.tested")
	wantDecision(t, here.decide(t, "ours", project, "git push"), "allow")

	here.run(t, project, "waive", "rule.no-deploy", "--for", "1h")
	wantDecision(t, there.decide(t, "theirs", project, "deploy"), "deny rule.no-deploy")
	wantDecision(t, here.decide(t, "ours", project, "deploy"), "allow rule.no-deploy")

	if status := there.run(t, project, "status"); !strings.Contains(status, "Session: theirs") {
		t.Errorf("the latest session is another machine's:\n%s", status)
	}

	writePolicy(t, project, "{")
	wantDecision(t, here.decide(t, "ours later", project, "ls"), "warn policy.stale")
	wantDecision(t, here.neighbour(t).decide(t, "a third", project, "ls"), "deny policy.invalid")
}

func TestTheHashCacheStaysOnItsMachine(t *testing.T) {
	here := postgresSite(t)
	// A file that has only just been written is not cached, so this is one of the Go installation's.
	path, err := exec.LookPath("go")
	check(t, err)
	for i, at := range []site{here, here, here.neighbour(t)} {
		_, err := hashing.New(at.open(t)).File(t.Context(), path, nil)
		var entries int
		check(t, errors.Join(err, here.database(t).QueryRow(`SELECT count(*) FROM hashes`).Scan(&entries)))
		if want := 1 + i/2; entries != want {
			t.Errorf("%d cached hashes, want %d", entries, want)
		}
	}
}

func TestTheLedgerCommandsSeeEveryMachine(t *testing.T) {
	onEachBackend(t, func(t *testing.T, at site) {
		project := newProject(t, testedPolicy)
		ids := []string{at.decide(t, "ours", project, "deploy").ID, at.neighbour(t).decide(t, "theirs", project, "deploy").ID}
		auditor, desk := at.neighbour(t), t.TempDir()
		wantAll := func(output string, parts ...string) {
			t.Helper()
			for _, part := range parts {
				if !strings.Contains(output, part) {
					t.Errorf("%q is not in:\n%s", part, output)
				}
			}
		}
		wantAll(auditor.run(t, desk, "log", "--rule", "rule.no-deploy", "--since", "1h"), ids...)
		wantAll(auditor.run(t, desk, "audit", "export"), ids...)
		check(t, os.WriteFile(filepath.Join(desk, "checkpoint"), []byte(auditor.run(t, desk, "audit", "checkpoint")), 0o644))
		wantAll(auditor.run(t, desk, "audit", "verify", "--checkpoint", "checkpoint"), "intact: 2 rows in 2 sessions")
		wantAll(auditor.run(t, desk, "explain", ids[1]), "Not from here.")
		wantAll(auditor.run(t, desk, "replay"), "2 decisions: 0 changed, 0 unknown")
		wantAll(auditor.run(t, desk, "replay", "--policy", filepath.Join(newProject(t, `{"version": 1}`), ".skillgate")), ids...)
		page := ui.Handler(auditor.open(t), "token")
		for path, part := range map[string]string{
			"sessions": "theirs", "timeline?session=theirs": ids[1], "decision?id=" + ids[1]: "Not from here.", "denials": "rule.no-deploy", "receipts": "[]",
			"decisions?q=DEPLOY&effect=deny&rule=no-deploy": ids[1], "decisions?effect=control": "[]", "choices": "rule.no-deploy", "pulse": `"`,
		} {
			response := httptest.NewRecorder()
			page.ServeHTTP(response, httptest.NewRequest("GET", "http://127.0.0.1:1/token/api/"+path, nil))
			wantAll(fmt.Sprint("status ", response.Code, response.Body), "status 200", part)
		}
	})
}
