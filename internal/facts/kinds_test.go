package facts

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// A decision that loses a race fills its needs again from the same Source.
func TestOnlyFactsThatReadEvidenceAreAskedAgain(t *testing.T) {
	root, reads := t.TempDir(), 0
	s := &Source{Event: &event.Event{Text: "12 rows"}, Input: &input.Input{Root: root}}
	s.Document = func(context.Context, input.Place) (input.Document, error) {
		reads++
		return nil, nil
	}
	fill := func(need string) input.Fact {
		fact, err := s.Fill(t.Context(), json.RawMessage(need))
		if err != nil {
			t.Fatal(err)
		}
		return fact
	}
	for _, need := range []string{`{"kind": "evidence", "scope": "session", "doc": "d"}`, `{"kind": "answer.claims", "doc": "d"}`} {
		fill(need)
		before := reads
		if fill(need); reads == before {
			t.Errorf("%s was answered from the first attempt's evidence", need)
		}
	}
	const stat = `{"kind": "stat", "path": "a"}`
	fill(stat)
	if err := os.WriteFile(filepath.Join(root, "a"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if !fill(stat).Missing {
		t.Error("a file was looked at twice in one decision")
	}
}
