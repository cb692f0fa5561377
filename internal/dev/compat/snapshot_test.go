// Package compat holds the project to its promise that what a release offered keeps working.
package compat

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to testdata/compat")

const snapshots = "../../../testdata/compat/"

// keeps fails if anything in a snapshot is no longer offered, or if something is offered that the snapshot lacks.
// -update only ever adds.
func keeps(t *testing.T, name string, offered []string) {
	t.Helper()
	content, err := os.ReadFile(snapshots + name)
	if (err != nil && !*update) || len(offered) == 0 {
		t.Fatalf("%d entries are offered, and the snapshot gives %v", len(offered), err)
	}
	promised := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	for _, entry := range promised {
		if !slices.Contains(offered, entry) {
			t.Errorf("removed or changed: %s", entry)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
		if err := os.WriteFile(snapshots+name, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, entry := range offered {
		if !slices.Contains(promised, entry) {
			t.Errorf("new, and kept for ever once released: %s; run go test ./internal/dev/compat -update", entry)
		}
	}
}
