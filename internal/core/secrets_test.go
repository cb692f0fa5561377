package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/model/event"
)

func TestNoExampleOfAFormLeavesItsSecretInARow(t *testing.T) {
	table, err := os.ReadFile("../base/redact/testdata/examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	// In these the analysis takes the secret for a file.
	const asFiles = "cat sshpass -p §\ntouch wpa_passphrase n §\n"
	p := newProject(t, `{"version": 1, "rules": [
		{"id": "tested", "when": {"command": ["git push"]}, "require": [{"passed": "make test"}]},
		{"id": "no", "when": {"command": ["sqlplus", "unzip", "vault"]}}]}`)
	for i, example := range strings.Split(string(table)+asFiles, "\n") {
		if example = strings.TrimSpace(strings.TrimPrefix(example, "~")); example == "" || example[0] == '#' {
			continue
		}
		for _, secret := range []string{"zqj", "tigerlily", "Tig3rLily9"} {
			command, session := strings.NewReplacer("§", secret, "¶", "\n").Replace(example), fmt.Sprint(i, "-", len(secret))
			for _, name := range []event.Name{event.ToolBefore, event.ToolAfter} {
				request := p.request(name, "c", command)
				request.Event.Session = session
				p.engine.Decide(t.Context(), request)
			}
			rows, err := p.engine.Store().SessionRows(t.Context(), session, 0, 10)
			if err != nil || len(rows) != 2 {
				t.Fatalf("%q has %d rows: %v", command, len(rows), err)
			}
			for _, row := range rows {
				// A cluster of options spells it letter by letter. Ids are in the row too, and may hold three letters by chance.
				body := bytes.ReplaceAll(bytes.ReplaceAll(row.Body, []byte(row.ID), nil), []byte(`","-`), nil)
				if at := bytes.Index(body, []byte(secret[:min(len(secret), 5)])); at >= 0 || !json.Valid(row.Body) {
					t.Errorf("%q leaves %s", command, body[max(0, at-80):min(len(body), at+40)])
				}
			}
		}
	}
}
