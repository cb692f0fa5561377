package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Pooled starts a PgBouncer in transaction mode, and gives the URL that leads through it to the same database as url.
// All its clients share the given number of connections. Without PgBouncer the test is skipped, as by Shared.
func (s *Server) Pooled(t testing.TB, url string, connections int) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("SKILLGATE_TEST_POSTGRES") == "" {
		t.Skip("PgBouncer is not installed")
	}
	port, portErr := freePort()
	user, _, _ := strings.Cut(strings.TrimPrefix(url, "postgres://"), ":")
	name := filepath.Join(s.dir, fmt.Sprint("pooler", port))
	settings := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s.users
logfile = %[3]s.log
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
`, s.port, port, name, connections)
	err = errors.Join(err, portErr,
		os.WriteFile(name+".ini", []byte(settings), 0o644), os.WriteFile(name+".users", fmt.Appendf(nil, "%q %q\n", user, Password), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	process := exec.Command(program, name+".ini")
	process.Dir, process.SysProcAttr = s.dir, unprivileged()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	pooled := strings.Replace(url, fmt.Sprintf(":%d/", s.port), fmt.Sprintf(":%d/", port), 1)
	for giveUp := time.Now().Add(time.Minute); Exec(pooled, "SELECT 1") != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			logged, _ := os.ReadFile(name + ".log")
			t.Fatalf("pgbouncer did not start:\n%s", logged)
		}
	}
	return pooled
}
