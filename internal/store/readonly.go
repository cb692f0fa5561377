package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/skillgate-dev/skillgate/internal/base/paths"
	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// ReadSQLite opens the store in dir for a process that may not write there, as in a host's sandbox. Every write to it fails.
func ReadSQLite(ctx context.Context, dir string) (*Store, error) {
	path, err := prepareFile(dir)
	if err != nil {
		return nil, err
	}
	address := addressOf(path)
	address.RawQuery = "mode=ro"
	// Without a log nobody has the store open and the file holds everything, but SQLite would insist on creating one.
	if !paths.Exists(path + "-wal") {
		address.RawQuery = "immutable=1"
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	backend := &sqliteBackend{path: path, db: db}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(backend.Explain(err), db.Close())
	}
	backend.connection = newPreparedConn(conn)
	backend.release = textfile.Withhold(path, path+"-shm")
	return New(backend), nil
}
