package postgres

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/dev/pgtest"
)

func TestMain(m *testing.M) {
	defer pgtest.StopShared()
	m.Run()
}

func TestTheEngineDoesNotLinkTheDriver(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", "../../engine/...", "..").Output()
	if err != nil || !strings.Contains(string(imports), "modernc.org/sqlite") || strings.Contains(string(imports), "jackc") {
		t.Errorf("%v\n%s", err, imports)
	}
}

func TestOpenNamesTheCauseButNotThePassword(t *testing.T) {
	server := pgtest.Shared(t)
	good, occupied := server.NewStore(t), server.NewStore(t)
	if err := pgtest.Exec(occupied, `CREATE TABLE sessions (theirs TEXT)`); err != nil {
		t.Fatal(err)
	}
	// This one takes connections and never answers.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	for address, want := range map[string]string{
		strings.Replace(good, pgtest.Password, pgtest.Password+"2", 1): "check the user and the password",
		strings.Replace(good, "/postgres?", "/absent?", 1):             "create that database",
		good + "&default_transaction_read_only=on":                     "primary server",
		occupied: "a schema of its own",
		fmt.Sprintf("postgres://u:%s@%s/d?connect_timeout=1", pgtest.Password, silent.Addr()): "the database is away",
	} {
		_, err := Open(t.Context(), address, "machine")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), pgtest.Password) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
	if _, err := Open(t.Context(), good, ""); err == nil {
		t.Error("it opened without a machine's name")
	}
}
