package fleet

import (
	"context"
	"database/sql"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// Prune removes what is older than the cutoff, by the rules of ledger.Prune, a chain at a time.
// A chain with a managed action's receipt stays whole, unless withReceipts is set.
func (c *Copy) Prune(ctx context.Context, cutoff int64, now time.Time, withReceipts bool) (ledger.Pruned, error) {
	p := &pruning{Copy: c, withReceipts: withReceipts, done: ledger.Pruned{Before: cutoff}}
	if err := ledger.CheckCutoff(cutoff, now); err != nil {
		return p.done, err
	}
	if err := p.run(ctx, now); err != nil {
		return p.done, c.backend.Explain(err)
	}
	return p.done, nil
}

type pruning struct {
	*Copy
	withReceipts bool
	done         ledger.Pruned
}

func (p *pruning) run(ctx context.Context, now time.Time) error {
	err := p.backend.Write(ctx, true, func(q store.Querier) error { return p.record(ctx, q, now) })
	for after, more := "", true; more && err == nil; {
		var names []string
		names, err = p.dueChains(ctx, after)
		for i := 0; i < len(names) && err == nil; i++ {
			after = names[i]
			err = p.backend.Write(ctx, true, func(q store.Querier) error { return p.trim(ctx, q, after) })
		}
		more = len(names) > 0
	}
	if err != nil {
		return err
	}
	return p.backend.Write(ctx, true, func(q store.Querier) error {
		// A blob that goes just as a new row names it is sent again with the next row that does.
		_, err := store.One(ctx, q, `WITH gone AS (DELETE FROM skillgate_copy.blobs WHERE digest IN (
				SELECT digest FROM skillgate_copy.blobs EXCEPT SELECT unnest(blobs) FROM skillgate_copy.chains) RETURNING digest)
			SELECT count(DISTINCT digest) FROM gone`, nil, &p.done.Blobs)
		if err == nil {
			_, err = q.ExecContext(ctx, `DELETE FROM skillgate_copy.senders WHERE last_contact < $1`, time.UnixMilli(p.done.Before))
		}
		return err
	})
}

// record puts the cutoff on the record before any row goes, in a chain whose name no sender can have.
func (p *pruning) record(ctx context.Context, q store.Querier, now time.Time) error {
	isNew, err := store.One(ctx, q, `UPDATE skillgate_copy.state SET pruned_before = $1 WHERE pruned_before < $1 RETURNING 1`, []any{p.done.Before}, new(int))
	if err != nil || !isNew {
		return err
	}
	r := ledger.PruneRow(p.done.Before, now)
	if _, err := store.One(ctx, q, `SELECT seq, hash FROM skillgate_copy.chains WHERE name = $1`, []any{r.Session}, &r.Seq, &r.Previous); err != nil {
		return err
	}
	r.Seq++
	r.Hash = r.ComputeHash()
	_, err = q.ExecContext(ctx, `WITH head AS (
			INSERT INTO skillgate_copy.chains (name, sender, machine, session, project, host, start, seq, hash, first_time, last_time)
			VALUES ($1::text, '', session_user, $1::text, '', '', 1, $2, $3, $4, $4)
			ON CONFLICT (name) DO UPDATE SET seq = excluded.seq, hash = excluded.hash, last_time = excluded.last_time)
		INSERT INTO skillgate_copy.rows (chain, seq, hash, time, id, event, effect, body, previous, project, host, rules, fingerprint, gates_off)
		VALUES ($1::text, $2, $3, $4, $5, $6, $7, $8, $9, '', '', '', '', false)`,
		r.Session, r.Seq, r.Hash, r.Time, r.ID, r.Event, r.Effect, string(r.Body), r.Previous)
	return err
}

func (p *pruning) dueChains(ctx context.Context, after string) (names []string, err error) {
	const query = `SELECT name FROM skillgate_copy.chains WHERE first_time < $1 AND name > $2
		AND ($3 OR NOT EXISTS (SELECT FROM skillgate_copy.rows WHERE chain = name AND ` + store.HasActionReceipt + `)) ORDER BY name LIMIT $4`
	err = p.backend.Read(ctx, func(q store.Querier) error {
		return store.Each(ctx, q, query, []any{p.done.Before, after, p.withReceipts, store.PageRows}, func(rows *sql.Rows) error {
			names = append(names, "")
			return rows.Scan(&names[len(names)-1])
		})
	})
	return names, err
}

// trim leaves a chain that goes on with its last old row, whose hashed time shows that what is missing was old too.
func (p *pruning) trim(ctx context.Context, q store.Querier, chain string) error {
	// A chain that is being added to is left for the next prune.
	free, err := store.One(ctx, q, `SELECT 1 FROM skillgate_copy.chains WHERE name = $1 FOR UPDATE SKIP LOCKED`, []any{chain}, new(int))
	if err != nil || !free {
		return err
	}
	var seq, since, removed int64
	goesOn, err := store.One(ctx, q, `SELECT seq, time FROM skillgate_copy.rows WHERE chain = $1 AND time >= $2 ORDER BY seq LIMIT 1`,
		[]any{chain, p.done.Before}, &seq, &since)
	if err != nil {
		return err
	}
	_, err = store.One(ctx, q, `WITH gone AS (DELETE FROM skillgate_copy.rows WHERE chain = $1 AND (NOT $2 OR seq::numeric + 1 < $3::bigint) RETURNING 1)
		SELECT count(*) FROM gone`, []any{chain, goesOn, seq}, &removed)
	if err != nil {
		return err
	}
	p.done.Rows += removed
	if goesOn {
		_, err = q.ExecContext(ctx, `UPDATE skillgate_copy.chains SET first_time = $2 WHERE name = $1`, chain, since)
		return err
	}
	p.done.Sessions++
	_, err = q.ExecContext(ctx, `DELETE FROM skillgate_copy.chains WHERE name = $1`, chain)
	return err
}
