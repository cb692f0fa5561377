package conformance

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/evidence/postgres"
	"github.com/skillgate-dev/skillgate/internal/cli"
	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// asCommand makes the test binary act as skillgate.
const asCommand = "CONFORMANCE_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(cli.Main(append([]string{"skillgate"}, os.Args[1:]...)))
	}
	defer pgtest.StopShared()
	m.Run()
}

// site is a place for a store, as one machine sees it.
type site struct {
	// url is empty for SQLite.
	url  string
	home string
}

var backends = []struct {
	name    string
	newSite func(testing.TB) site
}{
	{"sqlite", func(t testing.TB) site { return site{home: t.TempDir()} }},
	{"postgres", postgresSite},
}

func postgresSite(t testing.TB) site { return site{pgtest.Shared(t).NewStore(t), t.TempDir()} }

func onEachBackend(t *testing.T, test func(*testing.T, site)) {
	for _, backend := range backends {
		t.Run(backend.name, func(t *testing.T) { test(t, backend.newSite(t)) })
	}
}

// neighbour is another machine of a fleet. On SQLite, which has no fleet, it is the same one.
func (s site) neighbour(t testing.TB) site {
	if s.url != "" {
		s.home = t.TempDir()
	}
	return s
}

func (s site) tryOpen(ctx context.Context) (*store.Store, error) {
	if s.url == "" {
		return store.OpenSQLite(ctx, s.home)
	}
	machine, err := store.MachineName(s.home)
	if err != nil {
		return nil, err
	}
	opened, err := postgres.Open(ctx, s.url, machine)
	return (*store.Store)(opened), err
}

func (s site) open(t testing.TB) *store.Store {
	t.Helper()
	opened, err := s.tryOpen(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	return opened
}

// database goes round the store.
func (s site) database(t testing.TB) *sql.DB {
	t.Helper()
	driver, address := "pgx", s.url
	if s.url == "" {
		driver, address = "sqlite", filepath.Join(s.home, store.FileName)
	}
	db, err := sql.Open(driver, address)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// exec runs the statements in the site's dialect.
func (s site) exec(t testing.TB, onSQLite, onPostgres string) {
	t.Helper()
	if s.url == "" {
		onPostgres = onSQLite
	}
	_, err := s.database(t).Exec(onPostgres)
	check(t, err)
}

func (s site) engine(t testing.TB, policy string) *engine.Engine {
	t.Helper()
	options := engine.Options{Store: (*evidence.Store)(s.open(t))}
	if policy != "" {
		options.Project = fstest.MapFS{"policy.json": {Data: []byte(policy)}}
	}
	e, err := engine.Open(t.Context(), options)
	check(t, err)
	return e
}

// command is skillgate, run in dir on the site's machine.
func (s site) command(t testing.TB, dir string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	command := exec.CommandContext(t.Context(), self, args...)
	command.Dir = dir
	command.Env = []string{
		asCommand + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "SKILLGATE_HOME=" + s.home, "SKILLGATE_STORE=" + s.url, "SKILLGATE_DEADLINE_MS=120000",
	}
	return command
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRow(session string) *store.Row {
	return &store.Row{ID: rand.Text(), Session: session, Time: 1_800_000_000_000, Project: "/project", Event: "tool.before", Effect: "allow", Body: []byte(`{}`)}
}

func set(session, name, body string) store.Change {
	return store.Change{Address: store.Address{Session: session, Name: name}, Body: []byte(body)}
}

func commit(t testing.TB, s *store.Store, session string, changes ...store.Change) {
	t.Helper()
	check(t, s.Commit(t.Context(), store.Commit{Row: newRow(session), Version: store.AnyVersion, Changes: changes}))
}

func wantDocument(t testing.TB, s *store.Store, session, name, want string) {
	t.Helper()
	body, err := s.Document(t.Context(), store.Address{Session: session, Name: name})
	check(t, err)
	if string(body) != want {
		t.Errorf("document %q of session %q is %q, want %q", name, session, body, want)
	}
}

// intactRows verifies every chain, and counts the rows.
func intactRows(t testing.TB, s *store.Store) int {
	t.Helper()
	verdict, err := ledger.Verify(t.Context(), s)
	check(t, err)
	if !verdict.Intact {
		t.Fatal(verdict.First)
	}
	return int(verdict.Rows)
}

func shellCall(session, dir, command string) engine.Event {
	return engine.Event{Event: "tool.before", Session: session, Cwd: dir, Call: rand.Text(), Tool: &engine.Tool{Kind: "shell", Command: command}}
}

func atMost(count int) string {
	return fmt.Sprintf(`{"version": 1, "rules": [{"id": "few", "when": {"command": ["git push"]}, "require": [{"atMost": %d}]}]}`, count)
}

func newProject(t testing.TB, policy string) string {
	t.Helper()
	dir := t.TempDir()
	writePolicy(t, dir, policy)
	return dir
}

func writePolicy(t testing.TB, project, policy string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Join(project, ".skillgate"), 0o755))
	check(t, os.WriteFile(filepath.Join(project, ".skillgate", "policy.json"), []byte(policy), 0o644))
}

func encode(value any) string {
	encoded, _ := json.Marshal(value) // Events and decisions always encode.
	return string(encoded) + "\n"
}

// summary is a decision's effect and rules, such as "deny rule.few".
func summary(decision engine.Decision) string {
	text := string(decision.Effect)
	for _, finding := range decision.Findings {
		text += " " + finding.Rule
	}
	return text
}

func wantDecision(t testing.TB, decision engine.Decision, want string) {
	t.Helper()
	if summary(decision) != want {
		t.Fatalf("want %s, got %s", want, encode(decision))
	}
}
