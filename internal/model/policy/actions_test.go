package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const noCosts = `"rulings": [], "assertions": [], "estimates": {"wallSeconds": 0, "cpuSeconds": 0, "outputBytes": 0, "networkRequests": 0}`

func parseActions(version int, entries ...string) (*Policy, Problems) {
	for i, entry := range entries {
		entries[i] = "{" + entry + ", " + noCosts + "}"
	}
	return Parse(fmt.Appendf(nil, `{"version": %d, "actions": [%s]}`, version, strings.Join(entries, ",")), "policy.json", "/home/user")
}

func numbers(count int) string {
	values := make([]string, count)
	for i := range values {
		values[i] = strconv.Itoa(i)
	}
	return "[" + strings.Join(values, ",") + "]"
}

func TestBadPipelinesNameTheirCause(t *testing.T) {
	const trim = `"id": "trim", "command": "trim", "files": [{"path": "mid", "role": "output"}]`
	pin := strings.Repeat("a", 64)
	for want, entries := range map[string][]string{
		`"trm", which is no action's id`:      {trim, `"command": "x", "files": [{"path": "mid", "role": "input", "from": "trm"}]`},
		`other is not among the outputs`:      {trim, `"command": "x", "files": [{"path": "other", "role": "input", "from": "trim"}]`},
		`would wait for itself`:               {`"id": "a", "command": "a", "files": [{"path": "1", "role": "output"}, {"path": "2", "role": "input", "from": "b"}]`, `"id": "b", "command": "b", "files": [{"path": "2", "role": "output"}, {"path": "1", "role": "input", "from": "a"}]`},
		`with a hash for raw/b`:               {`"params": {"s": ["a", "b"]}, "command": "x {s}", "files": [{"path": "raw/{s}", "role": "input", "sha256": {"raw/a": "` + pin + `"}}]`},
		`with a hash for raw/a`:               {`"params": {"s": ["a"]}, "command": "x {s}", "files": [{"path": "raw/{s}", "role": "input", "sha256": "` + pin + `"}]`},
		`more than 10000 actions`:             {`"params": {"a": ` + numbers(101) + `, "b": ` + numbers(100) + `}, "command": "x {a} {b}", "files": []`},
		`or more than 1000000 files and chec`: {`"params": {"a": ` + numbers(1001) + `, "b": ` + numbers(1000) + `}, "command": "x", "files": [{"path": "{a}/{b}", "role": "output"}]`},
	} {
		for _, version := range []int{1, 2} {
			if parsed, problems := parseActions(version, slices.Clone(entries)...); parsed != nil || !strings.Contains(problems.Error(), want) {
				t.Errorf("version %d: want %s, got %v", version, want, problems)
			}
		}
	}
}

func TestKeysThatThePluginIgnoredStillLoad(t *testing.T) {
	entry := `"id": 7, "params": {"epochs": 20}, "command": "fit {epochs}", "files": [{"path": "rows", "role": "input", "from": "the archive", "sha256": "` + strings.Repeat("a", 64) + `"}]`
	parsed, problems := parseActions(1, entry)
	if parsed == nil || len(problems) != 3 || !parsed.Actions[0].Plain || parsed.Actions[0].Command != "fit {epochs}" || parsed.Actions[0].Files[0].From != "" {
		t.Errorf("%+v, %+v", parsed, problems)
	}
}

func TestWhatRegoSeesDoesNotGrowWithTheActions(t *testing.T) {
	size := func(count int) int {
		parsed, problems := parseActions(2, `"params": {"s": `+numbers(count)+`}, "command": "x {s}", "files": [{"path": "out/{s}", "role": "output"}]`)
		if len(problems) > 0 || parsed.ActionCount != count || parsed.Register.Action(KeyOf("x 999")).Files[0].Path != "out/999" {
			t.Fatal(problems)
		}
		encoded, _ := json.Marshal(parsed)
		return len(encoded)
	}
	if few, many := size(1000), size(9999); few != many {
		t.Errorf("%d bytes for 1,000 actions, and %d for 9,999", few, many)
	}
}

func TestMakersAreTheActionsWhoseOutputsOverlap(t *testing.T) {
	parsed, _ := parseActions(2, `"id": "s", "params": {"s": ["a", "ab"]}, "command": "{s}",
		"files": [{"path": "./bam/{s}.bam", "role": "output"}, {"path": "qc/{s}/", "role": "output"}, {"path": "parts/{s}.*.txt", "role": "output"}]`)
	for name, want := range map[string]string{
		"bam/a.bam": "a", "bam": "a ab", "bam/*.bam": "a ab", "bam/*.bai": "", "qc/a/report.html": "a", "qc/*/report.html": "a ab",
		"qc/abc": "", "parts/ab.1.txt": "ab", "parts/a.*": "a", "parts/*.csv": "", "b": "",
	} {
		var got []string
		for _, output := range parsed.Register.Makers("s", name) {
			got = append(got, output.Action.Command)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
}
