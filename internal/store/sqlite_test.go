package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/base/textfile"
)

// Closing any descriptor of a file drops the process's locks on it, and an agent may well name the store in a command.
func TestAnOpenStoreIsNotOpenedAsText(t *testing.T) {
	dir := t.TempDir()
	s, err := OpenSQLite(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	database, link := filepath.Join(dir, FileName), filepath.Join(dir, "notes.txt")
	if err := os.Link(database, link); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{database, database + "-shm", link} {
		if _, err := textfile.ReadBytes(path, 1<<20); !errors.Is(err, textfile.ErrWithheld) {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := textfile.ReadBytes(database, 1<<20); err != nil {
		t.Errorf("after Close: %v", err)
	}
}
