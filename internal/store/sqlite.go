package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// FileName is the SQLite store's name in the state folder.
const FileName = "skillgate.db"

// lockPatience bounds the wait for another process's lock when the caller has no earlier deadline.
const lockPatience = 15 * time.Second

// sqliteBackend has one connection, so an in-memory database is one database and writers in a process queue fairly.
type sqliteBackend struct {
	path        string
	db          *sql.DB
	connection  *preparedConn
	checkpoints checkpointer
	// release ends the ban on opening the files that SQLite has locked.
	release func()
}

// OpenSQLite opens the store in dir, creating both if need be.
func OpenSQLite(ctx context.Context, dir string) (*Store, error) {
	path, err := prepareFile(dir)
	if err != nil {
		return nil, fmt.Errorf("the state folder cannot be used: %w; set SKILLGATE_HOME to a folder that you can write", err)
	}
	return openSQLite(ctx, path, addressOf(path).String())
}

func addressOf(path string) *url.URL {
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
}

const inMemory = ":memory:"

// OpenMemory opens a store that lasts until it is closed.
func OpenMemory(ctx context.Context) (*Store, error) { return openSQLite(ctx, "memory", inMemory) }

// creating keeps one goroutine from closing a new database file while another already holds locks on it.
var creating sync.Mutex

// prepareFile creates the database file itself, because SQLite would make it readable by everyone.
func prepareFile(dir string) (string, error) {
	if dir == "" {
		return "", errors.New("neither HOME nor SKILLGATE_HOME is set")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	dir, err = localFolder(dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, FileName)
	creating.Lock()
	defer creating.Unlock()
	// An existing file is not opened: closing it would drop the locks that this process holds on it.
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is %w", path, textfile.ErrNotRegular)
		}
		return path, nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	}
	if err != nil {
		return "", err
	}
	return path, file.Close()
}

func openSQLite(ctx context.Context, path, address string) (*Store, error) {
	db, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	backend := &sqliteBackend{path: path, db: db, release: func() {}}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(backend.Explain(err), db.Close())
	}
	backend.connection = newPreparedConn(conn)
	if err := backend.setUp(ctx); err != nil {
		return nil, errors.Join(backend.Explain(err), backend.Close())
	}
	if address != inMemory {
		backend.checkpoints.address, backend.release = address, textfile.Withhold(path, path+"-shm")
	}
	return New(backend), nil
}

func (b *sqliteBackend) setUp(ctx context.Context) error {
	var version int
	err := whileBusy(ctx, func() error {
		// The short busy timeout covers readers; writers wait in whileBusy, which heeds the deadline.
		if _, err := b.connection.conn.ExecContext(ctx, `PRAGMA busy_timeout = 200; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; `+backstopPragma); err != nil {
			return err
		}
		_, err := one(ctx, b.connection, `PRAGMA user_version`, nil, &version)
		return err
	})
	if err != nil || version == FormatVersion {
		return err
	}
	if version > 0 {
		// A large store may take longer than a decision has. Rolled back at each deadline, it would never open.
		ctx = context.WithoutCancel(ctx)
	}
	return b.Write(ctx, false, func(q Querier) error {
		// Another process may have got here first.
		if _, err := one(ctx, q, `PRAGMA user_version`, nil, &version); err != nil {
			return err
		}
		pending, err := Formats().After(version)
		if len(pending) > 0 {
			_, err = b.connection.conn.ExecContext(ctx, strings.Join(pending, "")+fmt.Sprintf("PRAGMA user_version = %d", FormatVersion))
		}
		return err
	})
}

func (b *sqliteBackend) Write(ctx context.Context, durable bool, work func(Querier) error) error {
	release, err := b.connection.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	run := func(statement string) error {
		_, err := b.connection.ExecContext(ctx, statement)
		return err
	}
	if durable {
		// A PRAGMA acts when it is prepared, so it cannot be a kept statement.
		if _, err := b.connection.conn.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
			return err
		}
		defer b.connection.conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA synchronous = NORMAL`) //nolint:errcheck // Staying FULL is only slower.
	}
	if err := whileBusy(ctx, func() error { return run(`BEGIN IMMEDIATE`) }); err != nil {
		return err
	}
	if err = work(b.connection); err == nil {
		if err = ctx.Err(); err == nil {
			err = run(`COMMIT`)
		}
	}
	if err != nil {
		_ = run(`ROLLBACK`) // After some errors SQLite has rolled back already.
	}
	b.checkpoints.noteCommit()
	return err
}

func (b *sqliteBackend) Read(ctx context.Context, work func(Querier) error) error {
	release, err := b.connection.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	return whileBusy(ctx, func() error { return work(b.connection) })
}

func whileBusy(ctx context.Context, attempt func() error) error {
	giveUp := time.Now().Add(lockPatience)
	if deadline, has := ctx.Deadline(); has && deadline.Before(giveUp) {
		// Stop early enough that the lock, not the deadline, is the reported cause.
		giveUp = deadline.Add(-time.Until(deadline) / 5)
	}
	for {
		err := attempt()
		if sqliteCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(giveUp) || ctx.Err() != nil {
			return err
		}
		time.Sleep(rand.N(2 * time.Millisecond))
	}
}

func sqliteCode(err error) int {
	if failure, is := errors.AsType[*sqlite.Error](err); is {
		return failure.Code() & 0xFF
	}
	return sqlite3.SQLITE_OK
}

func (b *sqliteBackend) Explain(err error) error {
	wayOut := ""
	switch sqliteCode(err) {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		wayOut = "; it is damaged: restore it from a backup, or move it and its -wal and -shm files aside to start a new one"
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		wayOut = "; check that its disk works and has free space"
	case sqlite3.SQLITE_BUSY:
		wayOut = "; another program holds its lock: close that program"
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM:
		wayOut = "; make it and its folder writable, or set SKILLGATE_HOME to another folder"
	}
	return fmt.Errorf("store %s: %w%s", b.path, err, wayOut)
}

func (b *sqliteBackend) LockRow() string  { return "" }
func (b *sqliteBackend) Location() string { return b.path }

func (b *sqliteBackend) Close() error {
	defer b.release()
	b.checkpoints.wait()
	return errors.Join(b.connection.close(), b.db.Close())
}
