// Package postgres keeps evidence and the ledger in a PostgreSQL database, which many machines may share.
// It is a package of its own so that a program that does not import it does not link the driver.
package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/internal/store"
)

const (
	maxConnections = 16
	// idleConnection is short because a fleet has more machines than a server has connections.
	idleConnection = 10 * time.Second
)

// Open opens the store at a postgres:// URL, and creates or upgrades its tables. No error holds the URL's password.
//
// machine names the file system that the engine sees. Evidence about paths that outlives a session, such as a passed
// check or a waiver, is shared only by stores that were opened with the same name.
func Open(ctx context.Context, url, machine string) (*evidence.Store, error) {
	if machine == "" {
		return nil, errors.New("a PostgreSQL store needs a name for this machine")
	}
	b, err := connect(url)
	if err != nil {
		return nil, err
	}
	if err := b.migrate(ctx, store.Formats()); err != nil {
		return nil, errors.Join(b.Explain(err), b.Close())
	}
	return (*evidence.Store)(store.NewShared(b, machine)), nil
}

func connect(url string) (*backend, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(setUpConnection))
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	db.SetConnMaxIdleTime(idleConnection)
	return &backend{db: db, location: location(config)}, nil
}

// setUpConnection makes every commit wait for the disk, and keeps a machine that vanishes in mid-commit from holding its locks.
func setUpConnection(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '10s';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`)
	return err
}
