package places

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table that Rego sees")

// forRego is a row of data.skillgate.lib.places.hosts.
type forRego struct {
	// Hooks gives, by kind, how the paths of those places end: from a folder, or from the host's variable.
	Hooks    map[string][]string `json:"hooks"`
	Skills   []string            `json:"skills"`
	Profiles []string            `json:"profiles,omitempty"`
	Phrases  map[string]string   `json:"phrases"`
}

func endings(h Host, project, user []string) (all []string) {
	seen := map[string]bool{}
	add := func(parts ...string) {
		if ending := path.Join(parts...); !seen[ending] {
			seen[ending] = true
			all = append(all, ending)
		}
	}
	for _, name := range project {
		add(h.Folder, name)
	}
	for _, name := range user {
		add(h.UserFolder, name)
		add("$"+h.Variable, strings.TrimPrefix(h.UserFolder+"/", h.Moves+"/"), name)
	}
	return all
}

func TestRegoHasTheTable(t *testing.T) {
	const file = "../../../rego/skillgate/lib/places/data.json"
	rows := map[string]forRego{}
	for _, h := range Hosts {
		row := forRego{map[string][]string{}, h.Skills, endings(h, h.Profiles, h.Profiles), h.Phrases}
		for _, kind := range []string{"settings", "plugins"} {
			if project, user := h.Hooks(kind); user != nil {
				row.Hooks[kind] = endings(h, project, user)
			}
		}
		rows[h.Name] = row
	}
	want, _ := json.MarshalIndent(map[string]map[string]forRego{"hosts": rows}, "", "  ")
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile(file, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v): run go test ./internal/base/places -update", file, err)
	}
}
