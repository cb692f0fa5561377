package ledger

import (
	"bufio"
	"context"
	"encoding/json"
	"io"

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
}

// Export writes one JSON object a line. Its last member, body, has the stored bytes, so that the hash can be recomputed.
// Each write is of whole lines.
func Export(ctx context.Context, s *store.Store, f store.Filter, to io.Writer) error {
	out := bufio.NewWriterSize(to, 64<<10)
	err := s.Walk(ctx, f, func(r *store.Row) error {
		line, _ := json.Marshal(exportedColumns{r.Position, r.ID, r.Session, r.Seq, r.Time, r.Project, r.Host, r.Event, r.Effect, r.Rules, r.Previous, r.Hash})
		body := r.Body
		if !json.Valid(body) {
			body, _ = json.Marshal(string(body)) // A damaged body is exported as text.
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
