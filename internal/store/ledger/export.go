package ledger

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/skillgate-dev/skillgate/internal/base/terminal"
	"github.com/skillgate-dev/skillgate/internal/store"
)

type exportedColumns struct {
	Position int64  `json:"position"`
	ID       string `json:"id"`
	Session  string `json:"session"`
	Seq      int64  `json:"seq"`
	Time     int64  `json:"time"`
	Project  string `json:"project"`
	Host     string `json:"host"`
	Event    string `json:"event"`
	Effect   string `json:"effect"`
	Rules    string `json:"rules"`
	Previous string `json:"previous"`
	Hash     string `json:"hash"`
	Cursor   string `json:"cursor"`
	Sender   string `json:"sender,omitempty"`
}

// Export writes one JSON object a line. Its last member, body, has the stored bytes, so that the hash can be recomputed.
// Each write is of whole lines.
func Export(ctx context.Context, s *store.Store, f store.Filter, to io.Writer) error {
	return export(ctx, s, f, false, func(*store.Row) bool { return true }, to)
}

// ExportAfter is Export for the rows that follow a cursor. If the ledger is not the one that gave the cursor,
// as after a restore, it starts over and reports that, since a repeated row does less harm than a missed one.
func ExportAfter(ctx context.Context, s *store.Store, f store.Filter, after Cursor, to io.Writer) (startedOver bool, err error) {
	holds, err := after.holds(ctx, s)
	if err != nil {
		return false, err
	}
	prunedBefore, err := PrunedBefore(ctx, s)
	if err != nil {
		return false, err
	}
	isNew := func(r *store.Row) bool { return r.Position > after.Position }
	switch {
	case !holds && after.Time < prunedBefore:
		// Only SQLite gives out the positions of the last rows again once they are pruned.
		isNew = func(r *store.Row) bool { return r.Position > after.Position || (s.IsLocal() && r.Time > after.Time) }
	case !holds:
		startedOver, isNew = true, func(*store.Row) bool { return true }
	case f.Session == "":
		f.After = after.Position
	}
	return startedOver, export(ctx, s, f, true, isNew, to)
}

func export(ctx context.Context, s *store.Store, f store.Filter, resumes bool, wanted func(*store.Row) bool, to io.Writer) error {
	end, err := lastKey(ctx, s, f)
	if err != nil {
		return err
	}
	if err := s.AwaitWriters(ctx); err != nil && (resumes || !errors.Is(err, store.ErrStandby)) {
		return err
	}
	f.Before = end + 1
	out := bufio.NewWriterSize(to, 64<<10)
	err = s.Walk(ctx, f, func(r *store.Row) error {
		if !wanted(r) {
			return nil
		}
		sender := r.Shipment.Sender
		r = r.AsWritten()
		line, _ := json.Marshal(exportedColumns{
			r.Position, r.ID, r.Session, r.Seq, r.Time, r.Project, r.Host, r.Event, r.Effect, r.Rules, r.Previous, r.Hash, CursorAt(r).String(), sender,
		})
		line = terminal.SafeJSON(line)
		body := r.Body
		if !json.Valid(body) {
			body, _ = json.Marshal(string(body)) // A damaged body is exported as text.
			body = terminal.SafeJSON(body)
		}
		line = append(append(append(line[:len(line)-1], `,"body":`...), body...), "}\n"...)
		if len(line) > out.Available() {
			_ = out.Flush() // The write gives its error again.
		}
		_, err := out.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
