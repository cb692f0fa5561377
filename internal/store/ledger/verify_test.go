package ledger_test

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

// twoSessions has five rows in each of a and b, by turns: a's row n is id(2n-1).
func twoSessions(t testing.TB) *book {
	b := newBook(t)
	for range 5 {
		b.add("a", time.Hour, 1)
		b.commit("b", time.Hour, store.Commit{Blobs: []store.Blob{{Kind: "layer", Content: []byte("policy")}}})
	}
	return b
}

// rehash makes the rows of session a up to last link up again, as someone would who knows the format.
func (b *book) rehash(last int64, head bool) {
	rows, err := b.SessionRows(b.t.Context(), "a", 0, int(last))
	must(b.t, err)
	previous := ""
	for i, row := range rows {
		row.Previous, row.Seq = previous, int64(i+1)
		previous = row.ComputeHash()
		b.edit(`UPDATE ledger SET previous = $1, hash = $2, seq = $3 WHERE id = $4`, row.Previous, previous, row.Seq, row.ID)
	}
	if head {
		b.edit(`UPDATE sessions SET hash = $1, seq = $2 WHERE session = 'a'`, previous, len(rows))
	}
}

func first(v *ledger.Verdict) string {
	if v.Intact {
		return "intact"
	}
	return fmt.Sprintf("%s %s:%d", v.First.Kind, v.First.Session, v.First.Seq)
}

func (b *book) checkpoint() []byte {
	var out bytes.Buffer
	must(b.t, ledger.WriteCheckpoint(b.t.Context(), b.Store, now, &out))
	return out.Bytes()
}

func (b *book) compare(checkpoint []byte) *ledger.Verdict {
	verdict := b.verify()
	must(b.t, verdict.Compare(b.t.Context(), b.Store, bytes.NewReader(checkpoint), ledger.RetentionCutoff(nil, now)))
	return verdict
}

func TestEachKindOfTamperingIsNamed(t *testing.T) {
	type tampering struct {
		sql  string
		then func(*book)
		// alone is what the chains show, and withCheckpoint what a checkpoint adds.
		alone, withCheckpoint string
	}
	cases := map[string]tampering{
		"nothing":         {sql: `SELECT 1`, alone: "intact"},
		"later rows":      {sql: `SELECT 1`, then: func(b *book) { b.add("a", 0, 2); b.add("c", 0, 1) }, alone: "intact"},
		"edit, rehashed":  {sql: `UPDATE ledger SET effect = 'deny' WHERE id = 'id5'`, then: func(b *book) { b.rehash(3, false) }, alone: "edited a:3"},
		"last, rehashed":  {sql: `UPDATE ledger SET effect = 'deny' WHERE id = 'id9'`, then: func(b *book) { b.rehash(5, false) }, alone: "edited a:5"},
		"frame cut short": {sql: `UPDATE ledger SET body = substr(body, 1, length(body) - 2) WHERE id = 'id5'`, alone: "edited a:3"},
		"first removed":   {sql: `DELETE FROM ledger WHERE id = 'id1'`, alone: "removed a:1"},
		"middle removed":  {sql: `DELETE FROM ledger WHERE id = 'id5'`, alone: "removed a:3"},
		"last removed":    {sql: `DELETE FROM ledger WHERE id = 'id9'`, alone: "removed a:5"},
		"all removed":     {sql: `DELETE FROM ledger WHERE session = 'a'`, alone: "removed a:1"},
		"moved away":      {sql: `UPDATE ledger SET session = 'c' WHERE id = 'id5'`, alone: "added c:3"},
		"moved to front":  {sql: `UPDATE ledger SET position = -1 WHERE id = 'id2'`, alone: "reordered b:1"},
		"head garbled":    {sql: `UPDATE sessions SET seq = 'x' WHERE session = 'a'`, alone: "edited a:5"},
		"head removed":    {sql: `DELETE FROM sessions WHERE session = 'a'`, alone: "added a:1"},
		"head moved back": {sql: `UPDATE sessions SET seq = 4, hash = (SELECT hash FROM ledger WHERE id = 'id7') WHERE session = 'a'`, alone: "added a:5"},
		"earliest of two": {sql: `UPDATE ledger SET body = '{}' WHERE id IN ('id4', 'id7')`, alone: "edited b:2"},
		"policy edited":   {sql: `UPDATE blobs SET body = 'another'`, alone: "edited :0"},
		"seq swapped": {alone: "reordered a:2", sql: `UPDATE ledger SET seq = 99 WHERE id = 'id3'; UPDATE ledger SET seq = 2 WHERE id = 'id5';
			UPDATE ledger SET seq = 3 WHERE id = 'id3'`},
		"positions swapped": {alone: "reordered a:2", sql: `UPDATE ledger SET position = 99 WHERE id = 'id3'; UPDATE ledger SET position = 3 WHERE id = 'id5';
			UPDATE ledger SET position = 5 WHERE id = 'id3'`},
		"tail cut":        {sql: `DELETE FROM ledger WHERE id = 'id9'`, then: func(b *book) { b.rehash(5, true) }, alone: "intact", withCheckpoint: "removed a:5"},
		"chain rewritten": {sql: `UPDATE ledger SET effect = 'deny' WHERE id = 'id3'`, then: func(b *book) { b.rehash(5, true) }, alone: "intact", withCheckpoint: "rewritten a:5"},
		"session removed": {sql: `DELETE FROM ledger WHERE session = 'a'; DELETE FROM sessions WHERE session = 'a'`, alone: "intact", withCheckpoint: "removed a:1"},
		"hidden by prune": {sql: `SELECT 1`, then: func(b *book) { b.prune(time.Minute) }, alone: "intact", withCheckpoint: "removed a:1"},
		"start hidden by prune": {sql: `SELECT 1`, alone: "intact", withCheckpoint: "removed a:4",
			then: func(b *book) { b.add("a", 0, 1); b.add("b", 0, 1); b.prune(time.Minute) }},
	}
	for _, column := range []string{"id", "time", "project", "host", "event", "effect", "rules", "body", "previous", "hash"} {
		cases[column+" edited"] = tampering{sql: `UPDATE ledger SET ` + column + ` = '7' WHERE id = 'id5'`, alone: "edited a:3"}
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			b := twoSessions(t)
			checkpoint := b.checkpoint()
			if b.edit(c.sql); c.then != nil {
				c.then(b)
			}
			if c.withCheckpoint == "" {
				c.withCheckpoint = c.alone
			}
			if alone, compared := first(b.verify()), first(b.compare(checkpoint)); alone != c.alone || compared != c.withCheckpoint {
				t.Errorf("got %q, and %q with the checkpoint; want %q and %q", alone, compared, c.alone, c.withCheckpoint)
			}
		})
	}
}

func TestAColumnOfTheWrongTypeIsAnEdit(t *testing.T) {
	b := twoSessions(t)
	b.edit(`UPDATE ledger SET time = 'yesterday' WHERE id = 'id5'`)
	if got := first(b.verify()); got != "edited a:3" {
		t.Error(got)
	}
}

func TestVerifyRunsBesideDecisions(t *testing.T) {
	b := twoSessions(t)
	var writer sync.WaitGroup
	writer.Go(func() { b.add("a", 0, 500) })
	for range 20 {
		if got := first(b.verify()); got != "intact" {
			t.Error(got)
		}
	}
	writer.Wait()
}

func TestADamagedCheckpointIsAnError(t *testing.T) {
	b := twoSessions(t)
	lines := strings.SplitAfter(string(b.checkpoint()), "\n")
	for text, want := range map[string]string{
		"":                             "cut short",
		"hello":                        "not a checkpoint",
		lines[0] + lines[1]:            "cut short",
		lines[0] + lines[1] + lines[3]: "should list 2 sessions",
		lines[0] + "{\n":               "line 2",
		lines[0] + "{}\n":              "line 2 lacks",
	} {
		if err := b.verify().Compare(t.Context(), b.Store, strings.NewReader(text), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if v := b.compare([]byte("\uFEFF" + strings.ReplaceAll(strings.Join(lines, ""), "\n", "\r\n"))); v.Compared != 2 || !v.Intact {
		t.Errorf("as saved on Windows: %+v", v)
	}
}

func FuzzCheckpoint(f *testing.F) {
	b := twoSessions(f)
	f.Add(b.checkpoint())
	f.Add([]byte(`{"checkpoint":1}` + "\n" + `{"session":"a","seq":9223372036854775807,"hash":"x"}` + "\n" + `{"sessions":1}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		v := &ledger.Verdict{Intact: true}
		if err := v.Compare(t.Context(), b.Store, bytes.NewReader(text), 0); err == nil && v.Intact != (v.First == nil) {
			t.Errorf("%+v", v)
		}
	})
}
