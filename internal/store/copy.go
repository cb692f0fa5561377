package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// NewCopy makes a store for reading the rows that many machines have shipped. Sessions of one id may come from several
// of them, so each chain there has a name of its own, which stands in the place of the session's id.
func NewCopy(backend Backend) *Store { return &Store{backend: backend, isCopy: true} }

// IsCopy reports whether NewCopy made the store.
func (s *Store) IsCopy() bool { return s.isCopy }

// Shipment is what a row of a copy has besides its own fields.
type Shipment struct {
	// Session is the id that the row was written with.
	Session string
	// Sender names the machine that shipped it.
	Sender string
}

func (s *Store) shipmentColumns() string {
	if s.isCopy {
		return `, coalesce(written_session, ''), coalesce(sender, '')`
	}
	return `, '', ''`
}

// AsWritten gives a row of a copy as its machine wrote it, and any other as it is.
func (r *Row) AsWritten() *Row {
	if r.Shipment.Sender == "" {
		return r
	}
	written := *r
	written.Session, written.Shipment = r.Shipment.Session, Shipment{}
	return written.withTexts(unescape)
}

// Escaped gives the row in the form that a copy keeps.
func (r *Row) Escaped() *Row { return r.withTexts(Escape) }

func (r *Row) withTexts(change func(string) string) *Row {
	changed := *r
	for _, text := range []*string{
		&changed.ID, &changed.Session, &changed.Project, &changed.Host, &changed.Event, &changed.Effect, &changed.Rules, &changed.Previous, &changed.Hash,
	} {
		*text = change(*text)
	}
	changed.Body = []byte(change(string(r.Body)))
	return &changed
}

// escapeMark is a code point that Unicode sets aside for a program's own use.
const escapeMark = "\uFFFF"

// Escape makes any bytes a text that PostgreSQL takes. A zero, a byte that is no UTF-8, and each byte of the mark itself
// become the mark and two hexadecimal digits.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") && !strings.Contains(text, escapeMark) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		if char == 0 || (char == utf8.RuneError && size == 1) || text[:size] == escapeMark {
			size = 1
			fmt.Fprintf(&escaped, "%s%02x", escapeMark, text[0])
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

func unescape(text string) string {
	parts := strings.Split(text, escapeMark)
	for i := 1; i < len(parts); i++ {
		digits := parts[i][:min(2, len(parts[i]))]
		if value, err := strconv.ParseUint(digits, 16, 8); err == nil {
			parts[i] = string([]byte{byte(value)}) + parts[i][len(digits):]
		} else {
			parts[i] = escapeMark + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// ChainStart is the Seq at which a session's chain began. In a copy, a chain may take up where another was, or after pruned rows.
func (s *Store) ChainStart(ctx context.Context, session string) (seq int64, err error) {
	seq = 1
	if s.isCopy {
		err = s.readOne(ctx, `SELECT start FROM sessions WHERE session = $1`, []any{session}, &seq)
	}
	return seq, err
}

// Namesakes gives some of the other chains in a copy whose rows were written with a session's id.
func (s *Store) Namesakes(ctx context.Context, session string) ([]Session, error) {
	if !s.isCopy {
		return nil, nil
	}
	return s.sessions(ctx, `WHERE session LIKE $1 ESCAPE '!' ORDER BY first_time LIMIT 10`, likeEscaper.Replace(session)+"@%")
}
