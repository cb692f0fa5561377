package ledger_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
	"github.com/skillgate-dev/skillgate/internal/model/input"
	"github.com/skillgate-dev/skillgate/internal/store"
	"github.com/skillgate-dev/skillgate/internal/store/ledger"
)

func TestSearchGoesByTheCallAndResumes(t *testing.T) {
	s, err := store.OpenMemory(t.Context())
	must(t, err)
	defer s.Close()
	commands := []string{`make && echo "Größe" > a\b`, "git push", "git status", "git push -f", "ls"}
	for i, command := range commands {
		in, err := json.Marshal(input.Input{Cwd: "/push", Tool: &input.Tool{Kind: event.KindShell, Command: command}})
		must(t, err)
		body, err := json.Marshal(input.Entry{Input: in})
		must(t, err)
		for _, name := range []event.Name{event.ToolBefore, event.ToolAfter} {
			row := &store.Row{ID: fmt.Sprint(name, i), Session: "s", Event: string(name), Effect: "allow", Body: body}
			must(t, s.Commit(t.Context(), store.Commit{Row: row, Version: store.AnyVersion}))
		}
	}
	for text, want := range map[string][]string{
		" PUSH": {"git push -f", "git push"}, `&& ECHO "GRÖßE" > a\b`: commands[:1], ">": commands[:1], "%": nil, "before": nil,
	} {
		var got []string
		for q, more := (ledger.Query{Text: text}), true; more; {
			hits, err := ledger.Search(t.Context(), s, q, 1)
			must(t, err)
			for _, hit := range hits.Lines {
				got = append(got, hit.Subject)
			}
			q.Before, more = hits.Next, hits.Next != 0
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
}
