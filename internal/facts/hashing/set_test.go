package hashing

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgate-dev/skillgate/internal/store"
)

func TestASetHasIgnoredAndLinkedFilesAndNoLoop(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{".git/HEAD", ".gitignore", "raw/a.fq", "raw/deep/b\\c.txt", "scratch/d.fq"} {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("*\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../scratch", root+"/raw/linked"), os.Symlink("../raw", root+"/scratch/back")); err != nil {
		t.Skip(err)
	}
	s, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for name, want := range map[string]string{"raw": `a.fq deep/b\c.txt linked/d.fq`, "raw/*.fq": "a.fq", "raw/**/*.fq": "a.fq linked/d.fq"} {
		_, set, err := New(s).Path(t.Context(), root, "", name, nil)
		var got []string
		for _, member := range ReadListing(set.Listing()) {
			got = append(got, member.Path)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
