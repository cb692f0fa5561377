package store

import (
	"crypto/rand"
	"os"
	"strconv"
	"testing"
)

func TestLogIsMovedInTheBackground(t *testing.T) {
	s, err := OpenSQLite(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	body := make([]byte, 1000)
	_, _ = rand.Read(body) // Random bytes do not shrink.
	for i := range checkpointEvery {
		if err := s.Commit(t.Context(), Commit{Row: &Row{ID: strconv.Itoa(i), Session: "s", Body: body}}); err != nil {
			t.Fatal(err)
		}
	}
	s.backend.(*sqliteBackend).checkpoints.wait()
	if info, err := os.Stat(s.Location()); err != nil || info.Size() < int64(len(body))*checkpointEvery/2 {
		t.Errorf("the rows are not in the database file: %v, %v", info, err)
	}
}
