package fleet

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/skillgate-dev/skillgate/internal/store"
)

// batchBytes bounds the bodies in a batch, unless its first row is larger.
const batchBytes = 4 << 20

// sentRow and sentBlob are what the function receive takes. Members may be added, and none may change.
type sentRow struct {
	ID       string `json:"id"`
	Session  string `json:"session"`
	Seq      int64  `json:"seq"`
	Time     int64  `json:"time"`
	Project  string `json:"project"`
	Host     string `json:"host"`
	Event    string `json:"event"`
	Effect   string `json:"effect"`
	Rules    string `json:"rules"`
	Body     string `json:"body"`
	Previous string `json:"previous"`
	Hash     string `json:"hash"`
	// Blobs are the digests of the policies that replaying the row takes.
	Blobs []string `json:"blobs"`
}

type sentBlob struct {
	Kind    string `json:"kind"`
	Content []byte `json:"content"`
}

// batch is the rows that go in one transaction.
type batch struct {
	rows []sentRow
	// kinds has the kind of each blob that they name, by its digest.
	kinds map[string]string
	// last is nil if there are no rows.
	last *store.Row
}

// nextBatch reads the rows that follow a position.
func nextBatch(ctx context.Context, s *store.Store, after int64) (*batch, error) {
	page, err := s.Oldest(ctx, store.Filter{After: after}, store.PageRows)
	if err != nil {
		return nil, err
	}
	b, size, started := &batch{rows: []sentRow{}, kinds: map[string]string{}}, 0, map[string]bool{}
	for i := range page {
		row := &page[i]
		size += len(page[i].Body)
		if size > batchBytes && i > 0 {
			break
		}
		// The row before goes along, since the copy may have pruned it, and a chain with no old row at its start looks cut.
		if !started[row.Session] && row.Seq > 1 {
			before, err := s.Newest(ctx, store.Filter{Session: row.Session, Before: row.Seq}, 1)
			if err != nil {
				return nil, err
			}
			if len(before) > 0 {
				b.add(&before[0])
				size += len(before[0].Body)
			}
		}
		started[row.Session], b.last = true, row
		b.add(row)
	}
	return b, nil
}

func (b *batch) add(row *store.Row) {
	var entry struct {
		Bundle string
		Input  struct{ Layers []struct{ Digest string } }
	}
	_ = json.Unmarshal(row.Body, &entry) // A damaged row travels as it is.
	digests := []string{}
	note := func(kind, digest string) {
		digest = store.Escape(digest)
		if digest != "" && !slices.Contains(digests, digest) {
			digests, b.kinds[digest] = append(digests, digest), kind
		}
	}
	note("bundle", entry.Bundle)
	for _, layer := range entry.Input.Layers {
		note("layer", layer.Digest)
	}
	r := row.Escaped()
	b.rows = append(b.rows, sentRow{r.ID, r.Session, r.Seq, r.Time, r.Project, r.Host, r.Event, r.Effect, r.Rules, string(r.Body), r.Previous, r.Hash, digests})
}
