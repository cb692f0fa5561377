package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
)

// .ci/parts/install unpacks and runs a real .tar.gz; no machine there runs what is in a .zip.
func TestAZipHoldsItsFilesInOneFolder(t *testing.T) {
	archive, err := packZip("top", []file{{"skillgate.exe", 0o755, []byte("program")}, {"docs/a.md", 0o644, []byte("page")}})
	if err != nil {
		t.Fatal(err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"top/skillgate.exe": "program", "top/docs/a.md": "page"} {
		if got, err := fs.ReadFile(files, name); string(got) != want {
			t.Errorf("%s is %q, %v", name, got, err)
		}
	}
}
