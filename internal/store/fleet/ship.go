package fleet

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
	"github.com/skillgate-dev/skillgate/internal/store/pg"
)

const (
	// keyFile lies beside the store. Only who knows its secret can add to this machine's chains.
	keyFile = "ship-key"
	// A call to the copy may take callTime, and longer as long as it sends at slowestRate, in bytes a second.
	callTime    = 30 * time.Second
	slowestRate = 32 << 10
)

// Shipped counts what Ship did, also if it then failed.
type Shipped struct {
	To string `json:"to"`
	// Rows counts those that were new to the copy.
	Rows  int64 `json:"rows"`
	Blobs int64 `json:"blobs"`
}

// introduction is what a sender says of itself with each batch.
type introduction struct {
	Key     string `json:"key"`
	Host    string `json:"host"`
	User    string `json:"user"`
	Version string `json:"version"`
	// Revisions are those of the bundles in force, by layer.
	Revisions    map[string]string `json:"revisions"`
	PrunedBefore int64             `json:"prunedBefore"`
}

type shipment struct {
	from  *store.Store
	to    *pg.Backend
	about introduction
	done  Shipped
}

// Ship sends the rows of a machine's own store that the copy at url lacks. With none, it only makes contact.
// It may be stopped at any point, and several may run at once: the copy takes each row once.
func Ship(ctx context.Context, from *store.Store, url string, layers []input.Layer) (Shipped, error) {
	if !from.IsLocal() {
		return Shipped{}, errors.New("with SKILLGATE_STORE set, the rows are in PostgreSQL already; unset it to ship this machine's own store")
	}
	access := use("the URL", "ship as a role that `skillgate audit setup --sender` has named")
	access.IfAway = "the rows stay on this machine until it is back"
	to, err := pg.Connect(url, access)
	if err != nil {
		return Shipped{}, err
	}
	defer to.Close()
	progress, err := ledger.StartShipping(ctx, from)
	if err != nil {
		return Shipped{}, err
	}
	s := &shipment{from: from, to: to, done: Shipped{To: to.Location()}}
	err = s.introduce(layers)
	if err == nil {
		err = s.run(ctx, progress)
	}
	if err != nil && ctx.Err() == nil {
		progress.Problem = err.Error()
		_ = progress.Save(ctx, from) // The first error is the one to report.
	}
	return s.done, err
}

func (s *shipment) introduce(layers []input.Layer) error {
	key, err := textfile.Random(filepath.Join(filepath.Dir(s.from.Location()), keyFile))
	author := ledger.ThisProcess()
	s.about = introduction{
		Key: store.Escape(key), Host: store.Escape(author.Machine), User: store.Escape(author.User), Version: author.Version,
		Revisions: map[string]string{},
	}
	for _, layer := range layers {
		s.about.Revisions[layer.Name] = store.Escape(layer.Revision)
	}
	return err
}

func (s *shipment) run(ctx context.Context, progress *ledger.Shipping) error {
	if at := progress.Cursor; at.Position > 0 {
		resumes := false
		err := s.call(ctx, `SELECT skillgate_copy.has_had($1, $2)`, []any{store.Escape(at.Hash), at.Time}, func(rows *sql.Rows) error { return rows.Scan(&resumes) })
		if err != nil {
			return err
		}
		if !resumes {
			progress.Cursor = ledger.Cursor{}
		}
	}
	waiting, err := s.from.Backlog(ctx, progress.Cursor.Position)
	for more := true; more && err == nil; more = progress.Cursor.Position < waiting.Last {
		var next *batch
		next, err = nextBatch(ctx, s.from, progress.Cursor.Position)
		if err == nil {
			err = s.send(ctx, next)
		}
		if err != nil {
			break
		}
		progress.Contact, progress.Problem = time.Now(), ""
		if next.last == nil {
			return progress.Save(ctx, s.from)
		}
		progress.Cursor = ledger.CursorAt(next.last)
		err = progress.Save(ctx, s.from)
	}
	return err
}

func (s *shipment) send(ctx context.Context, b *batch) error {
	blobs, err := s.lackedBlobs(ctx, b)
	if err != nil {
		return err
	}
	s.about.PrunedBefore, err = ledger.PrunedBefore(ctx, s.from)
	if err != nil {
		return err
	}
	var added int64
	args := []any{asJSON(s.about), asJSON(b.rows), asJSON(blobs)}
	// Clones of one disk image may bring the same rows at the same moment. The later one then finds them there.
	const tries = 3
	for range tries {
		err = s.call(ctx, `SELECT skillgate_copy.receive($1, $2, $3)`, args, func(rows *sql.Rows) error { return rows.Scan(&added) })
		if !pg.IsRace(err) {
			break
		}
	}
	if err == nil {
		s.done.Rows += added
		s.done.Blobs += int64(len(blobs))
	}
	return err
}

func (s *shipment) lackedBlobs(ctx context.Context, b *batch) ([]sentBlob, error) {
	blobs := []sentBlob{}
	if len(b.kinds) == 0 {
		return blobs, nil
	}
	err := s.call(ctx, `SELECT skillgate_copy.lacks($1)`, []any{asJSON(slices.Collect(maps.Keys(b.kinds)))}, func(rows *sql.Rows) error {
		var digest string
		if err := rows.Scan(&digest); err != nil {
			return err
		}
		content, err := s.from.Blob(ctx, digest)
		if content != nil {
			blobs = append(blobs, sentBlob{b.kinds[digest], content})
		}
		return err
	})
	return blobs, err
}

// call runs one statement, which is a transaction of its own. So a machine that vanishes holds no lock.
func (s *shipment) call(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	limit := callTime
	for _, arg := range args {
		text, _ := arg.(string)
		limit += time.Duration(len(text)/slowestRate) * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := s.to.Read(ctx, func(q store.Querier) error { return store.Each(ctx, q, query, args, scan) }); err != nil {
		return s.to.Explain(err)
	}
	return nil
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value) // What is sent holds only texts, bytes and integers.
	return string(encoded)
}
