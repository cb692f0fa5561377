package conformance

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/engine"
	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
	"github.com/skillgate-dev/skillgate/internal/model/policy"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/fleet"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// team has a copy, and the URLs of its three roles.
type team struct {
	*testing.T
	admin, sender, reader string
	project               string
	db                    *sql.DB
}

func newTeam(t *testing.T) team {
	admin := pgtest.Shared(t).NewDatabase(t)
	team := team{T: t, admin: admin, project: newProject(t, atMost(1)), db: site{url: admin}.database(t)}
	team.run(site{home: t.TempDir()}, 0, "audit", "setup", "--copy", admin)
	team.sender, team.reader = pgtest.As(t, admin, "skillgate_sender"), pgtest.As(t, admin, "skillgate_reader")
	return team
}

// newMachine has a user layer that ships to the copy, with the password where PostgreSQL's clients keep it.
func (t team) newMachine() site {
	m := site{home: t.TempDir()}
	layer := filepath.Join(m.home, ".config", "skillgate")
	check(t, os.MkdirAll(layer, 0o700))
	check(t, os.WriteFile(filepath.Join(layer, "policy.json"), []byte(t.shipping(m)), 0o600))
	return m
}

func (t team) shipping(m site) string {
	passwords := filepath.Join(m.home, "pgpass")
	check(t, os.WriteFile(passwords, []byte("*:*:*:*:"+pgtest.Password+"\n"), 0o600))
	return fmt.Sprintf(`{"version": 2, "ship": {"to": %q, "every": "100ms"}}`, strings.Replace(t.sender, ":"+pgtest.Password, "", 1)+"&passfile="+passwords)
}

func (t team) run(m site, wantStatus int, args ...string) string {
	t.Helper()
	command := m.command(t, t.project, args...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("skillgate %q: %v\n%s", args, err, output)
	}
	return string(output)
}

func (t team) want(output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(output) {
			t.Errorf("no %s in:\n%s", pattern, output)
		}
	}
}

// await returns when a query gives true.
func (t team) await(query string) {
	t.Helper()
	for giveUp, holds := time.Now().Add(2*time.Minute), false; !holds; time.Sleep(20 * time.Millisecond) {
		if err := t.db.QueryRow(query).Scan(&holds); time.Now().After(giveUp) {
			t.Fatalf("%s never held (%v)", query, err)
		}
	}
}

// stallShipment starts one, and returns when the server is in the middle of its second batch.
func (t team) stallShipment(m site) (kill, resume func()) {
	_, err := t.db.Exec(`CREATE OR REPLACE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
		CREATE OR REPLACE TRIGGER stall BEFORE INSERT ON skillgate_copy.rows FOR EACH ROW WHEN (NEW.seq = ` + fmt.Sprint(store.PageRows+10) + `) EXECUTE FUNCTION stall()`)
	check(t, err)
	lock, err := t.db.Begin()
	check(t, err)
	_, err = lock.Exec(`SELECT pg_advisory_xact_lock(1)`)
	check(t, err)
	shipment := m.command(t, t.project, "audit", "ship")
	check(t, shipment.Start())
	t.await(`SELECT count(*) = 1 FROM pg_locks WHERE NOT granted`)
	kill = func() {
		check(t, shipment.Process.Kill())
		_ = shipment.Wait()
	}
	return kill, func() { _ = lock.Rollback() }
}

func hashesIn(t *testing.T, s *store.Store) (hashes []string) {
	check(t, s.Walk(t.Context(), store.Filter{}, func(row *store.Row) error {
		hashes = append(hashes, row.ComputeHash())
		return nil
	}))
	return hashes
}

func TestThreeMachinesShipThroughAnOutageAndAKill(t *testing.T) {
	server, team := pgtest.Shared(t), newTeam(t)
	released, killed, crashed := team.newMachine(), team.newMachine(), team.newMachine()
	machines := []site{released, killed, crashed}
	check(t, os.CopyFS(released.home, os.DirFS("../../../testdata/compat/store-v1")))
	var denied engine.Decision
	for _, m := range machines {
		e := m.engine(t, atMost(1))
		for range store.PageRows + 20 {
			e.Decide(t.Context(), shellCall("same", team.project, "ls"))
		}
		wantDecision(t, e.Decide(t.Context(), shellCall("same", team.project, "git push")), "allow")
		denied = e.Decide(t.Context(), shellCall("same", team.project, "git push"))
	}
	team.want(team.run(released, 0, "audit", "ship"), `^Shipped 229 new rows to postgres://skillgate_sender@`)

	// The server commits this batch, and its sender never hears so.
	kill, resume := team.stallShipment(killed)
	kill()
	resume()
	team.await(`SELECT count(*) = 229 + 222 FROM skillgate_copy.rows`)
	// This one is lost with the server.
	kill, resume = team.stallShipment(crashed)
	check(t, server.Crash())
	kill()
	resume()
	for _, m := range machines {
		team.run(m, 0, "waive", "few", "--for", "1h")
		wantDecision(t, m.engine(t, "").Decide(t.Context(), shellCall("outage", team.project, "ls")), "allow")
	}
	team.want(team.run(crashed, 1, "audit", "ship"), "the database is away: the rows stay on this machine")
	team.want(team.run(crashed, 1, "doctor"), "^Shipping: 24 rows waiting", "The last shipment of the ledger failed")
	team.run(killed, 0, "off")
	team.want(team.run(crashed, 0, "audit", "prune", "--before", "0s"), "still to ship")
	check(t, server.Start())

	team.want(team.run(released, 0, "audit", "ship"), "Shipped 2 new rows")
	team.want(team.run(killed, 0, "audit", "ship"), "Shipped 3 new rows")
	team.want(team.run(crashed, 0, "audit", "ship"), "Shipped 25 new rows")
	shipped, err := fleet.Open(t.Context(), team.reader)
	check(t, err)
	defer shipped.Close()
	const total = 231 + 225 + 225
	hashes := hashesIn(t, shipped.Store)
	for _, m := range machines {
		if slices.ContainsFunc(hashesIn(t, m.open(t)), func(hash string) bool { return !slices.Contains(hashes, hash) }) {
			t.Error("a row is missing from the copy")
		}
	}
	if slices.Sort(hashes); len(hashes) != total || len(slices.Compact(hashes)) != total {
		t.Errorf("the copy has %d rows, want %d different ones", len(hashes), total)
	}

	analyst := site{home: t.TempDir()}
	read := func(args ...string) string { return team.run(analyst, 0, append(args, "--copy", team.reader)...) }
	author := ledger.ThisProcess()
	team.want(read("audit", "verify"), fmt.Sprintf("intact: %d rows in 11 sessions", total))
	team.want(read("log", "--session", "kept"), `mjve7pc0rov2lzjlqa .* deny .*/[0-9a-f]{12}  shell git push`)
	team.want(read("log", "--session", "same", "--effect", "deny", "--machine", author.Machine),
		regexp.QuoteMeta(author.User+"@"+author.Machine), `see them with --session "same@\d+"`)
	team.want(read("explain", denied.ID), `rule\.few`, `policy\.json:1`)
	team.want(read("replay", "--json"), `"decisions":680,"changed":0,"unknown":0,`)
	team.want(read("audit", "export", "--rule", "few", "--since", "1d"), `"session":"same".*"version":"`+regexp.QuoteMeta(author.Version)+`"\}\}$`)
	team.want(read("audit", "metrics"),
		`^skillgate_fleet_decisions\{effect="deny"\} 3$`, `^skillgate_fleet_findings\{effect="deny",rule="rule.few"\} 3$`,
		`^skillgate_fleet_waivers_in_force\{rule="rule.few"\} 3$`, `^skillgate_fleet_switches\{scope="machine",to="off"\} 1$`,
		`^skillgate_fleet_machines\{.*\} 3$`, `^skillgate_fleet_last_contact_timestamp_seconds\{`)
	team.browse(analyst, denied.ID)

	team.want(team.run(analyst, 0, "audit", "prune", "--copy", team.admin, "--before", "2026-01-02"), "Removed 7 rows, 1 whole session")
	team.want(read("audit", "verify"), "intact", "were pruned")
	_, err = team.db.Exec(`UPDATE skillgate_copy.rows SET effect = 'allow' WHERE id = $1`, denied.ID)
	check(t, err)
	team.want(team.run(analyst, 2, "audit", "verify", "--copy", team.reader), denied.ID+`\) was edited`)
}

func TestRowsOfANewerReleaseDoNotEndTheReplayOfTheOthers(t *testing.T) {
	team := newTeam(t)
	m := team.newMachine()
	s, e := m.open(t), m.engine(t, atMost(1))
	ordinary, err := s.Row(t.Context(), e.Decide(t.Context(), shellCall("s", team.project, "git push")).ID)
	check(t, err)
	recorded, err := ledger.Decode(ordinary)
	check(t, err)
	layer := policy.Source{policy.FileName: []byte(`{"version": 99}`)}.Encode()
	withNewerLayer, ofNewerForm := newRow("newer"), newRow("newer")
	withNewerLayer.Body = []byte(strings.ReplaceAll(string(ordinary.Body), recorded.Input.Layers[0].Digest, store.Digest(layer)))
	ofNewerForm.Body = []byte(`{"input": {"tool": ["of another form"]}}`)
	for _, row := range []*store.Row{withNewerLayer, ofNewerForm} {
		check(t, s.Commit(t.Context(), store.Commit{Row: row, Version: store.AnyVersion, Blobs: []store.Blob{{Kind: "layer", Content: layer}}}))
	}
	wantDecision(t, e.Decide(t.Context(), shellCall("s", team.project, "git push")), "deny rule.few")
	team.run(m, 0, "audit", "ship")
	team.want(team.run(m, 0, "replay", "--json", "--copy", team.reader), `"decisions":4,"changed":0,"unknown":2,`, "replay with the release that wrote the row")
}

// browse asks the page's server for what the page shows of a decision.
func (t team) browse(m site, decision string) {
	page := m.command(t, t.project, "ui", "--json", "--copy", t.reader)
	printed, err := page.StdoutPipe()
	check(t, err)
	check(t, page.Start())
	defer func() {
		_ = page.Process.Kill()
		_ = page.Wait()
	}()
	var address struct{ URL string }
	check(t, json.NewDecoder(printed).Decode(&address))
	get := func(path string) string {
		reply, err := http.Get(address.URL + "api/" + path)
		check(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		if err != nil || reply.StatusCode != http.StatusOK {
			t.Fatalf("%s: %v, %s", path, err, body)
		}
		return string(body)
	}
	var shown struct{ Session string }
	check(t, json.Unmarshal([]byte(get("decision?id="+decision)), &shown))
	t.want(get("sessions"), `"session":"`+shown.Session+`"`)
	t.want(get("timeline?session="+url.QueryEscape(shown.Session)), decision)
	t.want(get("denials"), decision)
	t.want(get("decisions?q=git+push&effect=deny"), decision)
	t.want(get("choices"), "rule.few")
	get("receipts")
	get("pulse")
}

// switchOffWithoutAStore leaves a row that waits in a file.
func (t team) switchOffWithoutAStore(m site) {
	t.want(t.run(site{url: "none", home: m.home}, 0, "off"), "not on the record until the store works")
}

func TestARowThatTheStoreCouldNotTakeIsShippedWithoutAnotherPrompt(t *testing.T) {
	team := newTeam(t)
	m := team.newMachine()
	team.switchOffWithoutAStore(m)
	team.want(team.run(m, 0, "audit", "ship"), "Shipped 1 new row")
}

func TestTheResidentEngineShipsWhenTheUsersLayerSaysSo(t *testing.T) {
	server, team := pgtest.Shared(t), newTeam(t)
	m, untold := team.newMachine(), site{home: t.TempDir()}
	serve := func(m site) (stop func()) {
		resident := m.command(t, team.project, "serve")
		resident.Env = append(resident.Env, "PGPASSWORD=of-another-database", "PGOPTIONS=-c default_transaction_read_only=on")
		printed, err := resident.StdoutPipe()
		check(t, err)
		check(t, resident.Start())
		_, err = bufio.NewReader(printed).ReadString('\n')
		check(t, err)
		return func() {
			check(t, resident.Process.Signal(os.Interrupt))
			check(t, resident.Wait())
		}
	}
	decide := func(m site) {
		command := m.command(t, team.project, "decide")
		command.Stdin = strings.NewReader(encode(shellCall("s", team.project, "ls")))
		check(t, command.Run())
	}
	writePolicy(t, team.project, team.shipping(untold))
	stop := serve(untold)
	decide(untold)
	stop()
	team.want(team.run(untold, 1, "audit", "ship"), "neither the system layer nor the user's")
	team.want(team.run(untold, 0, "check"), "a project's policy cannot send the ledger anywhere")

	decide(m)
	stop = serve(m)
	team.await(`SELECT count(*) = 1 FROM skillgate_copy.rows`)
	check(t, server.Crash())
	decide(m)
	check(t, server.Start())
	team.await(`SELECT count(*) = 2 FROM skillgate_copy.rows`)
	team.switchOffWithoutAStore(m)
	decide(m)
	stop()
	team.await(`SELECT count(*) = 4 AND count(*) FILTER (WHERE gates_off) = 1 AND (SELECT count(*) FROM skillgate_copy.senders) = 1 FROM skillgate_copy.rows`)
}
