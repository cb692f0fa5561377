package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// The page builds it in a module of the reader's, which takes the network. This builds it against the checkout.
func TestTheEmbeddedProgramPrintsWhatThePageShows(t *testing.T) {
	t.Parallel()
	page := pages(t)["embedding.md"]
	program := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(program, []byte(blocks(page, "go")[0]), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "run", "-ldflags=-s -w", program).CombinedOutput()
	if err != nil || !slices.Contains(blocks(page, "text"), string(output)) {
		t.Errorf("%v:\n%s", err, output)
	}
}
