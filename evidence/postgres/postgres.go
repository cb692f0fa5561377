// Package postgres keeps evidence and the ledger in a PostgreSQL database, which many machines may share.
// It is a package of its own so that a program that does not import it does not link the driver.
package postgres

import (
	"context"
	"errors"

	"github.com/skillgate-dev/skillgate/evidence"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/pg"
)

// Open opens the store at a postgres:// URL, and creates or upgrades its tables. No error holds the URL's password.
//
// machine names the file system that the engine sees. Evidence about paths that outlives a session, such as a passed
// check or a waiver, is shared only by stores that were opened with the same name.
func Open(ctx context.Context, url, machine string) (*evidence.Store, error) {
	if machine == "" {
		return nil, errors.New("a PostgreSQL store needs a name for this machine")
	}
	b, err := pg.Connect(url, pg.Shared)
	if err != nil {
		return nil, err
	}
	if err := b.Migrate(ctx, store.SharedFormats()); err != nil {
		return nil, errors.Join(b.Explain(err), b.Close())
	}
	return (*evidence.Store)(store.NewShared(b, machine)), nil
}
