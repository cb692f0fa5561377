package fleet

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/pg"
)

// Copy is the fleet's rows. Its Store reads them as those of one machine are read, and takes no write.
type Copy struct {
	*store.Store
	backend *pg.Backend
}

// Open opens the copy at a postgres:// URL, whichever release set it up.
func Open(ctx context.Context, url string) (*Copy, error) {
	b, err := pg.Connect(url, use("--copy", "read as a role that `skillgate audit setup --reader` has named, and prune as the one that ran the setup"))
	if err != nil {
		return nil, err
	}
	if err := b.Scan(ctx, `SELECT 'skillgate_copy'::regnamespace::text`, nil, new(string)); err != nil {
		return nil, errors.Join(b.Explain(err), b.Close())
	}
	return &Copy{store.NewCopy(reader{b}), b}, nil
}

// asStore shows the copy as the tables of a store. It goes before each query instead of standing in the database as views,
// so that each release sees the tables that it expects, without anyone changing the copy for it.
const asStore = `WITH ledger AS NOT MATERIALIZED (
	SELECT position, id, chain AS session, seq, time, project, host, event, effect, rules, body, previous, hash,
		(SELECT session FROM skillgate_copy.chains WHERE name = chain) AS written_session,
		(SELECT machine FROM skillgate_copy.chains WHERE name = chain) AS sender
	FROM skillgate_copy.rows
), sessions AS NOT MATERIALIZED (
	SELECT name AS session, project, host, machine, start, seq, hash, first_time, last_time FROM skillgate_copy.chains
), blobs AS NOT MATERIALIZED (
	SELECT digest, kind, body FROM skillgate_copy.blobs
) `

var errReadOnly = errors.New("a copy changes only by shipping and pruning")

type reader struct{ *pg.Backend }

func (r reader) Write(context.Context, bool, func(store.Querier) error) error { return errReadOnly }

func (r reader) Read(ctx context.Context, work func(store.Querier) error) error {
	return r.Backend.Read(ctx, func(q store.Querier) error { return work(storeTables{q}) })
}

type storeTables struct{ store.Querier }

func (t storeTables) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if rest, hasOwn := strings.CutPrefix(query, "WITH "); hasOwn {
		query = ", " + rest
	}
	return t.Querier.QueryContext(ctx, asStore+query, args...)
}
