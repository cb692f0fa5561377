// Package pgtest runs a PostgreSQL server of a test's own, in a temporary folder and on a free loopback port.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is that of every user of the server.
const Password = "test-only-password"

// Server is a PostgreSQL cluster.
type Server struct {
	bin, dir string
	port     int
	process  *exec.Cmd
	exited   chan error
	stores   atomic.Int64
}

var shared struct {
	once   sync.Once
	server *Server
	err    error
}

// Shared gives the package's server, started at the first call. TestMain must call StopShared.
// Without PostgreSQL the test is skipped, or fails if SKILLGATE_TEST_POSTGRES is set.
func Shared(t testing.TB) *Server {
	t.Helper()
	bin := findPrograms()
	if bin == "" && os.Getenv("SKILLGATE_TEST_POSTGRES") == "" {
		t.Skip("PostgreSQL is not installed")
	}
	shared.once.Do(func() {
		shared.server = &Server{bin: bin}
		shared.err = shared.server.create("initdb", "-D", "data", "-U", "skillgate", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--locale", "C", "--no-sync")
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server
}

// StopShared stops the shared server, if it was started, and removes its files.
func StopShared() {
	if shared.server != nil {
		shared.server.remove()
	}
}

func (s *Server) remove() {
	_ = s.Crash() // It may not have got as far as starting.
	_ = os.RemoveAll(s.dir)
}

func findPrograms() string {
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		return filepath.Dir(debian[len(debian)-1])
	}
	if onPath, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(onPath)
	}
	return ""
}

// create starts the server on the folder "data", which the program makes.
func (s *Server) create(program string, args ...string) (err error) {
	if s.bin == "" {
		return errors.New("PostgreSQL is not installed")
	}
	s.dir, err = os.MkdirTemp("", "skillgate-postgres")
	if err != nil {
		return err
	}
	if err := errors.Join(handOver(s.dir), os.WriteFile(filepath.Join(s.dir, "password"), []byte(Password), 0o644)); err != nil {
		return err
	}
	if err := s.run(program, args...); err != nil {
		return err
	}
	// The port is picked last, so that another test has no time to take it.
	s.port, err = freePort()
	if err != nil {
		return err
	}
	return s.Start()
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.bin, program), args...)
	command.Dir, command.Env, command.SysProcAttr = s.dir, []string{"LC_ALL=C"}, unprivileged()
	return command
}

func (s *Server) run(program string, args ...string) error {
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// Start starts the server and waits until it takes connections.
func (s *Server) Start() error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "")
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- process.Wait() }()
	s.process, s.exited = process, exited
	for giveUp := time.After(2 * time.Minute); Exec(s.url("postgres"), "SELECT 1") != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case err = <-exited:
			s.process = nil
		case <-giveUp:
			err = context.DeadlineExceeded
		}
		logged, _ := os.ReadFile(log.Name())
		return fmt.Errorf("postgres did not start: %w\n%s", err, logged)
	}
	return nil
}

// Crash stops the server without a checkpoint or a flush, so that the next Start has to recover.
func (s *Server) Crash() error {
	if s.process == nil {
		return nil
	}
	if err := s.run("pg_ctl", "stop", "-D", "data", "-m", "immediate", "--no-wait"); err != nil {
		return err
	}
	s.process = nil
	return <-s.exited
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://skillgate:%s@127.0.0.1:%d/%s?sslmode=disable", Password, s.port, database)
}

// NewStore gives the URL of an empty place for a store. It is a schema, which is quicker to make than a database.
func (s *Server) NewStore(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("store", s.stores.Add(1))
	if err := Exec(s.url("postgres"), "CREATE SCHEMA "+name); err != nil {
		t.Fatal(err)
	}
	return s.url("postgres") + "&search_path=" + name
}

// NewDatabase gives the URL of an empty database.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("database", s.stores.Add(1))
	if err := Exec(s.url("postgres"), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return s.url(name)
}

// As gives the URL by which another role reaches the same database, and gives that role the password.
func As(t testing.TB, url, role string) string {
	t.Helper()
	if err := Exec(url, fmt.Sprintf(`ALTER ROLE %q PASSWORD '%s'`, role, Password)); err != nil {
		t.Fatal(err)
	}
	return strings.Replace(url, "//skillgate:", "//"+role+":", 1)
}

// Restored backs a store up with pg_dump, and gives the URL of its copy in a new database.
func (s *Server) Restored(t testing.TB, store string) string {
	t.Helper()
	_, name, _ := strings.Cut(store, "&search_path=")
	err := errors.Join(s.run("pg_dump", "--schema", name, "--format", "custom", "--file", name+".dump", s.url("postgres")),
		Exec(s.url("postgres"), "CREATE DATABASE "+name), s.run("pg_restore", "--dbname", s.url(name), name+".dump"))
	if err != nil {
		t.Fatal(err)
	}
	return s.url(name) + "&search_path=" + name
}

// Standby gives the URL of the same place on a new standby server, which has all that was committed before the call.
func (s *Server) Standby(t testing.TB, url string) string {
	t.Helper()
	standby := &Server{bin: s.bin}
	t.Cleanup(standby.remove)
	err := standby.create("pg_basebackup", "-D", "data", "--dbname", s.url("postgres"), "--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Replace(url, fmt.Sprint(":", s.port, "/"), fmt.Sprint(":", standby.port, "/"), 1)
}

// Exec runs statements on a connection of their own.
func Exec(url, statements string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return errors.Join(err, conn.Close(ctx))
}
